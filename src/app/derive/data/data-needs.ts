import path from 'node:path';
import { unlessEmpty } from '../../../core/collections.ts';
import type { Database } from '../../../core/runbook.ts';
import type { EnvVariables } from '../../start/environment.ts';
import type { AppFolder, NamedText } from '../app-folder.ts';
import { type ComposeFile, readCompose } from '../declared/compose.ts';
import { settingsExamples, settingsOf } from '../settings-files.ts';
import { word } from '../shell.ts';
import { type DatabaseKind, type DataSetup, type FolderCommand, type Stack, stepsIn } from '../stack.ts';
import { variablesRead } from '../variables-read.ts';
import { librariesOf } from '../workspace.ts';
import { namesFixedIn, remoteDatabaseIn } from './fixed-address.ts';
import { isSql, kindAt, kindsUsed } from './kinds.ts';
import { databaseChosenBy, isRunByApp, sqlFilesOf, sqliteSetup } from './sql-files.ts';
import { ownVariable, redirected } from './variables.ts';

/** The folder of one process, and what its stack knows of its data. */
export interface ProcessFolder {
  app: AppFolder;
  language: Stack['language'];
  /** Only pages: whatever its packages are, it reaches no database. */
  isStatic: boolean;
  dataSetup?: DataSetup;
}

/** What an app's processes need around them. */
export interface DataNeeds {
  settingsFiles: EnvVariables;
  databases: Database[];
  env: EnvVariables;
  /** Whether the stacks' own commands may migrate and seed. They may not where the database is not Looksee's. */
  ownsData: boolean;
  /** Gives the database the data that came with the project, before the migrations. */
  restore: FolderCommand[];
  /** Makes tables where no stack does. */
  setup: FolderCommand[];
  /** Every variable that the app reads or sets. */
  names: string[];
  remarks: string[];
}

interface DataEvidence {
  /** The folders whose code may reach a database. */
  apps: AppFolder[];
  /** Those, the project's folder, and the folders of the other processes. */
  places: AppFolder[];
  dataSetups: DataSetup[];
  sources: NamedText[];
  /** The variables that the code reads. */
  read: string[];
  settings: EnvVariables;
  composeFiles: ComposeFile[];
  /** The variables that the compose files give the app. */
  composed: EnvVariables;
}

/** Secrets that an app only signs with. One that is shared with another service would switch that service on. */
const OWN_SECRET =
  /^(?:(?:DJANGO|FLASK|APP)_)?SECRET(?:_KEY)?$|^(?:JWT|SESSION|SESS|COOKIE|TOKEN|AUTH|NEXTAUTH|BETTER_AUTH|PAYLOAD|CSRF|ACCESS|REFRESH)(?:_(?:ACCESS|REFRESH|TOKEN))*_SECRET(?:_KEY)?$/;
const MADE_UP_SECRET = 'made-up-by-looksee-and-the-same-on-both-sides';
const ONLY_IN_A_CONTAINER =
  /^(?:PORT|HOST|NODE_ENV|RAILS_ENV|APP_ENV|FLASK_ENV|DJANGO_SETTINGS_MODULE)$|_(?:HOST|PORT|URL|URI|PATH|DIR|FILE)$/;

const dataCommands = (setup: DataSetup) => [setup.migrate ?? [], setup.guessedMigrate ?? [], setup.seed ?? []].flat();

const distinct = (apps: AppFolder[]): AppFolder[] => [...new Map(apps.map((app) => [app.folder, app])).values()];

async function gatherEvidence(processFolders: ProcessFolder[], root: AppFolder): Promise<DataEvidence> {
  const active = processFolders.filter(({ isStatic }) => !isStatic);
  const apps = distinct((await Promise.all(active.map(async ({ app }) => [app, ...(await librariesOf(app))]))).flat());
  const places = distinct([root, ...processFolders.map(({ app }) => app), ...apps]);
  const composeFiles = await Promise.all(places.map(readCompose));
  return {
    apps,
    places,
    dataSetups: active.flatMap(({ dataSetup }) => dataSetup ?? []),
    sources: (await Promise.all(apps.map((app) => app.sources()))).flat(),
    read: [...new Set((await Promise.all(apps.map(variablesRead))).flat())],
    settings: Object.assign({}, ...(await Promise.all(places.map(settingsOf)))),
    composeFiles,
    composed: Object.assign({}, ...composeFiles.map(({ variables }) => variables)),
  };
}

async function kindsOf(evidence: DataEvidence): Promise<DatabaseKind[]> {
  const { apps, dataSetups, sources, settings, composed, composeFiles } = evidence;
  if (apps.length === 0) return [];
  const stated = dataSetups.flatMap(({ kinds = [] }) => kinds);
  const inCompose = composeFiles.flatMap(({ databases }) => databases.map(({ kind }) => kind));
  const seen = await kindsUsed(apps, { ...composed, ...settings }, inCompose);
  const isAddressed = (kind: DatabaseKind) =>
    Object.values(settings).some((value) => kindAt(value) === kind) ||
    sources.some(({ text }) => text.includes(`${kind}://`));
  if (stated.length > 0) return [...new Set([...stated, ...seen.filter((kind) => !isSql(kind) && isAddressed(kind))])];
  return [...new Set([...(seen.some(isSql) ? [] : dataSetups.flatMap(({ orElse }) => orElse ?? [])), ...seen])];
}

