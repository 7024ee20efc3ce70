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

/** One chain for each viewport, holding the flows that run at it. */
export function buildChains(flows: FlowAtViewports[]): Chain[] {
  const chains = new Map<string, Chain>();
  const keys = new Set<string>();
  for (const { flow, viewports } of flows) {
    for (const viewport of named(viewports)) {
      const stem = `${fileSafe(flow.id ?? flow.label)}@${viewport.name}`.toLowerCase();
      let key = stem;
      for (let copy = 2; keys.has(key); copy++) key = `${stem}~${copy}`;
      keys.add(key);

      const identity = JSON.stringify([viewport.name, viewport.width, viewport.height, viewport.mobile]);
      const chain = chains.get(identity) ?? { viewport, cells: [] };
      chain.cells.push({ key, flow });
      chains.set(identity, chain);
    }
  }
  return [...chains.values()];
}
