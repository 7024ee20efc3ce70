import type { Verdict } from '../core/verdict.ts';
import type { Colors } from './output.ts';

export function verdictMark(verdict: Verdict, { green, red, yellow }: Colors): string {
  return { passed: green('✓'), failed: red('✗'), unverified: yellow('?') }[verdict];
}

export function levelMark(level: 'ok' | 'warning' | 'failure', { green, red, yellow }: Colors): string {
  return { ok: green('✓'), warning: yellow('!'), failure: red('✗') }[level];
}
