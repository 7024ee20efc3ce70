import fs from 'node:fs/promises';
import path from 'node:path';
import lockfile from 'proper-lockfile';
import { readText, writeWhole } from '../host/files.ts';
import type { Redactor } from '../host/redactor.ts';

const MOST_KEPT = 2000;

/** A model's answers, by the hash of what it was asked. */
export class StoredAnswers {
  readonly #folder: string;
  readonly #redactor: Redactor;

  constructor(workDir: string, redactor: Redactor) {
    this.#folder = path.join(workDir, 'judgements');
    this.#redactor = redactor;
  }

  async read(key: string): Promise<unknown> {
    try {
      return JSON.parse((await readText(path.join(this.#folder, `${key}.json`))) ?? '');
    } catch {
      // One that is missing or damaged is asked for again.
      return undefined;
    }
  }

  async keep(key: string, answer: unknown): Promise<unknown> {
    await fs.mkdir(this.#folder, { recursive: true });
    const release = await lockfile.lock(this.#folder, { retries: { retries: 200, factor: 1, minTimeout: 100 } });
    try {
      const earlier = await this.read(key);
      if (earlier !== undefined) return earlier;
      await this.#prune();
      await writeWhole(path.join(this.#folder, `${key}.json`), JSON.stringify(this.#redactor.redactData(answer)));
      return answer;
    } finally {
      await release();
    }
  }

  async #prune(): Promise<void> {
    const files = (await fs.readdir(this.#folder)).map((name) => path.join(this.#folder, name));
    if (files.length < MOST_KEPT) return;
    const aged = await Promise.all(files.map(async (file) => ({ file, at: (await fs.stat(file)).mtimeMs })));
    const oldest = aged.sort((one, other) => one.at - other.at).slice(0, MOST_KEPT / 10);
    await Promise.all(oldest.map(({ file }) => fs.rm(file)));
  }
}
