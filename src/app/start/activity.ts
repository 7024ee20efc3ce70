import { listListeners, type PortListener } from '../../host/ports.ts';
import type { StartedCommand } from './commands.ts';

/** A file watcher takes less of a core than this, and a compiler more. */
const BUSY_SHARE = 0.08;

/** Watches servers for signs of work. */
export class ServerActivity {
  readonly #samples: { at: number; cpuMs: number }[] = [];

  constructor(readonly servers: StartedCommand[]) {}

  /** Takes a sample, and lists the machine's listeners. */
  async survey(): Promise<PortListener[]> {
    const members = (await Promise.all(this.servers.map(({ process }) => process.members()))).flat();
    this.#samples.push({ at: Date.now(), cpuMs: members.reduce((sum, member) => sum + member.cpuMs, 0) });
    return listListeners(members.map(({ pid }) => pid));
  }

  /** Whether they have hardly computed for so long, up to the last survey. */
  isIdle(ms: number): boolean {
    const last = this.#samples.at(-1);
    const first = last && this.#samples.findLast(({ at }) => at <= last.at - ms);
    return Boolean(first && Math.abs(last.cpuMs - first.cpuMs) < (last.at - first.at) * BUSY_SHARE);
  }

  /** Whether they have printed nothing either. */
  isQuiet(ms: number): boolean {
    return this.isIdle(ms) && this.servers.every(({ output }) => Date.now() - output.lastAt > ms);
  }
}
