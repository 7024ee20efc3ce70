import path from 'node:path';
import { z } from 'zod';
import { stepSchema } from '../core/steps.ts';
import { swallow } from '../host/debug-log.ts';
import { readText, writeWhole } from '../host/files.ts';

const MOST_KEPT = 200;
const MOST_RECALLED = 6;

const knownPathSchema = z.object({
  label: z.string(),
  steps: z.array(stepSchema),
  useState: z.string().optional(),
  user: z.string().optional(),
  /** The code that it ran, each as `file` or `file function`. */
  entered: z.array(z.string()),
});
const fileSchema = z.object({ formatVersion: z.literal(1), paths: z.array(knownPathSchema) });

export type KnownPath = z.infer<typeof knownPathSchema>;

/** The paths by which `verify` has reached code before, newest first. They only save time, so a damaged file is none. */
export class KnownPaths {
  readonly #file: string;

  constructor(workDir: string) {
    this.#file = path.join(workDir, 'paths.json');
  }

  async #read(): Promise<KnownPath[]> {
    const parsed = readText(this.#file).then((text) => (text ? fileSchema.parse(JSON.parse(text)).paths : []));
    return (await parsed.catch(swallow)) ?? [];
  }

  async leadingTo(units: string[]): Promise<KnownPath[]> {
    const known = await this.#read();
    return known.filter(({ entered }) => entered.some((one) => units.includes(one))).slice(0, MOST_RECALLED);
  }

  async add(fresh: KnownPath[]): Promise<void> {
    const old = await this.#read();
    const merged = fresh.map((one) => {
      const { entered = [] } = old.find(({ label }) => label === one.label) ?? {};
      return { ...one, entered: [...new Set([...one.entered, ...entered])] };
    });
    const paths = [...merged, ...old.filter(({ label }) => !fresh.some((one) => one.label === label))];
    await writeWhole(this.#file, JSON.stringify({ formatVersion: 1, paths: paths.slice(0, MOST_KEPT) }));
  }
}
