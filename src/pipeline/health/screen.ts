import type { Context } from '../../core/context.ts';
import { DefectError } from '../../core/defect.ts';
import { swallow } from '../../host/debug-log.ts';
import { findOnPath, runProgram } from '../../host/programs.ts';
import { findPackageManager, privilegePrefix } from '../../host/system-packages.ts';
import { Teardown } from '../../host/teardown.ts';
import { type HealthReading, PROBE_TIMEOUT_MS } from './health-check.ts';

export const SCREEN_RECORDING_PANE = 'x-apple.systempreferences:com.apple.preference.security?Privacy_ScreenCapture';
const ASK_PERMISSION =
  'ObjC.import("CoreGraphics"); ObjC.bindFunction("CGPreflightScreenCaptureAccess", ["bool", []]); $.CGPreflightScreenCaptureAccess()';

async function probeX11(context: Context): Promise<HealthReading> {
  const { env } = context;
  if (!env.DISPLAY && !findOnPath('Xvfb', env.PATH)) {
    const manager = findPackageManager(env);
    const words = manager && [...privilegePrefix(manager).slice(0, 1), manager.name, ...manager.install];
    const command = manager?.name === 'apt-get' ? `${words?.join(' ')} xvfb` : undefined;
    return { state: 'pending_action', detail: 'Native windows need Xvfb, or a desktop named by DISPLAY.', command };
  }
  const { openScreen } = await import('../../app/native/start.ts');
  await using teardown = new Teardown();
  try {
    await teardown.use(await openScreen(context, teardown)).windowsOf([]);
    return { state: 'healthy', detail: 'An X display opens, and its windows can be read.' };
  } catch (error) {
    if (!(error instanceof DefectError)) throw error;
    return { state: 'unhealthy', detail: error.message };
  }
}

async function probeMac({ env, signal }: Context): Promise<HealthReading> {
  const options = { env, signal, timeout: PROBE_TIMEOUT_MS };
  const answer = await runProgram('osascript', ['-l', 'JavaScript', '-e', ASK_PERMISSION], options).catch(swallow);
  const stdout = answer?.stdout.trim();
  if (stdout === 'true') return { state: 'healthy', detail: 'macOS lets Looksee record the screen.' };
  const advice = 'Allow Screen Recording for the program that starts Looksee.';
  if (stdout === 'false') return { state: 'pending_action', detail: advice, fix: 'open_settings' };
  return {
    state: 'unknown',
    detail: `macOS did not say whether the screen may be recorded. ${advice}`,
    fix: 'open_settings',
  };
}

export async function probeScreen(context: Context, isNeeded: boolean): Promise<HealthReading> {
  if (!isNeeded) return { state: 'not_applicable', detail: 'No run-book checks a native window.' };
  if (process.platform === 'win32') return { state: 'not_applicable', detail: 'Native windows need X11 or macOS.' };
  return process.platform === 'darwin' ? probeMac(context) : probeX11(context);
}
