import type { Revision } from './change.ts';
import type { Context } from './context.ts';
import type { Runbook } from './runbook.ts';

/** One side of a stored run, to be served live. */
export interface UniverseSpec {
  /** Tells it from the project's other universes. */
  id: string;
  label: string;
  revision: Revision;
  projectPath: string;
  runbook: Runbook;
}

/** Keeps universes alive after the command that asked for them. They belong to the project at `context.cwd`. */
export interface UniverseHost {
  open(context: Context, spec: UniverseSpec): Promise<{ origin: string; reused: boolean }>;
  /** Those that are being served. */
  list(context: Context): Promise<{ id: string; origin: string }[]>;
  /** Ends those whose id starts with `idPrefix`, and resolves to their number. */
  stop(context: Context, idPrefix: string): Promise<number>;
}
