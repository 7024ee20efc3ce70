import fs from 'node:fs/promises';
import path from 'node:path';
import { writeWhole } from '../host/files.ts';
import type { Redactor } from '../host/redactor.ts';
import { lockFile } from './lock.ts';
import { readIfSound } from './records.ts';

const MOST_KEPT = 2000;

/** A model's answers, by the hash of what it was asked. */
export class StoredAnswers {
  readonly #folder: string;
  readonly #redactor: Redactor;

  constructor(workDir: string, redactor: Redactor) {
    this.#folder = path.join(workDir, 'judgements');
    this.#redactor = redactor;
  }

  /** One that is missing or damaged is asked for again. */
  read(key: string): Promise<unknown> {
    return readIfSound(path.join(this.#folder, `${key}.json`));
  }

  async keep(key: string, answer: unknown): Promise<unknown> {
    await fs.mkdir(this.#folder, { recursive: true });
    await using _lock = await lockFile(this.#folder, 200, 100);
    const earlier = await this.read(key);
    if (earlier !== undefined) return earlier;
    await this.#prune();
    await writeWhole(path.join(this.#folder, `${key}.json`), JSON.stringify(this.#redactor.redactData(answer)));
    return answer;
  }

  async #prune(): Promise<void> {
    const files = (await fs.readdir(this.#folder)).map((name) => path.join(this.#folder, name));
    if (files.length < MOST_KEPT) return;
    const aged = await Promise.all(files.map(async (file) => ({ file, at: (await fs.stat(file)).mtimeMs })));
    const oldest = aged.sort((one, other) => one.at - other.at).slice(0, MOST_KEPT / 10);
    await Promise.all(oldest.map(({ file }) => fs.rm(file)));
  }
}