/** Values for what the code reads and no settings file sets. */
function defaultsOf({ read, settings, composed }: DataEvidence): EnvVariables {
  const unset = read.filter((name) => !(name in settings) && !ONLY_IN_A_CONTAINER.test(name));
  const values = unset.map((name) => [name, composed[name] || (OWN_SECRET.test(name) && MADE_UP_SECRET)]);
  return Object.fromEntries(values.filter(([, value]) => value));
}

async function settingsFilesOf({ places }: DataEvidence): Promise<EnvVariables> {
  const all = places.map(async (app) =>
    Object.entries(await settingsExamples(app)).map((pair) => pair.map((name) => app.fromProject(name))),
  );
  return Object.fromEntries((await Promise.all(all)).flat());
}

async function describeDatabase(
  kind: DatabaseKind,
  { places, sources, composeFiles, dataSetups }: DataEvidence,
): Promise<Database> {
  if (kind !== 'postgres' && kind !== 'mysql') return { kind };
  const composed = composeFiles.flatMap(({ databases }) => databases).find((each) => each.kind === kind);
  const found = await Promise.all(
    places.map(async (app) =>
      (await sqlFilesOf(app, kind)).map(({ name, text }) => ({ name: app.fromProject(name), text })),
    ),
  );
  const isMigrated = dataSetups.some(({ migrate }) => migrate?.length);
  // The folders of the processes are nearer to their own files than the project's is.
  const files = found.findLast((each) => each.length > 0) ?? [];
  const isLoaded = isMigrated || files.some((file) => isRunByApp(file, sources));
  const load = composed?.load?.length ? composed.load : isLoaded ? [] : files.map(({ name }) => name);
  const fixed = namesFixedIn(sources, kind);
  return {
    kind,
    database: databaseChosenBy(files) ?? fixed.database ?? composed?.database,
    user: kind === 'postgres' ? (fixed.user ?? composed?.user) : undefined,
    load: unlessEmpty(load),
  };
}

/** A SQLite file that comes with the project holds the data that its pages are meant to show. */
async function restoreSqlite({ apps, settings, sources }: DataEvidence): Promise<FolderCommand[]> {
  const said = [...Object.values(settings), ...sources.map(({ text }) => text)];
  for (const app of apps) {
    const files = await app.files('{,*/,*/*/}*.{db,sqlite,sqlite3}');
    const file = files.find(
      (name) => !/test|cache|session/i.test(name) && said.some((text) => text.includes(path.basename(name))),
    );
    if (file) return stepsIn(app.folder, `cp ${word(file)} ${ownVariable('sqlite', 'PATH')}`);
  }
  return [];
}

function remarksOn({ composeFiles, dataSetups }: DataEvidence, kinds: DatabaseKind[]): string[] {
  const unfilled = dataSetups.flatMap(dataCommands);
  return [
    ...composeFiles.flatMap(({ file, others }) =>
      others.length > 0 ? `Not started from ${file}: ${others.join(', ')}.` : [],
    ),
    ...(kinds.length > 0
      ? dataSetups.flatMap(({ remarks = [] }) => remarks)
      : unfilled.map(({ command }) => `\`${command}\` is not run, since no database was found for it to fill.`)),
  ];
}

/** The settings, databases and variables for the processes of one app. `root` is the project's own folder. */
export async function findDataNeeds(processFolders: ProcessFolder[], root: AppFolder): Promise<DataNeeds> {
  const evidence = await gatherEvidence(processFolders, root);
  const { dataSetups, sources, read, composed, settings } = evidence;
  const kinds = await kindsOf(evidence);
  const known = { ...Object.fromEntries(read.map((name) => [name, ''])), ...composed, ...settings };
  const mayBeFixed = kinds.length > 0 && !dataSetups.some(({ overrulesSource }) => overrulesSource);
  const remote = mayBeFixed ? remoteDatabaseIn(sources) : undefined;
  const language =
    processFolders.findLast(({ isStatic, dataSetup }) => !isStatic && dataSetup)?.language ??
    processFolders[0]?.language;
  const main = kinds.find(isSql);
  const pointers: EnvVariables = Object.assign(
    redirected(known, kinds, language ?? 'node'),
    ...dataSetups.map(({ variables }) => main && variables?.(main)),
  );
  // Where no variable leads to SQLite, its file is in the checkout, and private already.
  const usesOwnSqlite =
    JSON.stringify(pointers).includes('${SQLITE_') || 'SQLITE_PATH' in known || 'SQLITE_URL' in known;
  const started = remote ? [] : kinds.filter((kind) => kind !== 'sqlite' || usesOwnSqlite);
  const needsSetup = main === 'sqlite' && !usesOwnSqlite && dataSetups.flatMap(dataCommands).length === 0;
  const fixed = `${remote?.name} fixes the address of a database on another machine, so none is started, migrated or seeded.`;
  return {
    settingsFiles: await settingsFilesOf(evidence),
    databases: await Promise.all(started.map((kind) => describeDatabase(kind, evidence))),
    env: { ...defaultsOf(evidence), ...(!remote && pointers) },
    ownsData: kinds.length > 0 && !remote,
    restore: started.includes('sqlite') ? await restoreSqlite(evidence) : [],
    setup: needsSetup ? (await Promise.all(evidence.apps.map(sqliteSetup))).flat() : [],
    names: Object.keys(known),
    remarks: [...(remote ? [fixed] : []), ...remarksOn(evidence, kinds)],
  };
}
