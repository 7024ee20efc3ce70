import path from 'node:path';
import { execa } from 'execa';
import which from 'which';
import type { Context } from '../../core/context.ts';
import { clip, oneLine } from '../../core/text.ts';
import { findPackageManager, privilegePrefix } from '../../host/system-packages.ts';
import { PROBE_TIMEOUT_MS, type ProbeReading } from './probe.ts';

export const SCREEN_RECORDING_PANE = 'x-apple.systempreferences:com.apple.preference.security?Privacy_ScreenCapture';
const ASK_PERMISSION =
  'ObjC.import("CoreGraphics"); ObjC.bindFunction("CGPreflightScreenCaptureAccess", ["bool", []]); $.CGPreflightScreenCaptureAccess()';

function attempt({ env, signal }: Context, program: string, args: string[]) {
  const options = { env, extendEnv: false, cancelSignal: signal, timeout: PROBE_TIMEOUT_MS };
  return execa(program, args, { ...options, stdin: 'ignore', reject: false });
}

async function probeX11(context: Context): Promise<ProbeReading> {
  const { env } = context;
  const missing = ['ffmpeg', 'xwininfo'].filter(
    (name) => !which.sync(name, { nothrow: true, path: env.PATH || path.delimiter }),
  );
  if (missing.length > 0) {
    const manager = findPackageManager(env);
    const packages = missing.map((name) => (name === 'xwininfo' && manager?.name === 'apt-get' ? 'x11-utils' : name));
    const words = manager && [...privilegePrefix(manager).slice(0, 1), manager.name, ...manager.install, ...packages];
    return {
      state: 'pending_action',
      detail: `Native windows need ${missing.join(' and ')}.`,
      command: words?.join(' '),
    };
  }
  if (!env.DISPLAY) {
    return { state: 'pending_action', detail: 'DISPLAY is not set. Start Looksee on a desktop, or under `xvfb-run`.' };
  }
  const oneFrame = ['-loglevel', 'error', '-f', 'x11grab', '-i', env.DISPLAY, '-frames:v', '1', '-f', 'null', '-'];
  const { failed, timedOut, stderr } = await attempt(context, 'ffmpeg', oneFrame);
  if (timedOut) return { state: 'unknown', detail: `Display ${env.DISPLAY} gave no answer.` };
  if (!failed) return { state: 'healthy', detail: `ffmpeg took a picture of display ${env.DISPLAY}.` };
  return { state: 'unhealthy', detail: `Display ${env.DISPLAY} cannot be recorded: ${clip(oneLine(stderr), 200)}` };
}

async function probeMac(context: Context): Promise<ProbeReading> {
  const { stdout } = await attempt(context, 'osascript', ['-l', 'JavaScript', '-e', ASK_PERMISSION]);
  if (stdout === 'true') return { state: 'healthy', detail: 'macOS lets Looksee record the screen.' };
  const advice = 'Allow Screen Recording for the program that starts Looksee.';
  if (stdout === 'false') return { state: 'pending_action', detail: advice, fix: 'open_settings' };
  return {
    state: 'unknown',
    detail: `macOS did not say whether the screen may be recorded. ${advice}`,
    fix: 'open_settings',
  };
}

export async function probeScreen(context: Context, isNeeded: boolean): Promise<ProbeReading> {
  if (!isNeeded) return { state: 'not_applicable', detail: 'No run-book checks a native window.' };
  if (process.platform === 'win32') return { state: 'not_applicable', detail: 'Native windows need X11 or macOS.' };
  return process.platform === 'darwin' ? probeMac(context) : probeX11(context);
}
