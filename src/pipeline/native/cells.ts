import type { Side } from '../../core/capture.ts';
import type { ServedApp } from '../../core/change.ts';
import type { Finding } from '../../core/finding.ts';
import { DEFAULTS } from '../../core/limits.ts';
import type { Plan, PlannedFlow } from '../../core/plan.ts';
import type { Cell } from '../../core/run.ts';
import { flowsIn } from '../plans.ts';
import { newCell, type Runner } from '../runner.ts';
import { crashFinding, lastWordsIn } from '../verify/findings/start-findings.ts';
import { keepPhotograph, observeWindow, type StoredWindowScreenshot } from './observe.ts';

export const WINDOW: Pick<PlannedFlow, 'label' | 'steps' | 'assertions'> = {
  label: 'window',
  steps: [],
  assertions: [{ type: 'page_loaded' }],
};

/** Undefined if the app has exited, or closed its window. */
export async function photographWindow(
  { scratch }: Runner,
  app: ServedApp,
  side: Side,
  folder: string = side,
): Promise<StoredWindowScreenshot | undefined> {
  const startedAt = Date.now();
  const photograph = await app.photograph?.();
  if (!photograph || !app.isRunning()) return undefined;
  const file = `${folder}/window.png`;
  await keepPhotograph(scratch, file, photograph);
  return { ...photograph, side, file, startedAt };
}

/** A window has one size, so each flow has one cell, whatever the viewports. */
export function windowCells(plan: Plan | undefined, screenshot: StoredWindowScreenshot, retired?: boolean): Cell[] {
  const flows = new Map(flowsIn(plan).map((flow) => [flow.label, flow]));
  return [...flows.values()].map((flow, index) => ({
    ...newCell(`${retired ? 'retired' : 'flow'}-${index}`, flow, DEFAULTS.viewport.name),
    captures: [observeWindow(flow, screenshot)],
    retired,
  }));
}

/** Adds the head's cells to the run: first that of the window itself, then one for each flow. */
export function addHeadCells(runner: Runner, plan: Plan | undefined, head: StoredWindowScreenshot): Cell[] {
  const captures = [observeWindow(WINDOW, head)];
  const window: Cell = { key: 'window', flow: WINDOW.label, viewport: DEFAULTS.viewport.name, captures };
  return runner.keepCells([window, ...windowCells(plan, head)]);
}

export function exitFinding(app: ServedApp): Finding {
  const lastWords = lastWordsIn(app.log());
  const summary = `The app exited, or closed its window, as it was watched${lastWords ? `: ${lastWords}` : '.'}`;
  return { ...crashFinding(app.log()), summary };
}
