import fs from 'node:fs/promises';
import path from 'node:path';
import { type QueueTicket, TICKET_FORMAT_VERSION } from '../core/order.ts';
import { exists, readText, unlessMissing, writeWhole } from '../host/files.ts';

/** `json`: a ticket. `cancel`: someone asked to end the run. `held`: its result waits to be collected. */
type QueueFileKind = 'json' | 'cancel' | 'held';

/** What processes tell each other of a project's requests, a small file each. */
export class QueueFolder {
  readonly #root: string;

  constructor(workDir: string) {
    this.#root = path.join(workDir, 'queue');
  }

  #file(id: string, kind: QueueFileKind): string {
    return path.join(this.#root, `${id}.${kind}`);
  }

  /** Oldest first. */
  async ids(kind: QueueFileKind): Promise<string[]> {
    const names = (await unlessMissing(fs.readdir(this.#root))) ?? [];
    return names.flatMap((name) => (name.endsWith(`.${kind}`) ? path.parse(name).name : [])).sort();
  }

  has(id: string, kind: QueueFileKind): Promise<boolean> {
    return exists(this.#file(id, kind));
  }

  mark(id: string, kind: Exclude<QueueFileKind, 'json'>): Promise<void> {
    return writeWhole(this.#file(id, kind), '');
  }

  /** Of several processes that remove one file, only one is told true. */
  async remove(id: string, kind: QueueFileKind): Promise<boolean> {
    return (await unlessMissing(fs.unlink(this.#file(id, kind)).then(() => true))) ?? false;
  }

  writeTicket(ticket: QueueTicket): Promise<void> {
    return writeWhole(this.#file(ticket.id, 'json'), JSON.stringify(ticket), 0o600);
  }

  /** Undefined if it is gone, or was written by a newer Looksee, which is left to run it. */
  async readTicket<Stored extends QueueTicket>(id: string): Promise<Stored | undefined> {
    const ticket: Stored | undefined = JSON.parse((await readText(this.#file(id, 'json'))) ?? 'null') ?? undefined;
    return ticket?.formatVersion === TICKET_FORMAT_VERSION ? ticket : undefined;
  }
}
