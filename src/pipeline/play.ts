import type { FlowLog } from '../browser/flow-log.ts';
import { type ChainOptions, ChainPlayer } from '../browser/play-chain.ts';
import type { Plan } from '../core/plan.ts';

export type PlayOptions = Omit<ChainOptions, 'round' | 'earlierLogs'>;

/** Plays the whole plan `rounds` times on one target, each round in fresh sessions. */
export async function play(plan: Plan, rounds: number, options: PlayOptions): Promise<void> {
  const needsLogs = plan.chains.some(({ cells }) => cells.some(({ flow }) => flow.coversEarlierFlows));
  for (let round = 1; round <= rounds; round++) {
    const logsByViewport = new Map<string, FlowLog[]>();
    for (const chain of plan.chains) {
      const earlierLogs = needsLogs ? (logsByViewport.get(chain.viewport.name) ?? []) : undefined;
      if (earlierLogs) logsByViewport.set(chain.viewport.name, earlierLogs);
      if (!(await new ChainPlayer(chain, { ...options, round, earlierLogs }).play())) return;
    }
  }
}
