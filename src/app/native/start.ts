import { setTimeout as sleep } from 'node:timers/promises';
import type { ServedApp } from '../../core/change.ts';
import type { Context } from '../../core/context.ts';
import { DefectError } from '../../core/defect.ts';
import { DEFAULTS } from '../../core/limits.ts';
import type { WindowScreenshot } from '../../core/photograph.ts';
import { findOnPath } from '../../host/programs.ts';
import type { Teardown } from '../../host/teardown.ts';
import { type CommandRunner, describeExit, type StartCommand, type StartedCommand } from '../start/commands.ts';
import { macScreen } from './mac-screen.ts';
import { photographOnce } from './photograph.ts';
import type { NativeDisplay } from './screen.ts';
import { X11Screen } from './x11-screen.ts';
import { privateScreen } from './xvfb.ts';

const POLL_MS = 100;
/** A window that has not changed for this long is at rest. */
const REST_MS = 1000;

export function openScreen(context: Context, teardown: Teardown): Promise<NativeDisplay> | NativeDisplay {
  const { PATH, DISPLAY } = context.env;
  if (process.platform === 'darwin') return macScreen(context);
  if (findOnPath('Xvfb', PATH)) return privateScreen(context, teardown);
  if (DISPLAY) return X11Screen.open({ display: DISPLAY }, {}, true);
  throw new DefectError('start_failed', 'A native app needs an X display, and there is none.', 'Install Xvfb.');
}

/** A blank window has not come to rest: it may be yet to draw. One that never rests is taken as it is. */
async function photographAtRest(
  screen: NativeDisplay,
  app: StartedCommand,
  signal: AbortSignal,
): Promise<WindowScreenshot | undefined> {
  const until = Date.now() + DEFAULTS.settleTimeoutMs;
  let last: WindowScreenshot | undefined;
  let earlier: WindowScreenshot | undefined;
  for (let changedAt = Date.now(); ; await sleep(POLL_MS, undefined, { signal })) {
    const isLate = Date.now() > until;
    const pids = (await app.process.members()).map(({ pid }) => pid);
    // A window may close, or be resized, between being found and being captured.
    const next = await photographOnce(screen, pids).catch((error) => (isLate ? Promise.reject(error) : undefined));
    if (!next || next.isBlank || !last?.png.equals(next.png) || last.title !== next.title) {
      changedAt = Date.now();
      earlier = last?.isBlank ? undefined : last;
    }
    last = next;
    if (Date.now() - changedAt >= REST_MS || (!next && app.process.exit)) return next;
    if (isLate) return next && { ...next, earlier };
  }
}

/** Starts an app that has a window and no address, and resolves once the window is there. */
export async function startNative(
  commands: CommandRunner,
  command: StartCommand,
  timeoutMs: number,
): Promise<Pick<ServedApp, 'url' | 'isRunning' | 'photograph'>> {
  const { context, running } = commands;
  const { signal } = context;
  const screen = running.use(await openScreen(context, running));
  const app = await commands.start({ ...command, env: { ...command.env, ...screen.env } });
  const { process } = app;
  for (const until = Date.now() + timeoutMs; ; await sleep(POLL_MS, undefined, { signal })) {
    const pids = (await process.members()).map(({ pid }) => pid);
    if ((await screen.windowsOf(pids)).length > 0) break;
    // A launcher that succeeds may have left the app in the background.
    if (process.exit && (process.exit.code !== 0 || pids.length === 0)) {
      const exit = await process.exited;
      throw app.failed(exit.code === 0 ? `It ${describeExit(exit)} without opening a window.` : undefined);
    }
    if (Date.now() > until) throw app.failed(`No window opened within ${timeoutMs / 1000} s (readyWhen.timeoutMs).`);
  }
  return {
    url: 'native:window',
    isRunning: () => !process.exit || process.exit.code === 0,
    photograph: () => photographAtRest(screen, app, signal),
  };
}
