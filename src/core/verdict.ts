import type { Defect } from './defect.ts';
import type { Finding } from './finding.ts';
import { clip, plainText } from './text.ts';

export type Verdict = 'passed' | 'failed' | 'unverified';

export const EXIT_CODES = { passed: 0, failed: 1, unverified: 2 } as const satisfies Record<Verdict, number>;

export interface VerdictInput {
  /** How many checks were planned, and how many of them reached an outcome. */
  planned: number;
  checked: number;
  findings: readonly Finding[];
  defects: readonly Defect[];
}

/** A real failure outranks an unverified cell, and a check that did not run is never a pass. */
export function decideVerdict({ planned, checked, findings, defects }: VerdictInput): Verdict {
  if (findings.some(({ blocking }) => blocking)) return 'failed';
  return defects.length > 0 || planned === 0 || checked < planned ? 'unverified' : 'passed';
}

/** The answer when nothing could be started, and so no run exists. */
export interface Refusal {
  error: string;
  message: string;
  hint: string;
  passed: false;
  verdict: 'unverified';
  failures: [];
  defects: Defect[];
  exit_code: number;
}

export function refusalOf({ code, ...told }: Defect, exitCode: number = EXIT_CODES.unverified): Refusal {
  const [message, hint] = [clip(plainText(told.message), 900), clip(plainText(told.hint), 400)];
  const defects = [{ code, message, hint }];
  return {
    error: code,
    message,
    hint,
    passed: false,
    verdict: 'unverified',
    failures: [],
    defects,
    exit_code: exitCode,
  };
}
