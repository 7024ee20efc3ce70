import { couldWrite } from '../../../core/capture.ts';
import type { PageControls } from '../../../core/control.ts';
import { checkedCells, finalAttempts } from '../../../core/run.ts';
import { addressMayWrite } from '../../../core/writes.ts';
import { type PathStart, visit } from './path.ts';
import type { SearchContext } from './scout.ts';

/** Where paths may begin, each with its controls if those have been seen. */
export function startsOf({ runner, tracker, player, config, routes }: SearchContext) {
  const [{ cells }, { pages }] = [runner.run, tracker];
  const starts = new Map<string, { start: PathStart; page?: PageControls }>();
  // A page has other controls at another size.
  const firstViewport = cells[0]?.viewport;
  const add = (start: PathStart, page?: PageControls) => {
    if (!player.data.mayWrite && !start.route && addressMayWrite(start.label)) return;
    const key = JSON.stringify([start.steps, start.useState]);
    if (!starts.get(key)?.page) starts.set(key, { start, page });
  };
  for (const cell of checkedCells(runner.run).filter(({ viewport }) => viewport === firstViewport)) {
    const [[capture], page] = [finalAttempts(cell), pages.get(cell.flow)];
    const flow = config.flows?.find(({ id, name, skip }) => !skip && (id ?? name) === cell.flow);
    // A page that turns visitors away may offer to sign in.
    if (page && !flow) add(visit(cell.flow.startsWith('/') ? cell.flow : page.route), page);
    if (!page || !flow || capture?.outcome !== 'passed') continue;
    const { steps = [], useState, mocks, dialog } = flow;
    // Unless the data is disposable, a flow that writes is played as often as its author meant, and no more.
    const onlyReads = !capture.requests.some(couldWrite);
    const mayRepeat = steps[0]?.action === 'navigate' && (onlyReads || player.data.mayWrite);
    if (mayRepeat) add({ label: cell.flow, steps, useState, mocks, dialog, route: page.route }, page);
    else add(visit(page.route, flow));
    if (steps[0]?.action === 'navigate') add(visit(steps[0].url ?? steps[0].value ?? '/', flow));
  }
  const crawled = new Set(cells.map(({ flow }) => flow));
  for (const route of [...routes, ...tracker.leadRoutes()].filter((one) => !crawled.has(one))) add(visit(route));
  return [...starts.values()];
}
