import { once } from 'node:events';
import type { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import type { Context } from '../../core/context.ts';
import { DefectError } from '../../core/defect.ts';
import { clip, oneLine } from '../../core/text.ts';
import { swallow } from '../../host/debug-log.ts';
import { startProgram } from '../../host/programs.ts';
import { playwrightCli } from '../launch/playwright-cli.ts';

/** The pipe to the viewer closes however Looksee dies, and the viewer then goes too. */
const LEAVE_WITH_PARENT = "data:text/javascript,process.stdin.on('close',()=>process.exit()).resume()";

/** Serves Playwright's trace viewer on loopback and opens it in the user's own browser, until the signal ends it. */
export async function serveTrace({ cwd, env, signal, emit }: Context, trace: string): Promise<void> {
  const command = [playwrightCli(), 'show-trace', '--host', '127.0.0.1', '--port', '0', trace];
  const viewer = startProgram(process.execPath, ['--import', LEAVE_WITH_PARENT, ...command], { cwd, env, signal });
  viewer.stdout?.on('data', (printed) => {
    const address = /http:\S+/.exec(String(printed))?.[0];
    if (address) emit({ type: 'notice', text: `The trace is at ${address} until you press Ctrl-C.` });
  });
  const [stderr, [exitCode] = []] = await Promise.all([
    text(viewer.stderr as Readable),
    once(viewer, 'close').catch(swallow),
  ]);
  if (signal.aborted || !exitCode) return;
  const hint = 'With --console, --network or --timeline, `looksee show` needs no viewer.';
  throw new DefectError('artifact_not_found', `The trace viewer failed: ${clip(oneLine(stderr), 300)}`, hint);
}
