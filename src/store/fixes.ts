import path from 'node:path';
import { FIX_FORMAT_VERSION, type FixRecord } from '../core/fix.ts';
import { writeWhole } from '../host/files.ts';
import { readVersioned } from './records.ts';

/** The fixes of one project: a folder each, with `fix.json` beside the screens. */
export class FixStore {
  readonly #root: string;

  constructor(workDir: string) {
    this.#root = path.join(workDir, 'fixes');
  }

  folder(id: string): string {
    return path.join(this.#root, id);
  }

  read(id: string): Promise<FixRecord | undefined> {
    return readVersioned<FixRecord>(path.join(this.folder(id), 'fix.json'), FIX_FORMAT_VERSION);
  }

  write(record: FixRecord): Promise<void> {
    return writeWhole(path.join(this.folder(record.id), 'fix.json'), JSON.stringify(record));
  }
}
