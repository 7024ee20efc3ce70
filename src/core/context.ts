import type { Capture } from './capture.ts';

export type Environment = Readonly<Record<string, string | undefined>>;

/** One step of a run's progress. */
export type RunEvent =
  | { type: 'run_started'; id: string }
  | { type: 'notice'; text: string }
  | { type: 'progress'; text: string }
  | { type: 'warning'; text: string }
  | { type: 'flow_started'; flow: string; viewport: string }
  | { type: 'step_started'; flow: string; action: string; target: string }
  | { type: 'flow_finished'; flow: string; viewport: string; outcome: Capture['outcome']; durationMs: number };

/** What a run is doing, for an event that says so. */
export function describeEvent(event: RunEvent): string | undefined {
  if (event.type === 'flow_started') return `playing ${event.flow}`;
  return event.type === 'notice' || event.type === 'progress' ? event.text : undefined;
}

/** Stands in for the process's own state, because one process can serve many projects. */
export interface Context {
  cwd: string;
  env: Environment;
  signal: AbortSignal;
  emit(event: RunEvent): void;
}
