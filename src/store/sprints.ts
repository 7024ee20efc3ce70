import fs from 'node:fs/promises';
import path from 'node:path';
import { SPRINT_FORMAT_VERSION, type Sprint } from '../core/sprint.ts';
import { swallow } from '../host/debug-log.ts';
import { unlessMissing, writeWhole } from '../host/files.ts';
import { isAlive } from '../host/processes.ts';
import { readVersioned } from './records.ts';

/** The sprints of one project: a folder each, with `sprint.json` beside the screens. */
export class SprintStore {
  readonly root: string;

  constructor(workDir: string) {
    this.root = path.join(workDir, 'sprints');
  }

  folder(id: string): string {
    return path.join(this.root, id);
  }

  write(sprint: Sprint): Promise<void> {
    return writeWhole(path.join(this.folder(sprint.id), 'sprint.json'), JSON.stringify(sprint));
  }

  /** Undefined if there is no such sprint. One whose process died reads as interrupted. */
  async read(id: string): Promise<Sprint | undefined> {
    if (!/^[\p{L}\p{N}_-]+$/u.test(id)) return undefined;
    const sprint = await readVersioned<Sprint>(path.join(this.folder(id), 'sprint.json'), SPRINT_FORMAT_VERSION);
    return sprint?.status === 'running' && !isAlive(sprint.pid) ? { ...sprint, status: 'interrupted' } : sprint;
  }

  /** Those that can be read, newest first. */
  async list(): Promise<Sprint[]> {
    const ids = (await unlessMissing(fs.readdir(this.root))) ?? [];
    const sprints = await Promise.all(ids.map((id) => this.read(id).catch(swallow)));
    return sprints.flatMap((one) => one ?? []).sort((one, other) => other.createdAt.localeCompare(one.createdAt));
  }
}
