import type { Defect } from '../core/defect.ts';
import { type FindingCode, findingHas } from '../core/finding-codes.ts';
import { checkedCells, wasSkipped } from '../core/run.ts';
import { clip } from '../core/text.ts';
import { EXIT_CODES, type Verdict } from '../core/verdict.ts';
import { type CoverageResult, coverageResult } from './coverage-result.ts';
import { briefSummary } from './finding-text.ts';
import { fitJson, jsonBytes, type Omitted } from './fit-json.ts';
import { type GroupedFinding, groupedFindings } from './grouped-findings.ts';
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
  /** For a change: the edit that made it, as `file:line`, and the selector if that is a style rule. */
  source?: string;
  rule?: string;
  /** How many screens show it, and the states among them. */
  screens?: number;
  states?: string[];
  /** The head's screen that shows it best, from the run's folder. */
  picture?: string;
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
  omitted?: Omitted & { findings: number; acceptances: number };
  head?: string;
  base?: string;
  /** How many flows or routes were checked, counting each viewport. */
  checked: number;
  /** How many of those were not played on the head, because it gave all their requests the base's answers. */
  unaffected?: number;
  diff_command?: string;
  show_command: string;
  /** The run's page, while a dashboard is up. */
  timeline_url?: string;
  duration_ms: number;
}

const TYPICAL_BYTES = 2500;
const MOST_OTHER_FLOWS = 4;
const MOST_REPEATED_NOTES = 12;
/** So many changes are each told, even in an answer that is then longer than is typical. */
const LEAST_CHANGES = 6;
const FEW = 3;

/** `isOffered`: it was found on a path that can be saved, as its hint says. */
function briefFinding(finding: GroupedFinding, isOffered: boolean): VerifyFinding {
  const { code, blocking, flow = null, viewport, hint, causes = [], group, alsoIn = [] } = finding;
  const others = [...new Set(alsoIn.flatMap((one) => (one.flow === flow ? [] : (one.flow ?? []))))];
  return {
    code,
    blocking,
    flow,
    viewport,
    summary: briefSummary(finding),
    also_in: alsoIn.length || undefined,
    other_flows: others.length ? others.slice(0, MOST_OTHER_FLOWS) : undefined,
    source: group?.source,
    rule: group?.rule && clip(group.rule, 80),
    screens: group?.screens || undefined,
    states: group?.states.length ? group.states.slice(0, FEW) : undefined,
    picture: group?.picture?.head,
    hint: isOffered ? hint : blocking ? (causes[0]?.suggestion ?? hint) : undefined,
    preexisting: finding.preexisting,
    accepted: finding.accepted,
    class: finding.class,
    files: finding.files,
  };
}

/** A fault in a shared header is one finding, not one for each page. Blocking findings come first. */
function mergeShared(findings: VerifyFinding[]): VerifyFinding[] {
  const first = new Map<string, VerifyFinding>();
  for (const finding of findings) {
    const place = findingHas(finding, 'shared') || [finding.flow, finding.viewport];
    const key = JSON.stringify([
      finding.code,
      finding.blocking,
      finding.summary,
      finding.source,
      finding.picture,
      place,
    ]);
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

export function wholeVerifyResult(stored: StoredRun): VerifyResult {
  const { run, command, link } = stored;
  const paths = new Set(run.cells.filter(({ reached }) => reached).map(({ flow }) => flow));
  const findings = mergeShared(
    groupedFindings(run).map((finding) => briefFinding(finding, paths.has(finding.flow ?? ''))),
  );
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
    ...modelResults(stored),
    accepted_in: run.acceptedIn,
    warnings: run.warnings.length ? run.warnings : undefined,
    head: label('head'),
    base: label('base'),
    checked: checkedCells(run).filter(({ captures }) => captures.length > 0).length,
    unaffected: run.cells.filter(wasSkipped).length || undefined,
    diff_command: hasScreens ? `${command} diff ${run.id}` : undefined,
    show_command: `${command} show ${run.id}`,
    timeline_url: link,
    duration_ms: run.durationMs,
  };
}

/** The result within the size limit, and short where only notes would make it long. `show` gives what it omits. */
export function verifyResult(stored: StoredRun): VerifyResult {
  const whole = wholeVerifyResult(stored);
  const notes = whole.findings.filter(({ blocking }) => !blocking);
  const causes = notes.filter(({ picture, source }) => picture || source).slice(0, LEAST_CHANGES);
  const repeats = notes.filter(
    (note) => !causes.includes(note) && note !== notes.find(({ code }) => code === note.code),
  );
  const keeping = (count: number): VerifyResult => {
    const dropped = new Set(repeats.slice(count));
    const findings = whole.findings.filter((finding) => !dropped.has(finding));
    return { ...whole, findings, defects: whole.defects.slice(0, FEW), warnings: whole.warnings?.slice(0, FEW) };
  };
  const note = (omitted?: Omitted) => (omitted ? { omitted: { findings: 0, acceptances: 0, ...omitted } } : {});
  for (let count = Math.min(repeats.length, MOST_REPEATED_NOTES); ; count--) {
    const result = fitJson(whole, [keeping(count)], note);
    if (count === 0 || jsonBytes(result) < TYPICAL_BYTES) return result;
  }
}
