import { execa } from 'execa';
import type { Context } from '../../core/context.ts';
import { DefectError } from '../../core/defect.ts';
import { clip, oneLine } from '../../core/text.ts';
import { playwrightCli } from '../launch/playwright-cli.ts';

/** The pipe to the viewer closes however Looksee dies, and the viewer then goes too. */
const LEAVE_WITH_PARENT = "data:text/javascript,process.stdin.on('close',()=>process.exit()).resume()";

/** Serves Playwright's trace viewer on loopback and opens it in the user's own browser, until the signal ends it. */
export async function serveTrace({ cwd, env, signal, emit }: Context, trace: string): Promise<void> {
  const command = [playwrightCli(), 'show-trace', '--host', '127.0.0.1', '--port', '0', trace];
  const viewer = execa(process.execPath, ['--import', LEAVE_WITH_PARENT, ...command], {
    cwd,
    env,
    extendEnv: false,
    cancelSignal: signal,
    reject: false,
  });
  for await (const line of viewer) {
    const address = /http:\S+/.exec(line)?.[0];
    if (address) emit({ type: 'notice', text: `The trace is at ${address} until you press Ctrl-C.` });
  }
  const { exitCode, stderr } = await viewer;
  if (signal.aborted || !exitCode) return;
  const hint = 'With --console, --network or --timeline, `looksee show` needs no viewer.';
  throw new DefectError('artifact_not_found', `The trace viewer failed: ${clip(oneLine(stderr), 300)}`, hint);
}
