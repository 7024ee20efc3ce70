import fs from 'node:fs/promises';
import path from 'node:path';
import type { Environment } from '../../core/context.ts';
import { LIMITS } from '../../core/limits.ts';
import { exists, readText, unlessMissing, writeWhole } from '../../host/files.ts';
import type { ShownProject } from '../../store/known-projects.ts';
import { QueueFolder } from '../../store/queue-folder.ts';
import { isRunId, keptRuns, RunStore } from '../../store/runs.ts';
import type { Submission, TeamTicket } from './protocol.ts';

const PROJECT_FORMAT_VERSION = 1;
const KEPT_CHANGES = 100;

/** The server's folder: each project's runs, the tickets of what is in flight, and the changes that were sent. */
export class ServerStore {
  readonly tickets: QueueFolder;
  readonly #root: string;
  readonly #keptRuns: number;

  constructor(root: string, env: Environment) {
    this.#root = root;
    this.tickets = new QueueFolder(root);
    this.#keptRuns = keptRuns(env, LIMITS.keptServerRuns.value);
  }

  #project(id: string): Omit<ShownProject, 'name'> {
    const root = path.join(this.#root, 'projects', id);
    return { id, root, workDir: path.join(root, '.looksee') };
  }

  async projects(): Promise<ShownProject[]> {
    const ids = (await unlessMissing(fs.readdir(path.join(this.#root, 'projects')))) ?? [];
    const named = ids.map(async (id) => {
      const text = await readText(path.join(this.#project(id).root, 'project.json'));
      return text ? [{ ...this.#project(id), name: JSON.parse(text).name as string }] : [];
    });
    return (await Promise.all(named)).flat().sort((one, other) => one.name.localeCompare(other.name));
  }

  addProject({ key, name }: Submission['project']): Promise<void> {
    const record = JSON.stringify({ formatVersion: PROJECT_FORMAT_VERSION, name });
    return writeWhole(path.join(this.#project(key).root, 'project.json'), record);
  }

  store(projectKey: string): RunStore {
    return new RunStore(this.#project(projectKey).workDir, this.#keptRuns);
  }

  /** The key of the project that has this run. */
  async projectWith(id: string): Promise<string | undefined> {
    for (const project of isRunId(id) ? await this.projects() : []) {
      if (await exists(this.store(project.id).folder(id))) return project.id;
    }
    return undefined;
  }

  #change(id: string, ending: 'bundle' | 'json'): string {
    return path.join(this.#root, 'changes', `${id}.${ending}`);
  }

  /** The variables are secret, and stay only in the ticket, which goes when the request ends. */
  async keepChange(ticket: TeamTicket, bundle?: Uint8Array): Promise<void> {
    if (bundle) await writeWhole(this.#change(ticket.id, 'bundle'), Buffer.from(bundle), 0o600);
    await writeWhole(this.#change(ticket.id, 'json'), JSON.stringify({ ...ticket, variables: {} }), 0o600);
  }

  bundle(id: string): Promise<Uint8Array<ArrayBuffer> | undefined> {
    return unlessMissing(fs.readFile(this.#change(id, 'bundle')));
  }

  /** What was sent for an earlier request, less its variables, if it is still kept. */
  async earlier(id: string): Promise<TeamTicket | undefined> {
    const text = isRunId(id) && (await readText(this.#change(id, 'json')));
    return text ? JSON.parse(text) : undefined;
  }

  async pruneChanges(isInFlight: (id: string) => boolean): Promise<void> {
    const names = (await unlessMissing(fs.readdir(path.join(this.#root, 'changes')))) ?? [];
    const ended = names
      .flatMap((name) => (name.endsWith('.json') ? path.parse(name).name : []))
      .filter((id) => !isInFlight(id));
    for (const id of ended.sort().slice(0, -KEPT_CHANGES)) {
      for (const ending of ['bundle', 'json'] as const) await fs.rm(this.#change(id, ending), { force: true });
    }
  }
}
