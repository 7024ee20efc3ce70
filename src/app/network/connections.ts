import { listListeners, listPeers } from '../../host/ports.ts';
import { STORE_PORTS } from '../databases/kinds.ts';
import type { PortMap } from './port-map.ts';
import { FIRST_RANDOM_PORT } from './protocol.ts';

/** Collectors of traces and metrics, and debuggers: an app is whole without them. */
const OPTIONAL_PORTS = new Set([4317, 4318, 8097, 8126, 8969, 9229, 9411, 14_268]);
const localPort = (address: string) => Number(/^localhost:(\d+)$/.exec(address)?.[1]);

/** What the watched processes of one side have connected to, over all its starts. */
export class Connections {
  /** What was not started for the side. */
  readonly reached = new Set<string>();
  /** Where the app has looked for a part of itself in vain. */
  readonly unanswered = new Set<string>();
  wasKeptIn = false;
  /** While it starts, a server may try ports only to find a free one. */
  #whileStarting = new Set<string>();

  constructor(
    readonly ports: PortMap,
    readonly pids: () => Promise<number[]>,
  ) {}

  /** A build may fetch fonts and pages, which says nothing of the app's data. */
  async noteBuild(): Promise<void> {
    const { foreign, barred } = this.ports.rules;
    for (const address of await this.ports.called()) {
      const port = localPort(address);
      if (port ? foreign.includes(port) && !barred.includes(port) : !/:(?:80|443)$/.test(address))
        this.reached.add(address);
    }
  }

  async noteStart(): Promise<void> {
    this.#whileStarting = new Set(await this.ports.called());
  }

  /** The servers must still run. With `bySockets`, the connections that they hold open count too. */
  async note(bySockets = false): Promise<void> {
    const { ports } = this;
    for (const { port, isLocal } of bySockets ? await listPeers(await this.pids()) : [])
      if (!isLocal || ports.rules.foreign.includes(port))
        this.reached.add(`${isLocal ? 'localhost' : 'another host'}:${port}`);
    this.wasKeptIn ||= (await ports.refused()).length > 0;
    const called = (await ports.called()).filter((one) => !this.reached.has(one));
    const listeners = called.some(localPort) ? await listListeners(await this.pids()) : [];
    for (const address of called) {
      const port = localPort(address);
      const listener = listeners.find((one) => one.port === port);
      if (listener?.isOurs || (port && (await ports.realOf(port)))) this.unanswered.delete(address);
      else if (ports.rules.barred.includes(port)) this.unanswered.add(address);
      else if (!port || listener || ports.rules.foreign.includes(port)) this.reached.add(address);
      else if (STORE_PORTS.includes(port)) this.unanswered.add(address);
      else if (port < FIRST_RANDOM_PORT && !OPTIONAL_PORTS.has(port) && !this.#whileStarting.has(address)) {
        this.unanswered.add(address);
      }
    }
  }
}
