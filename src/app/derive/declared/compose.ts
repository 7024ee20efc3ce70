import path from 'node:path';
import { z } from 'zod';
import type { Database } from '../../../core/runbook.ts';
import type { EnvVariables } from '../../start/environment.ts';
import type { AppFolder } from '../app-folder.ts';
import { kindNamed } from '../data/kinds.ts';
import { fromYaml } from '../folder.ts';

export interface ComposeFile {
  file?: string;
  databases: Database[];
  /** The variables of the containers that are built from the project. */
  variables: EnvVariables;
  /** The services that are neither the project's nor a database. */
  others: string[];
}

const FILES = ['.dev', ''].flatMap((use) =>
  ['compose', 'docker-compose'].flatMap((stem) => [`${stem}${use}.yaml`, `${stem}${use}.yml`]),
);

const pairs = z.array(z.string()).transform((list) => Object.fromEntries(list.map((pair) => pair.split(/=(.*)/s))));
const mount = z.object({ source: z.string(), target: z.string() }).transform((each) => `${each.source}:${each.target}`);
const serviceSchema = z.object({
  image: z.string().optional(),
  build: z.unknown().optional(),
  environment: z.union([pairs, z.record(z.string(), z.unknown())]).catch({}),
  volumes: z.array(z.union([z.string(), mount]).catch('')).catch([]),
});
const composeSchema = z.object({ services: z.record(z.string(), serviceSchema) });

/** A value with its defaults filled in; empty if it depends on a variable that has none. */
function plain(value: unknown): string {
  const text = String(value ?? '').replace(/\$\{\w+:?-([^}]*)\}/g, '$1');
  return text.includes('$') ? '' : text;
}

async function initialFiles(app: AppFolder, volumes: string[]): Promise<string[]> {
  const sources = volumes.flatMap((volume) => /^(\.[^:]*):\/docker-entrypoint-initdb\.d/.exec(volume)?.[1] ?? []);
  const patterns = sources.map((source) => path.posix.join(source, source.endsWith('.sql') ? '' : '*.sql'));
  return patterns.length > 0 ? (await app.files(...patterns)).map((name) => app.fromProject(name)) : [];
}

/** What a folder's compose file says. Looksee starts none of its containers, but databases of the same kinds. */
export async function readCompose(app: AppFolder): Promise<ComposeFile> {
  const file = await app.first(...FILES);
  const services = composeSchema.safeParse(fromYaml(await app.text(file ?? ''))).data?.services ?? {};
  const read: ComposeFile = { file: file && app.fromProject(file), databases: [], variables: {}, others: [] };
  for (const [name, { image = '', build, environment, volumes }] of Object.entries(services)) {
    const variables: EnvVariables = Object.fromEntries(
      Object.entries(environment).map(([key, value]) => [key, plain(value)]),
    );
    const kind = kindNamed(/([\w-]+)(?:[:@][^/]*)?$/.exec(image)?.[1]);
    const setting = (ending: RegExp) =>
      Object.entries(variables).find(([key, value]) => ending.test(key) && /^\w[\w-]*$/.test(value))?.[1];
    if (kind) {
      const [database, user] = [setting(/_(?:DB|DATABASE)$/), setting(/^POSTGRES_USER$/)];
      read.databases.push({ kind, database, user, load: await initialFiles(app, volumes) });
    } else if (build || /^(?:node|python|php|ruby|golang)\b/.test(image)) Object.assign(read.variables, variables);
    else read.others.push(name);
  }
  return read;
}
