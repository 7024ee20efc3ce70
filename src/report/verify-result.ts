import type { Defect } from '../core/defect.ts';
import type { Finding } from '../core/finding.ts';
import { type FindingCode, findingHas } from '../core/finding-codes.ts';
import { LIMITS } from '../core/limits.ts';
import { clip } from '../core/text.ts';
import { EXIT_CODES, type Verdict } from '../core/verdict.ts';
import { type CoverageResult, coverageResult } from './coverage-result.ts';
import { type ModelResults, modelResults } from './model-results.ts';
import type { StoredRun } from './stored-run.ts';

export interface VerifyFinding {
  code: FindingCode;
  blocking: boolean;
  /** Null for a finding about the whole change. */
  flow: string | null;
  viewport?: string;
  summary: string;
  /** How many more flows have the very same finding. */
  also_in?: number;
  /** The first few of them. */
  other_flows?: string[];
  hint?: string;
  preexisting?: boolean;
  accepted?: boolean;
  class?: 'deliverable';
  files?: string[];
}

export interface VerifyResult extends ModelResults {
  run_id: string;
  verdict: Verdict;
  exit_code: 0 | 1 | 2;
  /** With an unverified verdict: the code of the first defect. */
  error?: string;
  findings: VerifyFinding[];
  defects: Defect[];
  /** The acceptances in force. */
  acceptances: { code: FindingCode; flow: string | null; summary: string }[];
  /** Which of the changed lines ran; absent where the change is not known, or the head did not start. */
  coverage?: CoverageResult;
  /** The id under which `--save-flow` stored a path. */
  saved_flow?: string;
  /** The file that `--accept` wrote, to be committed. */
  accepted_in?: string;
  warnings?: string[];
  omitted?: { findings: number; acceptances: number; criteria?: number };
  head?: string;
  base?: string;
  /** How many flows or routes were checked, counting each viewport. */
  checked: number;
  diff_command?: string;
  show_command: string;
  /** The run's page, while a dashboard is up. */
  timeline_url?: string;
  duration_ms: number;
}

const TYPICAL_BYTES = 2500;
const MOST_OTHER_FLOWS = 4;

/** `isOffered`: it was found on a path that can be saved, as its hint says. */
function present(finding: Finding, isOffered: boolean): VerifyFinding {
  const { code, blocking, flow = null, viewport, step, summary, hint, causes = [], suggestions = [] } = finding;
  const [near] = suggestions;
  const told = [
    step && `Step ${step}:`,
    summary,
    ...causes.slice(0, 2).map((cause) => `Cause: ${cause.summary}`),
    near && `Nearest: ${near.selector}`,
  ];
  return {
    code,
    blocking,
    flow,
    viewport,
    summary: clip(told.filter(Boolean).join(' '), 1000),
    hint: isOffered ? hint : blocking ? (causes[0]?.suggestion ?? hint) : undefined,
    preexisting: finding.preexisting,
    accepted: finding.accepted,
    class: finding.class,
    files: finding.files,
  };
}

/** A fault in a shared header is one finding, not one for each page. Blocking findings come first. */
function merged(findings: VerifyFinding[]): VerifyFinding[] {
  const first = new Map<string, VerifyFinding>();
  for (const finding of findings) {
    const place = findingHas(finding, 'shared') || [finding.flow, finding.viewport];
    const key = JSON.stringify([finding.code, finding.blocking, finding.summary, place]);
    const known = first.get(key);
    if (!known) {
      first.set(key, finding);
      continue;
    }
    const others = [...new Set([...(known.other_flows ?? []), finding.flow ?? ''])].filter(
      (flow) => flow !== known.flow,
    );
    known.also_in = (known.also_in ?? 0) + 1;
    known.other_flows = others.length ? others.slice(0, MOST_OTHER_FLOWS) : undefined;
  }
  return [...first.values()].sort((one, other) => Number(other.blocking) - Number(one.blocking));
}

export function wholeVerifyResult({ run, command, link }: StoredRun): VerifyResult {
  const paths = new Set(run.cells.filter(({ reached }) => reached).map(({ flow }) => flow));
  const findings = merged(run.findings.map((finding) => present(finding, paths.has(finding.flow ?? ''))));
  const label = (side: string) => {
    const target = run.targets?.find((one) => one.side === side);
    return target?.revision?.label ?? target?.url;
  };
  const hasScreens = run.cells.some(({ captures }) => captures.some(({ screens }) => screens));
  return {
    run_id: run.id,
    verdict: run.verdict,
    exit_code: EXIT_CODES[run.verdict],
    error: run.verdict === 'unverified' ? run.defects[0]?.code : undefined,
    findings,
    defects: run.defects,
    acceptances: findings
      .filter(({ accepted }) => accepted)
      .map(({ code, flow, summary }) => ({ code, flow, summary: clip(summary, 100) })),
    coverage: run.coverage && coverageResult(run.coverage),
    saved_flow: run.savedFlow,
    ...modelResults(run),
    accepted_in: run.acceptedIn,
    warnings: run.warnings.length ? run.warnings : undefined,
    head: label('head'),
    base: label('base'),
    checked: run.cells.filter(({ retired, captures }) => !retired && captures.length > 0).length,
    diff_command: hasScreens ? `${command} diff ${run.id}` : undefined,
    show_command: `${command} show ${run.id}`,
    timeline_url: link,
    duration_ms: run.durationMs,
  };
}

const bytesOf = (result: VerifyResult): number => Buffer.byteLength(JSON.stringify(result));

function fitted(whole: VerifyResult, chosen: VerifyFinding[]): VerifyResult {
  const criteria = whole.criteria?.length ?? 0;
  for (let most = Math.min(Math.max(chosen.length, criteria), 40) + 8; ; most--) {
    const [findings, acceptances] = [chosen.slice(0, most), whole.acceptances.slice(0, 3 * most)];
    const omitted = {
      findings: whole.findings.length - findings.length,
      acceptances: whole.acceptances.length - acceptances.length,
      criteria: criteria > most ? criteria - most : undefined,
    };
    const few = Math.min(most, 3);
    const shortened = {
      findings,
      acceptances,
      criteria: whole.criteria?.slice(0, most),
      defects: whole.defects.slice(0, few),
      warnings: whole.warnings?.slice(0, few),
    };
    const result = { ...whole, ...shortened, omitted: Object.values(omitted).some(Boolean) ? omitted : undefined };
    if (most === 1 || bytesOf(result) < LIMITS.resultBytes.value) return result;
  }
}

/** The result within the size limit, and short where only notes would make it long. `show` gives what it omits. */
export function verifyResult(stored: StoredRun): VerifyResult {
  const whole = wholeVerifyResult(stored);
  const notes = whole.findings.filter(({ blocking }) => !blocking);
  const repeats = notes.filter((note) => note !== notes.find(({ code }) => code === note.code));
  for (let kept = Math.min(repeats.length, 12); ; kept--) {
    const dropped = new Set(repeats.slice(kept));
    const chosen = whole.findings.filter((finding) => !dropped.has(finding));
    const result = fitted(whole, chosen);
    if (kept === 0 || bytesOf(result) < TYPICAL_BYTES) return result;
  }
}
