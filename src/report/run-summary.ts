import path from 'node:path';
import { flowOutcome } from '../core/outcome.ts';
import { attemptsOn, isInFlight, type Run, wasSkipped } from '../core/run.ts';
import { exists } from '../host/files.ts';
import type { FoundRun } from './find-run.ts';
import { storedLogs } from './find-run.ts';
import { verfixArtifactPaths } from './verfix-record.ts';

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

async function existingArtifacts(found: FoundRun): Promise<Record<string, string>> {
  const { run, runsRoot, verfix } = found;
  const named = [
    ...Object.entries(verfix?.artifacts ?? verfixArtifactPaths(run, runsRoot)),
    ...storedLogs(found).steps.map(({ message, screenshot }) => [message, screenshot] as const),
    ...sideArtifacts(run, runsRoot),
  ];
  const existing: Record<string, string> = {};
  for (const [name, file] of named) if (typeof file === 'string' && (await exists(file))) existing[name] = file;
  return existing;
}

/** A run with nothing cut short, where the result of `run` keeps to a size. */
export async function summarizeRun(found: FoundRun) {
  const { run } = found;
  return {
    ...runHeading(found),
    flows: run.cells.map((cell) => ({
      flow: cell.retired ? `${cell.flow} (the base's version)` : cell.flow,
      viewport: cell.viewport,
      verdict: flowOutcome(run, cell),
      outcomes: attemptsOn(cell, 'head').map(({ outcome }) => outcome),
      unaffected: wasSkipped(cell) || undefined,
    })),
    findings: run.findings,
    changes: run.changes,
    defects: run.defects,
    warnings: run.warnings,
    visual: run.visual,
    criteria: run.judgements,
    intent: run.intent,
    healed: run.healed,
    ai_usage: run.modelUsage,
    source_changes: run.sourceChanges,
    artifacts: await existingArtifacts(found),
  };
}

export type RunSummary = Awaited<ReturnType<typeof summarizeRun>>;

/** What identifies a run and says how it went. */
export function runHeading({ run }: FoundRun) {
  const { id, kind, status, task, url, durationMs, createdAt } = run;
  const verdict = isInFlight(run) ? 'unverified' : run.verdict;
  const passed = verdict === 'passed';
  return { execution_id: id, kind, status, verdict, passed, task, url, duration_ms: durationMs, created_at: createdAt };
}

export type RunHeading = ReturnType<typeof runHeading>;
