import path from 'node:path';
import type { Finding } from '../core/finding.ts';
import { attemptsOn, type Run } from '../core/run.ts';
import { exists } from '../host/files.ts';
import type { FoundRun } from './find-run.ts';
import type { VerfixRecord } from './verfix-record.ts';

/** Verfix stores no findings: only its assertions, and the error of a step that ended the run. */
function verfixFindings({ assertions, error }: VerfixRecord): Finding[] {
  const findings = assertions
    .filter(({ passed }) => !passed)
    .map(({ type, error: reason, failure_type, flow_name }): Finding => {
      const code = failure_type ?? 'assertion_failed';
      return { code, blocking: true, summary: reason ?? `${type} failed`, hint: '', flow: flow_name, assertion: type };
    });
  if (!error || findings.some(({ summary }) => summary === error)) return findings;
  return [...findings, { code: 'assertion_failed', blocking: true, summary: error, hint: '' }];
}

/** The logs and videos of a comparison's sides. */
function sideArtifacts({ id, targets = [], cells }: Run, runsRoot: string): [name: string, file: string][] {
  const files = [
    ...targets.map(({ side, buildLog }) => [`${side} build log`, buildLog]),
    ...cells.flatMap(({ flow, captures }) =>
      captures
        .filter(({ recheck }) => !recheck)
        .flatMap(({ side, artifacts }) => [
          [`${side} server log, ${flow}`, artifacts.serverLog],
          [`${side} video, ${flow}`, artifacts.video],
        ]),
    ),
  ];
  return files.flatMap(([name = '', file]) => (file ? [[name, path.join(runsRoot, id, file)]] : []));
}

async function existingArtifacts({ artifacts, events }: VerfixRecord, run?: Run): Promise<Record<string, string>> {
  const named = events.map(({ message, screenshot }) => [message, screenshot] as const);
  const found: Record<string, string> = {};
  for (const [name, file] of [
    ...Object.entries(artifacts),
    ...named,
    ...(run ? sideArtifacts(run, path.dirname(artifacts.har)) : []),
  ]) {
    if (typeof file === 'string' && (await exists(file))) found[name] = file;
  }
  return found;
}

/** A run with nothing cut short, where the result of `run` keeps to a size. */
export async function summarizeRun(found: FoundRun) {
  const { record, run } = found;
  return {
    ...runHeading(found),
    flows: (run?.cells ?? []).map((cell) => ({
      flow: cell.retired ? `${cell.flow} (the base's version)` : cell.flow,
      viewport: cell.viewport,
      outcomes: attemptsOn(cell, 'head').map(({ outcome }) => outcome),
    })),
    findings: run?.findings ?? verfixFindings(record),
    defects: record.defects,
    warnings: run?.warnings ?? [],
    visual: run?.visual,
    criteria: run?.judgements,
    intent: run?.intent,
    healed: run?.healed,
    ai_usage: run?.modelUsage,
    source_changes: run?.sourceChanges,
    artifacts: await existingArtifacts(record, run),
  };
}

export type RunSummary = Awaited<ReturnType<typeof summarizeRun>>;

/** What identifies a run and says how it went. */
export function runHeading({ record, run }: FoundRun) {
  const isRunning = record.status === 'running';
  return {
    execution_id: record.executionId,
    kind: run?.kind ?? 'run',
    status: run?.status ?? (isRunning ? 'running' : 'done'),
    verdict: isRunning ? 'unverified' : record.verdict,
    passed: record.passed && !isRunning,
    task: record.task,
    url: record.url,
    duration_ms: record.duration_ms,
    created_at: record.created_at,
  };
}

export type RunHeading = ReturnType<typeof runHeading>;
