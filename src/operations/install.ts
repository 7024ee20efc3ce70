import { z } from 'zod';
import { installBrowser } from '../browser/launch/install.ts';
import { defineOperation } from './operation.ts';

export const install = defineOperation({
  name: 'install',
  description: 'Makes sure that there is a browser.',
  input: z.strictObject({}),
  async handler(_, services) {
    const executable = await installBrowser(services, { systemPackage: true });
    return { installed: true, browser: 'chromium', executable };
  },
});
