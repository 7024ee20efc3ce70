import path from 'node:path';
import type { Setting } from '../../core/secrets.ts';
import { readEnvFile } from '../../host/env-file.ts';
import { readText } from '../../host/files.ts';
import { foldersUpTo, type Variables } from '../start/environment.ts';
import { dotenvFilesIn, isDotenv, setInDotenv } from '../start/settings-files.ts';
import type { SideEnvironment } from '../start/side-environment.ts';
import { namesStore, outsideStores } from './outside-stores.ts';

/** A copied file of these kinds is data or a certificate, and names no store. */
const NO_SETTINGS =
  /\.(?:db|sqlite3?|db-(?:wal|shm)|csv|txt|md|pem|crt|png|jpe?g|gif|webp|svg|ico|pdf|mp[34]|webm|woff2?|ttf|css|html)$/;

const MOST_READ = 50;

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
 * Resolves to what they say then.
 */
async function pointFiles(environment: SideEnvironment, copied: string[]): Promise<Setting[]> {
  const { runbook, databases, made, endpoints } = environment.parts;
  const settings: Setting[] = [];
  for (const file of await dotenvFiles(environment, copied)) {
    const owner = endpoints.findLast((one) => environment.folderOf(one) === path.dirname(file)) ?? environment.app;
    const given = environment.variables('serve', owner, false);
    const written = await readEnvFile(file);
    const isMade = made.some((one) => one.file === file);
    const pointed: Variables = {};
    for (const [name, value] of Object.entries(written)) {
      const standIn = databases.standInFor(value);
      if (standIn) pointed[name] = environment.standIns[name] = standIn;
    }
    for (const name of Object.keys({ ...runbook.env, ...owner.env })) {
      const isAboutData = namesStore([name, written[name]]) || /^(?:DB|DATABASE)_/.test(name);
      if (isAboutData && (isMade || name in written)) pointed[name] = given[name] ?? '';
    }
    if (Object.keys(pointed).length > 0) await setInDotenv(file, pointed);
    settings.push(...Object.entries({ ...written, ...pointed }));
  }
  return settings;
}

/** Gives a checkout this side's stores wherever it can, and lists the settings that still lead elsewhere. */
export async function pointSettings(environment: SideEnvironment, copied: string[], ownFolders: string[]) {
  const { endpoints, ports } = environment.parts;
  const written = await pointFiles(environment, copied);
  const { given: ownPorts, foreign: foreignPorts } = ports.rules;
  const stores = endpoints.flatMap((endpoint) => {
    const bounds = { cwd: environment.folderOf(endpoint), ownFolders, ownPorts, foreignPorts };
    const given = Object.entries(environment.variables('serve', endpoint, false));
    return [...outsideStores(written, bounds), ...outsideStores(given, bounds)];
  });
  const unread = copied.filter((file) => !isDotenv(file) && !NO_SETTINGS.test(file));
  const brought = copied.filter((file) => !NO_SETTINGS.test(file)).slice(0, MOST_READ);
  const texts = await Promise.all(brought.map((file) => readText(path.join(environment.parts.place.root, file))));
  return { stores: [...new Set(stores)], unread, copiedText: texts.join('\n') };
}
