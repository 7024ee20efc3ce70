import PQueue from 'p-queue';
import type { FlowLog } from '../browser/flow-log.ts';
import { type ChainOptions, ChainPlayer } from '../browser/play-chain.ts';
import type { Login, LoginStore } from '../core/login.ts';
import type { Chain, Plan } from '../core/plan.ts';

export type PlayOptions = Omit<ChainOptions, 'round' | 'earlierLogs' | 'visitsBaseFirst'>;

/** Flows that run side by side all get a login as it was saved, whichever of them happens to refresh it first. */
function asSaved(logins: LoginStore): LoginStore {
  const saved = new Map<string, Promise<Login | undefined>>();
  return {
    read(name) {
      if (!saved.has(name)) saved.set(name, logins.read(name));
      return saved.get(name) as Promise<Login | undefined>;
    },
    write(name, login) {
      saved.set(name, Promise.resolve(login));
      return logins.write(name, login);
    },
    refresh: (name, login) => logins.refresh(name, login),
  };
}

/** Resolves to false if a chain met something that makes playing on pointless. */
async function playRound(plan: Plan, round: number, options: PlayOptions): Promise<boolean> {
  const { chains, parallel, workers } = plan;
  const logins = parallel ? asSaved(options.logins) : options.logins;
  const needsLogs = chains.some(({ cells }) => cells.some(({ flow }) => flow.coversEarlierFlows));
  const logsByViewport = new Map(chains.map(({ viewport }) => [viewport.name, [] as FlowLog[]]));
  const queue = new PQueue({ concurrency: workers });
  const plays = new Map<Chain, Promise<void>>();
  let goOn = true;

  const playWhenReady = async (chain: Chain): Promise<void> => {
    await Promise.all(chain.after.map((index) => playOnce(chains[index] as Chain)));
    await queue.add(async () => {
      const earlierLogs = needsLogs ? logsByViewport.get(chain.viewport.name) : undefined;
      const player = new ChainPlayer(chain, { ...options, logins, round, earlierLogs, visitsBaseFirst: !parallel });
      if (goOn && !(await player.play())) goOn = false;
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
