import type { Verdict } from '../../core/verdict.ts';
import type { Colors } from './output.ts';

export function verdictMark(verdict: Verdict, { green, red, yellow }: Colors): string {
  return { passed: green('✓'), failed: red('✗'), unverified: yellow('?') }[verdict];
}

export function levelMark(level: 'ok' | 'warning' | 'failure', { green, red, yellow }: Colors): string {
  return { ok: green('✓'), warning: yellow('!'), failure: red('✗') }[level];
}

/** The notes that there are, in brackets; empty if there is none. */
export function aside(notes: unknown[], { dim }: Colors): string {
  const text = notes.filter(Boolean).join(', ');
  return text && dim(`(${text})`);
}
