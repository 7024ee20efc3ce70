import { createHash } from 'node:crypto';
import fs from 'node:fs/promises';
import path from 'node:path';
import { DefectError } from '../../core/defect.ts';
import { escapeRegExp } from '../../core/text.ts';
import { readEnvFile } from '../../host/env-file.ts';
import { isInside, readText, unlessMissing, writeWhole } from '../../host/files.ts';
import { mailSettings } from '../mail/mail-settings.ts';
import type { EnvVariables } from './environment.ts';

const DOTENV = /^(?:\.env(?:\..+)?|.+\.env|\.dev\.vars|\.flaskenv)$/;
const EXAMPLE = /[.-](?:example|sample|template|dist|defaults|test|testing)(?:\.|$)/;
const MADE_UP = /SECRET|TOKEN|SALT|(?:^|_)KEY$|CLIENT_ID$/;
const PLACEHOLDER = /^$|^<.*>$|^(?:your|enter|insert|replace|put|generate)[\W_]/i;
/** A file may set these for the author's machine, and its own loader leaves ours alone. */
const NEVER_EXPORTED = /^(?:NODE_ENV|PORT|HOST|HOSTNAME|PATH|HOME)$/;

export const isDotenv = (file: string): boolean => DOTENV.test(path.basename(file));

/** The `.env` files in a folder that an app would load. */
export async function dotenvFilesIn(folder: string): Promise<string[]> {
  const entries = (await unlessMissing(fs.readdir(folder, { withFileTypes: true }))) ?? [];
  const loaded = entries.filter((entry) => entry.isFile() && isDotenv(entry.name) && !EXAMPLE.test(entry.name));
  return loaded.map(({ name }) => path.join(folder, name));
}

/** Sets variables in a `.env` file, in place of what it said of them. */
export async function setInDotenv(file: string, values: EnvVariables): Promise<void> {
  let text = (await readText(file)) ?? '';
  for (const [name, value] of Object.entries(values)) {
    const line = `${name}=${/^[\w@:/.+=-]*$/.test(value) ? value : value.includes("'") ? `"${value}"` : `'${value}'`}`;
    const written = new RegExp(`^[ \\t]*(export )?${escapeRegExp(name)}[ \\t]*=[ \\t]*(?:"[^"]*"|'[^']*')?.*$`, 'gm');
    text = written.test(text) ? text.replace(written, (_, exported = '') => exported + line) : `${text}\n${line}\n`;
  }
  await writeWhole(file, text);
}

/** It follows from the name alone, so that both sides have the same. */
export function madeUpValue(name: string): string {
  const hash = createHash('sha256').update(`made up for ${name}`);
  return name === 'APP_KEY' ? `base64:${hash.digest('base64')}` : hash.digest('hex');
}

/** Whether a file is, or would be made, below a folder, whatever links are on the way. */
export async function reallyInside(root: string, file: string): Promise<boolean> {
  const real = await unlessMissing(fs.realpath(file));
  return real ? isInside(root, real) : reallyInside(root, path.dirname(file));
}

export interface MadeSettingsFile {
  file: string;
  /** For the commands in its folder, since not every app loads the file itself. */
  exported: EnvVariables;
}

/** Makes each missing settings file from its example, in a checkout. Blank secrets get made-up values, and mail goes to `mailPort`. */
export async function makeSettingsFiles(
  root: string,
  folder: string,
  wanted: EnvVariables = {},
  mailPort?: number,
): Promise<MadeSettingsFile[]> {
  const made: MadeSettingsFile[] = [];
  for (const [name, exampleName] of Object.entries(wanted)) {
    const [file, example] = [path.resolve(folder, name), path.resolve(folder, exampleName)];
    if (!(await reallyInside(root, file)) || !(await reallyInside(root, example))) {
      const message = `"settingsFiles" names ${name} and ${exampleName}, which are not both in the repository.`;
      throw new DefectError('config_validation_failed', message, "Give paths from the project's folder.");
    }
    const content = await unlessMissing(fs.readFile(example));
    // The other side may be from before the example was added.
    if (!content || (await unlessMissing(fs.lstat(file)))) continue;
    await writeWhole(file, content);
    if (!isDotenv(file)) continue;
    const blank = Object.entries(await readEnvFile(file)).filter(
      ([key, one]) => MADE_UP.test(key) && PLACEHOLDER.test(one),
    );
    await setInDotenv(file, Object.fromEntries(blank.map(([key]) => [key, madeUpValue(key)])));
    if (mailPort) await setInDotenv(file, mailSettings(await readEnvFile(file), mailPort));
    const plain = Object.entries(await readEnvFile(file)).filter(
      ([key, one]) => /^[^$]+$/.test(one) && !NEVER_EXPORTED.test(key),
    );
    made.push({ file, exported: Object.fromEntries(plain) });
  }
  return made;
}
