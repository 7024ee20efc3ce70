import path from 'node:path';
import type { NamedValue } from '../../core/secrets.ts';
import { readEnvFile } from '../../host/env-file.ts';
import { type EnvVariables, foldersUpTo } from '../start/environment.ts';
import { dotenvFilesIn, isDotenv, reallyInside, setInDotenv } from '../start/settings-files.ts';
import type { SideEnvironment } from '../start/side-environment.ts';
import { namesStore } from './outside-stores.ts';

/** Prisma needs these to be other databases than the app's. */
const SECOND_DATABASE = /SHADOW/;

async function dotenvFiles(environment: SideEnvironment, copied: string[]): Promise<string[]> {
  const { place, endpoints, made } = environment.parts;
  const folders = endpoints.flatMap((one) => foldersUpTo(place.root, environment.folderOf(one)));
  const near = await Promise.all(
    [...new Set(folders)].flatMap((one) => [one, path.join(one, 'prisma')]).map(dotenvFilesIn),
  );
  const given = [
    ...copied.filter(isDotenv).map((file) => path.join(place.root, file)),
    ...made.map(({ file }) => file),
  ];
  return [...new Set([...near.flat(), ...given])];
}

/**
 * Points the `.env` files of a checkout at this side's own stores: some apps let the file win over the environment.
 * Resolves to what they say then: all of them, and those that the user has `brought`.
 */
export async function pointSettings(environment: SideEnvironment, copied: string[]) {
  const { runbook, databases, made, endpoints, place, shell } = environment.parts;
  const standInFor = (name: string, value = '') => {
    const standIn = SECOND_DATABASE.test(name) ? undefined : databases.standInFor(value);
    if (standIn) environment.standIns[name] = standIn;
    return standIn;
  };
  for (const [name, value] of shell.withheld) standInFor(name, value);
  const [written, brought]: [NamedValue[], NamedValue[]] = [[], []];
  for (const file of await dotenvFiles(environment, copied)) {
    const owner = endpoints.findLast((one) => environment.folderOf(one) === path.dirname(file)) ?? environment.app;
    const given = environment.variables('serve', owner, false);
    const values = await readEnvFile(file);
    const isMade = made.some((one) => one.file === file);
    const pointed: EnvVariables = {};
    for (const [name, value] of Object.entries(values)) {
      const standIn = standInFor(name, value);
      if (standIn) pointed[name] = standIn;
    }
    for (const name of Object.keys({ ...runbook.env, ...owner.env })) {
      const isAboutData = namesStore([name, values[name]]) || /^(?:DB|DATABASE)_/.test(name);
      if (isAboutData && (isMade || name in values)) pointed[name] = given[name] ?? '';
    }
    // A service's folder can lie outside the checkout, and its file is then the user's own.
    const isPointed = Object.keys(pointed).length > 0 && (await reallyInside(place.root, file));
    if (isPointed) await setInDotenv(file, pointed);
    const settings = Object.entries({ ...values, ...(isPointed && pointed) });
    written.push(...settings);
    if (copied.includes(path.relative(place.root, file))) brought.push(...settings);
  }
  return { written, brought };
}
