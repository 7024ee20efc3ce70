// The log that `DEBUG=looksee:*` turns on. It goes to stderr, one line an event, with secrets taken out.
import { createDebug } from 'obug';
import type { Environment } from '../core/context.ts';
import { clip, oneLine } from '../core/text.ts';
import { environmentRedactor, Redactor } from './redactor.ts';

const LONGEST_LINE = 600;

const channel = (name: string) => createDebug(`looksee:${name}`, { useColors: false });
const channels = {
  command: channel('command'),
  wait: channel('wait'),
  decision: channel('decision'),
  error: channel('error'),
};

export const isDebugging = Object.values(channels).some(({ enabled }) => enabled);

// One process has one stderr, so the log hides the secrets of every run in it.
// biome-ignore lint/style/noProcessEnv: the log belongs to the process, and starts before any run
const redactor = isDebugging ? environmentRedactor(process.env) : undefined;
if (redactor) Redactor.onNewSecret = (secret) => redactor.add(secret);

function write(name: keyof typeof channels, text: string, startedAt?: number): void {
  if (!redactor || !channels[name].enabled) return;
  const duration = startedAt === undefined ? '' : ` (${Date.now() - startedAt} ms)`;
  channels[name]('%s', clip(oneLine(redactor.redact(text)), LONGEST_LINE) + duration);
}

/** Logs a program's start or, given when that was, its end. */
export const logCommand = (text: string, startedAt?: number): void => write('command', text, startedAt);

/** Logs a wait that has just ended. */
export const logWait = (text: string, startedAt: number): void => write('wait', text, startedAt);

export const logDecision = (text: string): void => write('decision', text);

/** Logs an error that stops nothing: `work().catch(swallow)`. */
export function swallow(error: unknown): undefined {
  // After its first line, an error of Playwright's lists its calls, with the text that was typed.
  if (redactor) write('error', redactor.redact(String(error)).split('\n')[0] ?? '');
}

/** Many apps read `DEBUG` as a boolean, and do not start with our value in it. */
export function withoutDebugSwitch(env: Environment): Environment {
  if (!env.DEBUG?.includes('looksee')) return env;
  const others = env.DEBUG.split(/[\s,]+/).filter((name) => !/^-?looksee\b/.test(name));
  return { ...env, DEBUG: others.join(',') || undefined };
}
