import type { Config, Viewport } from '../core/config.ts';
import { DEFAULTS } from '../core/limits.ts';
import type { Chain, PlannedFlow } from '../core/plan.ts';
import { fileSafe } from '../core/text.ts';

export interface FlowAtViewports {
  flow: PlannedFlow;
  viewports: Config['viewports'];
}

function named(viewports: Config['viewports']): Viewport[] {
  return viewports?.map((one) => ({ ...one, name: one.name ?? `${one.width}x${one.height}` })) ?? [DEFAULTS.viewport];
}

/** A key names a folder, which cannot be redacted, and a link that the crawl has followed may hold a secret. */
const withoutValues = (name: string): string =>
  name.startsWith('/') ? name.replace(/=[^&]*|(?=[^/?&]*\d)[^/?&=]{12,}/g, '') : name;

/** One chain for each flow at each of its viewports, in the order of the flows. */
function singleChains(flows: FlowAtViewports[]): Chain[] {
  const keys = new Set<string>();
  return flows.flatMap(({ flow, viewports }) =>
    named(viewports).map((viewport) => {
      const stem = `${fileSafe(withoutValues(flow.id ?? flow.label))}@${viewport.name}`.toLowerCase();
      let key = stem;
      for (let copy = 2; keys.has(key); copy++) key = `${stem}~${copy}`;
      keys.add(key);
      return { viewport, cells: [{ key, flow }], after: [] };
    }),
  );
}

/** One chain for each viewport, each after the one before. */
function joinByViewport(singles: Chain[]): Chain[] {
  const chains = new Map<string, Chain>();
  for (const { viewport, cells } of singles) {
    const identity = JSON.stringify([viewport.name, viewport.width, viewport.height, viewport.mobile]);
    const chain = chains.get(identity) ?? { viewport, cells: [], after: chains.size ? [chains.size - 1] : [] };
    chain.cells.push(...cells);
    chains.set(identity, chain);
  }
  return [...chains.values()];
}

/** Orders chains of one flow each by `requires` and by their saved logins, and by nothing else. */
function orderByNeeds(singles: Chain[]): Chain[] {
  const flows = singles.map(({ cells }) => cells[0]?.flow as PlannedFlow);
  const sharesLogin = (one: PlannedFlow, other: PlannedFlow) =>
    one.saveState !== undefined && [other.saveState, other.useState].includes(one.saveState);
  const earlierSaver = (index: number) =>
    flows.slice(0, index).some(({ saveState }) => saveState === flows[index]?.useState);
  const after = flows.map((): number[] => []);
  const waitsFor = (index: number, other: number, seen = new Set<number>()): boolean =>
    index === other ||
    (!seen.has(index) && (after[index] ?? []).some((next) => waitsFor(next, other, seen.add(index))));
  const order = (applies: (flow: PlannedFlow, other: PlannedFlow, index: number, otherIndex: number) => boolean) => {
    for (const [index, flow] of flows.entries()) {
      for (const [otherIndex, other] of flows.entries()) {
        if (applies(flow, other, index, otherIndex) && !waitsFor(otherIndex, index)) after[index]?.push(otherIndex);
      }
    }
  };
  // Where two rules disagree, the earlier one holds.
  order(
    (flow, other, index, at) => at < index && (flow.requires.includes(other.place) || Boolean(flow.coversEarlierFlows)),
  );
  order(
    (flow, other, index) => flow.useState !== undefined && flow.useState === other.saveState && !earlierSaver(index),
  );
  order((flow, other, index, at) => at < index && (sharesLogin(flow, other) || sharesLogin(other, flow)));
  return singles.map((chain, index) => ({ ...chain, after: after[index] ?? [] }));
}

export function buildChains(flows: FlowAtViewports[], parallel: boolean): Chain[] {
  return (parallel ? orderByNeeds : joinByViewport)(singleChains(flows));
}
