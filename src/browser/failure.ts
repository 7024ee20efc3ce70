import type { ConsoleEntry, RequestEntry } from '../core/capture.ts';
import type { FailureType } from '../core/finding-codes.ts';
import type { ElementTarget } from '../core/target.ts';
import { clip, oneLine } from '../core/text.ts';

/** A symptom, as a step or an assertion meets it. Diagnosis adds the causes. */
export interface CheckFailure {
  type: FailureType;
  summary: string;
  hint: string;
  selector?: string;
  domSnippet?: string;
  /** The target that matched nothing, for which to suggest others. */
  lost?: ElementTarget;
  /** The log entries that the summary is about, which diagnosis need not name again. */
  errors?: ConsoleEntry[];
  requests?: RequestEntry[];
}

export class StepFailed extends Error {
  constructor(readonly failure: CheckFailure) {
    super(failure.summary);
  }
}

/** One look at the page. */
export type Observation<Value = undefined> =
  | { ok: true; value: Value }
  | {
      ok: false;
      failure: CheckFailure;
      /** Nothing that the page does later can mend it. */
      final?: boolean;
      /** An animation may mend it, though no script runs. */
      animated?: boolean;
    };

export const OK: Observation = { ok: true, value: undefined };

export function fails(type: FailureType, summary: string, hint: string, more?: Partial<CheckFailure>) {
  return { ok: false, failure: { type, summary, hint, ...more } } as const;
}

/** Shortens page text for a message. It redacts first, so that a cut never leaves half a secret. */
export type Quote = (text: string, length?: number) => string;

export function quoter(redact: (text: string) => string): Quote {
  return (text, length = 160) => clip(oneLine(redact(text)), length);
}
