import { compareCaptures } from '../../compare/captures.ts';
import type { Side } from '../../core/capture.ts';
import type { Finding } from '../../core/finding.ts';
import type { Plan } from '../../core/plan.ts';
import type { Cell } from '../../core/run.ts';
import { hashJson } from '../../host/hash.ts';
import { findingsOf, flowAndViewport } from '../findings.ts';
import type { JobSteps, Runner } from '../runner.ts';
import { movedFindings } from '../verify/findings/moved-findings.ts';
import { baseFailure, headFailure, lackOfBase } from '../verify/findings/start-findings.ts';
import type { Verification } from '../verify/run-verification.ts';
import type { Sides } from '../verify/sides/sides.ts';
import { addHeadCells, exitFinding, photographWindow, WINDOW, windowCells } from './cells.ts';
import { markMovingParts } from './moving-parts.ts';
import { keepPhotograph, observeWindow, type StoredWindowScreenshot } from './observe.ts';

/**
 * Compares the sides of an app that has a window and no address:
 * 1. `photographWindow` looks at the head, and `addHeadCells` checks each flow against that picture.
 * 2. `findWeakened` checks the base's flows against it too.
 * 3. `photographOnce` looks at the base.
 * 4. `compareWindows` compares the two, and starts the head again if they differ.
 */
export async function* checkWindows(runner: Runner, sides: Sides, verification: Verification): JobSteps {
  const started = await sides.start('head');
  const head = 'app' in started ? await photographWindow(runner, started.app, 'head') : undefined;
  if (!head) {
    yield { findings: ['app' in started ? exitFinding(started.app) : await headFailure(started.failure, sides)] };
    return;
  }
  await sides.reset('head');
  const cells = addHeadCells(runner, verification.plan, head);
  yield { findings: cells.flatMap(findingsOf) };
  yield { findings: findWeakened(runner, verification.versions?.basePlan, head) };

  const base = sides.hasBase ? await photographOnce(runner, sides, 'base') : undefined;
  if (!base?.screenshot) {
    const summary = 'The head was checked alone: the base exits, or closes its window, by itself.';
    const exited = base ? { ...lackOfBase(false), summary } : lackOfBase(verification.identical);
    yield { findings: [base?.failure ? baseFailure(base.failure) : exited] };
    return;
  }
  const window = cells[0] as Cell;
  await compareWindows(runner, sides, window, base.screenshot, head);
  const moved = movedFindings(window, verification.failOnChange);
  yield { findings: moved.map((one) => ({ ...one, ...flowAndViewport(window) })) };
}

/**
 * What the base's flows find wrong with the head, and the head's own do not. Unlike in a browser, nothing needs to be
 * played for that and there are no selectors to tell apart, so every old flow is checked, edited or not.
 */
function findWeakened(runner: Runner, basePlan: Plan | undefined, head: StoredWindowScreenshot): Finding[] {
  const reported = new Set(runner.run.findings.map(({ summary }) => summary));
  const cells = windowCells(basePlan, head, true);
  // Their criteria are judged later.
  runner.keepCells(cells.filter(({ criteria, captures }) => criteria && captures[0]?.outcome === 'passed'));
  const failures = cells.flatMap(findingsOf).filter(({ summary }) => !reported.has(summary));
  return failures.map(({ flow, viewport, summary }) => ({
    code: 'flow_weakened',
    blocking: true,
    summary: `The change takes out or loosens a check that fails: ${summary}`,
    hint: 'Restore the check, and fix the app.',
    digest: hashJson('flow_weakened', flow, summary),
    flow,
    viewport,
  }));
}

/** Starts a side, looks at its window, and ends it. */
async function photographOnce(runner: Runner, sides: Sides, side: Side, folder: string = side) {
  const started = await sides.start(side);
  const screenshot = 'app' in started ? await photographWindow(runner, started.app, side, folder) : undefined;
  await sides.reset(side);
  return { screenshot, failure: 'failure' in started ? started.failure : undefined };
}

async function compareWindows(
  runner: Runner,
  sides: Sides,
  window: Cell,
  base: StoredWindowScreenshot,
  head: StoredWindowScreenshot,
): Promise<void> {
  const pair = { base: observeWindow(WINDOW, base), head: observeWindow(WINDOW, head) };
  window.captures.push(pair.base);
  window.comparison = await compareCaptures(runner.scratch, pair);
  if (window.comparison.moved.length === 0) return;
  // What differs from one start to the next, such as a clock, is no change.
  const { screenshot: headAgain } = await photographOnce(runner, sides, 'head', 'head-again');
  if (!headAgain) return;
  const repeats: [StoredWindowScreenshot, StoredWindowScreenshot][] = [[head, headAgain]];
  // A hand that turns is at a third place on the base.
  const baseAgain = base.earlier && { ...base, ...base.earlier, file: 'base-again/window.png' };
  if (baseAgain) {
    await keepPhotograph(runner.scratch, baseAgain.file, baseAgain);
    repeats.push([base, baseAgain]);
  }
  await markMovingParts(runner.scratch, repeats, [...new Set([base, ...repeats.flat()])]);
  const repeated = observeWindow(WINDOW, headAgain);
  const again = { head: [repeated], base: baseAgain ? [observeWindow(WINDOW, baseAgain)] : [] };
  window.captures.push({ ...repeated, recheck: true });
  window.comparison = await compareCaptures(runner.scratch, { ...pair, again });
}
