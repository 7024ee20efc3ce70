import path from 'node:path';
import { LIMITS } from '../../core/limits.ts';
import { type NamedValue, settingsIn } from '../../core/secrets.ts';
import { readText } from '../../host/files.ts';
import type { PlannedSide } from '../start/plan-side.ts';
import { isDotenv } from '../start/settings-files.ts';
import { namesStore, outsideStores } from './outside-stores.ts';
import { pointSettings } from './point-settings.ts';
import { addressesInSource, fileWithLocalDatabase } from './source-search.ts';
import { hasNoWayOut } from './unwatched-servers.ts';

const SETTINGS_FILE = /\.(?:json[c5]?|ya?ml|toml|ini|cfg|conf|properties|xml|php|py|rb|[cm]?[jt]s)$|(?:^|\/)[^.]+$|rc$/;

export interface DataSurvey {
  /** What leads to a store that was not made for the side, as a person would name it. */
  outside: string[];
  /** Whether code that does not follow the port map looks for its database at the usual port. */
  needsUsualPorts: boolean;
  /** Whether the servers that do not follow the port map are known to stay within the side all the same. */
  staysInside?: boolean;
}

/** What the copied files say that are no `.env`. There a plain `host` or `path` may well be a database's. */
async function copiedSettings({ root, copied }: PlannedSide['place']): Promise<NamedValue[]> {
  const settings: NamedValue[] = [];
  for (const file of copied.filter((name) => SETTINGS_FILE.test(name) && !isDotenv(name))) {
    const text = ((await readText(path.join(root, file))) ?? '').slice(0, LIMITS.configBytes.value);
    const defined = text.replace(/define\(\s*(['"]\w+['"])\s*,/g, '$1=');
    for (const [name, value] of settingsIn(defined)) settings.push([`${file}: DB_${name.toUpperCase()}`, value]);
    for (const address of text.match(/\b[a-z][a-z\d+]*:\/\/[^\s'"]+/g) ?? []) settings.push([file, address]);
  }
  return settings;
}

/** The ports of this machine that the user's settings call, but for those at which they have the app itself listen. */
function calledPorts(settings: NamedValue[]): number[] {
  const isOfStore = (name: string) => namesStore([name.replace(/PORT$/, 'HOST'), 'localhost']);
  const numbered = settings.filter(([name]) => name.endsWith('PORT'));
  const own = numbered.flatMap(([name, value]) => (isOfStore(name) ? [] : Number(value)));
  const inAddresses = settings.flatMap(
    ([, value = '']) => /(?:localhost|127\.0\.0\.1|\]):(\d+)/.exec(value)?.[1] ?? [],
  );
  return [...inAddresses, ...numbered.map(([, value]) => value)].map(Number).filter((port) => !own.includes(port));
}

/**
 * Gives a checkout this side's stores wherever it can, and resolves to what still leads elsewhere. It also sets which
 * servers of this machine are out of bounds.
 */
export async function surveyData(side: PlannedSide): Promise<DataSurvey> {
  const { environment, place, dataFolders, commands } = side;
  const { runbook, databases, ports, shell, endpoints } = environment.parts;
  const { written, brought } = await pointSettings(environment, place.copied);
  const copied = await copiedSettings(place);
  const inSource = await addressesInSource(commands.context, place.root);
  const fixedIn = databases.usualAddresses.length > 0 && (await fileWithLocalDatabase(commands.context, place.root));
  if (fixedIn) inSource.push(...databases.usualAddresses.map((address): NamedValue => [fixedIn, address]));
  const ownFolders = [place.root, ...dataFolders, ...databases.ownFolders];
  const { given: ownPorts, foreign: foreignPorts } = ports.rules;
  const stores = endpoints.flatMap((endpoint) => {
    const bounds = { cwd: environment.folderOf(endpoint), ownFolders, ownPorts, foreignPorts };
    const given = Object.entries(environment.variables('serve', endpoint, false));
    return [written, given, copied, inSource].flatMap((settings) => outsideStores(settings, bounds));
  });
  const ownWords = [...brought, ...copied, ...Object.entries({ ...shell.servers, ...runbook.env })];
  if (runbook.confined) await ports.barOthers(calledPorts(ownWords));
  const outside = [
    ...new Set(stores.map((store) => store.replace(/: DB_\S+/, ''))),
    ...(place.outsideLinks?.kept ?? []),
  ];
  const served = environment.variables('serve', environment.app, false);
  const asked = Object.keys(runbook.env ?? {}).map((name): NamedValue => [name, served[name]]);
  const staysInside = outside.length === 0 && (await hasNoWayOut(side, [...brought, ...copied, ...asked]));
  return { outside, needsUsualPorts: Boolean(fixedIn), staysInside };
}
