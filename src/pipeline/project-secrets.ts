import fs from 'node:fs/promises';
import path from 'node:path';
import { listIncludedFiles } from '../app/included-files.ts';
import { openRepository } from '../app/repository.ts';
import type { Project } from '../config/project.ts';
import { checkConfig } from '../config/read-config.ts';
import { projectEnvironment } from '../config/variables.ts';
import type { Config } from '../core/config.ts';
import type { Context } from '../core/context.ts';
import { fromDefect, toDefect } from '../core/defect.ts';
import type { Runbook } from '../core/runbook.ts';
import { type NamedValue, secretsAmong, settingsIn } from '../core/secrets.ts';
import { readEnvFile } from '../host/env-file.ts';
import { readText } from '../host/files.ts';
import { Redactor } from '../host/redactor.ts';

const ENV_FILE = /^\.env(?:rc|\..+)?$|\.env$|^\.dev\.vars$/;
const EXAMPLE = /\.(?:example|sample|template|dist|defaults)$/;
/** A larger file is data, and no settings. */
const LARGEST_SETTINGS_FILE = 100_000;
/** A file with more is data too, such as a table of ids, and so many would make every redaction slow. */
const MOST_IN_A_FILE = 200;

/** Every text of a run-book under its key, so that a command's own `NAME=value` counts as well as `env`. */
function settingsOfRunbook(part: unknown, name = ''): NamedValue[] {
  if (typeof part === 'string') return [[name, part]];
  return Object.entries(part ?? {}).flatMap(([key, value]) => settingsOfRunbook(value, key));
}

async function secretsOfFile(file: string): Promise<string[]> {
  const stats = await fs.stat(file);
  if (!stats.isFile() || stats.size > LARGEST_SETTINGS_FILE) return [];
  const name = path.basename(file);
  if (ENV_FILE.test(name)) return secretsAmong(Object.entries(await readEnvFile(file)), { isPrivate: true });
  const text = ((await readText(file)) ?? '').trim();
  if (text.includes('\0')) return [];
  // Such as `master.key` and `secrets/db_password`.
  if (/^[^\s:=]+=*$/.test(text)) return secretsAmong([[name, text]], { isPrivate: true });
  if (/^-----BEGIN [A-Z ]*PRIVATE KEY/.test(text)) return secretsAmong([['PRIVATE_KEY', text]]);
  return secretsAmong(settingsIn(text)).slice(0, MOST_IN_A_FILE);
}

/** The `.env` files that the app reads when it is served from the user's own folder, and Looksee's. */
async function envFiles({ root, workDir }: Project, runbooks: Runbook[]): Promise<string[]> {
  const parts = runbooks.flatMap((runbook) => [runbook, ...(runbook.services ?? [])]);
  const folders = new Set([workDir, root, ...parts.map(({ cwd = '' }) => path.resolve(root, cwd))]);
  const listed = [...folders].map(async (folder) => {
    const names = await fs.readdir(folder).catch(() => []);
    return names.filter((name) => ENV_FILE.test(name) && !EXAMPLE.test(name)).map((name) => path.join(folder, name));
  });
  return (await Promise.all(listed)).flat();
}

async function copiedFiles(context: Context): Promise<string[]> {
  const repository = await openRepository(context);
  return (await listIncludedFiles(context, repository)).map((file) => path.join(repository.root, file));
}

/** What the app can be given: the environment, `.env` files, copied files and run-books. */
export async function projectSecrets(
  context: Context,
  project: Project,
  configs?: (Config | undefined)[],
): Promise<string[]> {
  const given = configs ?? [(await checkConfig(project))?.config];
  const runbooks = given.flatMap((config) => config?.runbook ?? []);
  const accounts = given.map((config) => config?.signIn);
  // Outside a repository nothing is copied, and a file that cannot be read reaches no app.
  const files = await Promise.all([
    envFiles(project, runbooks),
    copiedFiles({ ...context, cwd: project.root }).catch(() => []),
  ]);
  const env = await projectEnvironment(project, context.env);
  const secrets = secretsAmong([...Object.entries(env), ...settingsOfRunbook([runbooks, accounts])]);
  for (const file of new Set(files.flat())) secrets.push(...(await secretsOfFile(file).catch(() => [])));
  return secrets;
}

export async function projectRedactor(...sources: Parameters<typeof projectSecrets>): Promise<Redactor> {
  return new Redactor(await projectSecrets(...sources));
}

/** For work that starts the app outside a run: what it says, returns and throws is redacted. */
export async function redacting<Given extends Context, Result>(
  redactor: Redactor,
  context: Given,
  work: (context: Given) => Promise<Result>,
): Promise<Result> {
  try {
    return redactor.redactData(await work({ ...context, emit: (event) => context.emit(redactor.redactData(event)) }));
  } catch (error) {
    const defect = redactor.redactData(toDefect(error));
    throw Object.assign(fromDefect(defect), { defect });
  }
}
