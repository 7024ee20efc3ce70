import fs from 'node:fs/promises';
import path from 'node:path';
import type { z } from 'zod';
import { DefectError } from '../core/defect.ts';
import { type Login, type LoginStore, sessionStorageSchema, storageStateSchema } from '../core/login.ts';
import { readText, unlessMissing, writeWhole } from '../host/files.ts';

const OWNER_ONLY = 0o600;

async function readPart<Schema extends z.ZodType>(file: string, schema: Schema): Promise<z.infer<Schema> | undefined> {
  const text = await readText(file);
  if (text === undefined) return undefined;
  try {
    return schema.parse(JSON.parse(text));
  } catch {
    throw new DefectError(
      'invalid_state_file',
      `The saved login ${file} is corrupt: it is not the JSON of a stored session.`,
      'Run with --fresh-state to delete it, then run the flow that saves it.',
    );
  }
}

/** Saved logins. They are the one thing stored unredacted, so only their owner may read them. */
export class SavedLogins implements LoginStore {
  readonly #folder: string;

  constructor(workDir: string) {
    this.#folder = path.join(workDir, 'state');
  }

  #files(name: string): [storage: string, session: string] {
    return [path.join(this.#folder, `${name}.json`), path.join(this.#folder, `${name}.session.json`)];
  }

  async names(): Promise<string[]> {
    const files = (await unlessMissing(fs.readdir(this.#folder))) ?? [];
    return files.flatMap((file) => /^([\w-]+)\.json$/.exec(file)?.[1] ?? []).sort();
  }

  async read(name: string): Promise<Login | undefined> {
    const [storageFile, sessionFile] = this.#files(name);
    const storage = await readPart(storageFile, storageStateSchema);
    return storage && { storage, session: await readPart(sessionFile, sessionStorageSchema) };
  }

  async write(name: string, { storage, session }: Login): Promise<void> {
    const [storageFile, sessionFile] = this.#files(name);
    await writeWhole(storageFile, JSON.stringify(storage), OWNER_ONLY);
    if (session) await writeWhole(sessionFile, JSON.stringify(session), OWNER_ONLY);
    else await fs.rm(sessionFile, { force: true });
  }

  refresh(name: string, login: Login): Promise<void> {
    return this.write(name, login);
  }

  async remove(name: string): Promise<void> {
    await Promise.all(this.#files(name).map((file) => fs.rm(file, { force: true })));
  }
}
