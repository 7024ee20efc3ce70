import path from 'node:path';
import { z } from 'zod';
import { verifyRequestSchema } from '../core/request.ts';
import { writeWhole } from '../host/files.ts';
import { hashContent } from '../host/hash.ts';
import { readIfSound } from './records.ts';

const FORMAT_VERSION = 1;

const newsSchema = z.object({
  /** Each change, and what was not seen. Its ids outlast edits that only move its lines. */
  items: z.array(z.object({ ids: z.array(z.string()), line: z.string(), isUnseen: z.boolean() })),
  /** Where the screens are. */
  more: z.string(),
  forPerson: z.string(),
});

const decisionSchema = z.object({
  /** Whether the agent is to go on working. It is stored as `holds`. */
  blocks: z.boolean(),
  passed: z.boolean(),
  /** What is wrong; empty for a pass. */
  account: z.string(),
  /** What a person must hear, whatever the verdict. */
  notice: z.string().optional(),
  /** What does not block, and the agent is to hear once. */
  news: newsSchema.optional(),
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
  /** The news that the agent has heard, and the key of the tree for which it last did. */
  heard: z.object({ ids: z.array(z.string()), key: z.string() }).optional(),
  /** The steps and addresses with which the change last failed. */
  failedOn: verifyRequestSchema.pick({ steps: true, visit: true }).optional(),
  /** Whether the project had a configuration when the agent was last blocked. */
  wasConfigured: z.boolean().optional(),
});

export type HookNews = z.infer<typeof newsSchema>;
export type HookDecision = z.infer<typeof decisionSchema>;
export type HookSession = z.infer<typeof sessionSchema>;

/** What the stop hook remembers. A record that is damaged, or of another format, reads as none. */
export class HookRecords {
  readonly #folder: string;

  constructor(workDir: string) {
    this.#folder = path.join(workDir, 'hook');
  }

  async #read(name: string): Promise<Record<string, unknown> | undefined> {
    const stored = await readIfSound(path.join(this.#folder, name));
    return z.looseObject({ formatVersion: z.literal(FORMAT_VERSION) }).safeParse(stored).data;
  }

  #write(name: string, record: object): Promise<void> {
    return writeWhole(path.join(this.#folder, name), JSON.stringify({ formatVersion: FORMAT_VERSION, ...record }));
  }

  /** An id comes from outside, so it is never part of a path. */
  #sessionName(id: string): string {
    return `session-${hashContent(id).slice(0, 24)}.json`;
  }

  async decision(key: string): Promise<HookDecision | undefined> {
    const stored = await this.#read('verdict.json');
    return stored?.key === key ? decisionSchema.safeParse({ ...stored, blocks: stored.holds }).data : undefined;
  }

  keepDecision(key: string, { blocks, ...rest }: HookDecision): Promise<void> {
    return this.#write('verdict.json', { holds: blocks, ...rest, key });
  }

  async session(id: string): Promise<HookSession | undefined> {
    return sessionSchema.safeParse(await this.#read(this.#sessionName(id))).data;
  }

  keepSession(id: string, session: HookSession): Promise<void> {
    return this.#write(this.#sessionName(id), session);
  }
}
