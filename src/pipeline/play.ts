import PQueue from 'p-queue';
import { type ChainOptions, ChainPlayer } from '../browser/flow/play-chain.ts';
import type { FlowLog } from '../browser/session/flow-log.ts';
import type { Chain, Plan } from '../core/plan.ts';
import type { CapturesByCell } from '../store/capture-cache.ts';
import { asSaved } from './logins.ts';
import { flowsIn } from './plans.ts';

/** Resolves to a chain's captures if it need not be played. `earlier` waits for the chains that are being played. */
export type StandIn = (chain: Chain, earlier: () => Promise<unknown>) => Promise<CapturesByCell | undefined>;

export interface PlayOptions extends Omit<ChainOptions, 'round' | 'earlierLogs' | 'visitsBaseFirst'> {
  standIn?: StandIn;
}

/** Resolves to false if a chain met something that makes playing on pointless. */
async function playRound(plan: Plan, round: number, options: PlayOptions): Promise<boolean> {
  const { chains, parallel, workers } = plan;
  const logins = parallel ? asSaved(options.logins) : options.logins;
  const needsLogs = flowsIn(plan).some(({ coversEarlierFlows }) => coversEarlierFlows);
  const logsByViewport = new Map(chains.map(({ viewport }) => [viewport.name, [] as FlowLog[]]));
  const queue = new PQueue({ concurrency: workers });
  const plays = new Map<Chain, Promise<void>>();
  const begun: Promise<boolean>[] = [];
  let goOn = true;

  const playWhenReady = async (chain: Chain): Promise<void> => {
    await Promise.all(chain.after.map((index) => playOnce(chains[index] as Chain)));
    await queue.add(async () => {
      const given = goOn ? await options.standIn?.(chain, () => Promise.all(begun)) : [];
      for (const [key, capture] of given ?? []) options.record(key, capture);
      if (given || !goOn) return;
      const earlierLogs = needsLogs ? logsByViewport.get(chain.viewport.name) : undefined;
      const player = new ChainPlayer(chain, { ...options, logins, round, earlierLogs, visitsBaseFirst: !parallel });
      const playing = player.play();
      begun.push(playing);
      if (!(await playing)) goOn = false;
    });
  };
  const playOnce = (chain: Chain): Promise<void> => {
    if (!plays.has(chain)) plays.set(chain, playWhenReady(chain));
    return plays.get(chain) as Promise<void>;
  };
  await Promise.all(chains.map(playOnce));
  return goOn;
}

/** Plays the whole plan `rounds` times on one target, each round in fresh sessions. */
export async function play(plan: Plan, rounds: number, options: PlayOptions): Promise<void> {
  for (let round = 1; round <= rounds; round++) if (!(await playRound(plan, round, options))) return;
}
