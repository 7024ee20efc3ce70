import { compareCaptures } from '../../compare/captures.ts';
import type { Side } from '../../core/capture.ts';
import type { Plan } from '../../core/plan.ts';
import type { Cell } from '../../core/run.ts';
import { hashJson } from '../../host/hash.ts';
import { findingsOf, flowAndViewport } from '../rule.ts';
import type { Runner } from '../runner.ts';
import { applyAcceptances } from '../verify/findings/accept.ts';
import { movedFindings } from '../verify/findings/moved-findings.ts';
import { baseFailure, headFailure, lackOfBase } from '../verify/findings/start-findings.ts';
import type { Verification } from '../verify/run-verification.ts';
import type { Sides } from '../verify/sides/sides.ts';
import { exitFinding, recordHead, sight, WINDOW, windowCells } from './cells.ts';
import { markMovingParts } from './moving-parts.ts';
import { keepPhotograph, observeWindow, type StoredWindowScreenshot } from './observe.ts';

/** The base's flows are held against the head too, so that taking a check out makes no pass. */
function holdToOldFlows({ run }: Runner, basePlan: Plan | undefined, head: StoredWindowScreenshot): void {
  const told = new Set(run.findings.map(({ summary }) => summary));
  for (const cell of windowCells(basePlan, head, true)) {
    for (const { summary: failure } of findingsOf(cell).filter(({ summary }) => !told.has(summary))) {
      const summary = `The change takes out or loosens a check that fails: ${failure}`;
      const digest = hashJson('flow_weakened', cell.flow, failure);
      run.findings.push({
        code: 'flow_weakened',
        blocking: true,
        summary,
        hint: 'Restore the check, and fix the app.',
        digest,
        ...flowAndViewport(cell),
      });
    }
    if (cell.criteria && cell.captures[0]?.outcome === 'passed') run.cells.push(cell);
  }
}

async function compareWindows(runner: Runner, sides: Sides, window: Cell, head: StoredWindowScreenshot): Promise<void> {
  const look = async (side: Side, folder: string) => {
    const started = await sides.start(side);
    if ('failure' in started && folder === 'base') runner.run.findings.push(baseFailure(started.failure));
    const sighting = 'app' in started ? await sight(runner, started.app, side, folder) : undefined;
    await sides.reset(side);
    return sighting;
  };
  const base = await look('base', 'base');
  if (!base) {
    if (runner.run.findings.some(({ code }) => code === 'no_base')) return;
    const summary = 'The head was checked alone: the base exits, or closes its window, by itself.';
    runner.run.findings.push({ ...lackOfBase(false), summary });
    return;
  }
  const pair = { base: observeWindow(WINDOW, base), head: observeWindow(WINDOW, head) };
  window.captures.push(pair.base);
  window.comparison = await compareCaptures(runner.scratch, pair);
  if (window.comparison.moved.length === 0) return;
  // What differs from one start to the next, such as a clock, is no change.
  const headAgain = await look('head', 'head-again');
  if (!headAgain) return;
  const repeats: [StoredWindowScreenshot, StoredWindowScreenshot][] = [[head, headAgain]];
  // A hand that turns is at a third place on the base.
  const baseAgain = base.earlier && { ...base, ...base.earlier, file: 'base-again/window.png' };
  if (baseAgain) {
    await keepPhotograph(runner.scratch, baseAgain.file, baseAgain);
    repeats.push([base, baseAgain]);
  }
  await markMovingParts(runner.scratch, repeats, [...new Set([base, ...repeats.flat()])]);
  const again = {
    headAgain: observeWindow(WINDOW, headAgain),
    baseAgain: baseAgain && observeWindow(WINDOW, baseAgain),
  };
  window.captures.push({ ...again.headAgain, recheck: true });
  window.comparison = await compareCaptures(runner.scratch, { ...pair, ...again });
}

/** What `verify` does for an app that has a window and no address. */
export async function runNativeVerification(runner: Runner, verification: Verification): Promise<void> {
  const { run } = runner;
  await using sides = await verification.openSides(runner);
  const started = await sides.start('head');
  const head = 'app' in started ? await sight(runner, started.app, 'head') : undefined;
  if (head) {
    await sides.reset('head');
    const window = recordHead(runner, verification.plan, head);
    holdToOldFlows(runner, verification.versions?.basePlan, head);
    if (sides.hasBase) await compareWindows(runner, sides, window, head);
    else run.findings.push(lackOfBase(verification.identical));
    run.findings.push(
      ...movedFindings(window, verification.failOnChange).map((one) => ({ ...one, ...flowAndViewport(window) })),
    );
  } else run.findings.push('app' in started ? exitFinding(started.app) : await headFailure(started.failure, sides));
  await verification.review(runner);
  await applyAcceptances(runner, verification.accepting);
}
