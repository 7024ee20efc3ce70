import { z } from 'zod';
import { installBrowser } from '../browser/launch/install.ts';
import { levelMark } from '../report/terminal/marks.ts';
import { defineOperation } from './operation.ts';

export const installOperation = defineOperation({
  name: 'install',
  description: "Find a browser, else download Playwright's, else install the system's package.",
  input: z.strictObject({}),
  async handler(_, services) {
    const executable = await installBrowser(services, { systemPackage: true });
    return { installed: true, browser: 'chromium', executable };
  },
  command: { lines: ({ executable }, colors) => [`${levelMark('ok', colors)} Browser: ${executable}`] },
});
