import { createHash } from 'node:crypto';
import path from 'node:path';
import { z } from 'zod';
import { readText, writeWhole } from '../host/files.ts';

const FORMAT_VERSION = 1;

const rulingSchema = z.object({
  /** Whether the agent is to go on working. */
  holds: z.boolean(),
  passed: z.boolean(),
  /** What is wrong; empty for a pass. */
  account: z.string(),
  /** What a person must hear, whatever the verdict. */
  notice: z.string().optional(),
  /** What a person types to see more. */
  command: z.string(),
});

const sessionSchema = z.object({
  attempts: z.number(),
  /** The commit from which the session's unchecked work starts. */
  since: z.string().optional(),
  /** A hash of the settings, such as a copied `.env`, with which the session was last let finish. */
  settings: z.string().optional(),
  /** The key of the red tree with which the agent was let go. */
  released: z.string().optional(),
  /** Whether the project had a configuration when the agent was last held. */
  wasConfigured: z.boolean().optional(),
});

export type HookDecision = z.infer<typeof rulingSchema>;
export type HookSession = z.infer<typeof sessionSchema>;

/** What the stop hook remembers. A record that is damaged, or of another format, reads as none. */
export class HookRecords {
  readonly #folder: string;

  constructor(workDir: string) {
    this.#folder = path.join(workDir, 'hook');
  }

  async #read<Shape extends z.ZodType>(name: string, schema: Shape): Promise<z.infer<Shape> | undefined> {
    try {
      const record = JSON.parse((await readText(path.join(this.#folder, name))) ?? '');
      return record.formatVersion === FORMAT_VERSION ? schema.parse(record) : undefined;
    } catch {
      return undefined;
    }
  }

  #write(name: string, record: object): Promise<void> {
    return writeWhole(path.join(this.#folder, name), JSON.stringify({ formatVersion: FORMAT_VERSION, ...record }));
  }

  /** An id comes from outside, so it is never part of a path. */
  #sessionName(id: string): string {
    return `session-${createHash('sha256').update(id).digest('hex').slice(0, 24)}.json`;
  }

  ruling(key: string): Promise<HookDecision | undefined> {
    return this.#read('verdict.json', rulingSchema.extend({ key: z.literal(key) }));
  }

  keepRuling(key: string, ruling: HookDecision): Promise<void> {
    return this.#write('verdict.json', { ...ruling, key });
  }

  session(id: string): Promise<HookSession | undefined> {
    return this.#read(this.#sessionName(id), sessionSchema);
  }

  keepSession(id: string, session: HookSession): Promise<void> {
    return this.#write(this.#sessionName(id), session);
  }
}
