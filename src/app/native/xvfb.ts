import { randomBytes } from 'node:crypto';
import fs from 'node:fs/promises';
import path from 'node:path';
import type { Context } from '../../core/context.ts';
import { DefectError } from '../../core/defect.ts';
import { clip, oneLine } from '../../core/text.ts';
import { makeScratch } from '../../host/scratch.ts';
import { startSupervised } from '../../host/supervised.ts';
import type { Teardown } from '../../host/teardown.ts';
import type { NativeDisplay } from './screen.ts';
import { X11Screen } from './x11-screen.ts';

const SCHEME = 'MIT-MAGIC-COOKIE-1';
const ANY_ADDRESS = Buffer.from([0xff, 0xff]);
/** Large enough for any window that fits on a person's screen. */
const COMMAND = 'exec Xvfb -displayfd 1 -screen 0 2560x1600x24 -dpi 96 -nolisten tcp -noreset -auth "$XAUTHORITY"';

function authority(cookie: string): Buffer {
  const field = (text: string) => Buffer.concat([Buffer.from([0, text.length]), Buffer.from(text, 'latin1')]);
  return Buffer.concat([ANY_ADDRESS, ...['', '', SCHEME, cookie].map(field)]);
}

/** A display of the app's own, where nothing covers its window and no window of the user's can be captured. */
export async function privateScreen({ env }: Context, teardown: Teardown): Promise<NativeDisplay> {
  const { folder } = teardown.use(await makeScratch());
  const [XAUTHORITY, cookie] = [path.join(folder, 'Xauthority'), randomBytes(16).toString('latin1')];
  await fs.writeFile(XAUTHORITY, authority(cookie), { mode: 0o600 });
  let output = '';
  let announce = (_: string) => {};
  const announced = new Promise<string>((resolve) => {
    announce = resolve;
  });
  const onOutput = (text: string) => {
    output = (output + text).slice(-2000);
    const number = /^(\d+)\n/m.exec(output)?.[1];
    if (number) announce(`:${number}`);
  };
  const xvfb = teardown.use(
    await startSupervised({
      script: COMMAND,
      cwd: folder,
      env: { ...env, XAUTHORITY },
      keepInputOpen: false,
      onOutput,
    }),
  );
  const display = await Promise.race([announced, xvfb.exited]);
  if (typeof display !== 'string') {
    throw new DefectError(
      'start_failed',
      `Xvfb did not start: ${clip(oneLine(output), 300)}`,
      'See that `Xvfb :99` runs here.',
    );
  }
  // Without the last, toolkits would open the window on the user's Wayland desktop.
  const leads = { DISPLAY: display, XAUTHORITY, WAYLAND_DISPLAY: undefined, XDG_SESSION_TYPE: 'x11' };
  return X11Screen.open({ display, auth: { name: SCHEME, data: cookie } }, leads, false);
}
