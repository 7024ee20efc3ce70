import { commandList } from '../../core/runbook.ts';
import { makeWorkFolder } from '../../host/cache-folder.ts';
import { swallow } from '../../host/debug-log.ts';
import { BuildCache } from '../build/cache.ts';
import { refuseHiddenMigration } from '../data/hidden-migration.ts';
import { SeededCopy } from '../data/seeded-copy.ts';
import { namedInSource } from '../data/source-search.ts';
import { type DataSurvey, surveyData } from '../data/survey-data.ts';
import { hasDependencies, installWithCache } from '../install/install.ts';
import { isPlainInstall } from '../install/installers.ts';
import type { StartCommand } from './commands.ts';
import type { ServiceEndpoint } from './endpoints.ts';
import { keptVariable, type PlannedSide } from './plan-side.ts';

/** A side that lacks only its servers. */
export interface PreparedSide extends DataSurvey {
  lacks?: string;
  /** A seed that talks to the services, and so runs after each of their starts. */
  lateSeed?(): Promise<void>;
  seeded?: SeededCopy;
}

async function runAll(
  side: PlannedSide,
  stage: StartCommand['stage'],
  given: ServiceEndpoint['build'],
  owner?: ServiceEndpoint,
) {
  for (const text of commandList(given)) {
    side.say(text);
    await side.commands.run(side.environment.command(stage, text, owner));
  }
}

async function buildApp(side: PlannedSide): Promise<void> {
  const { environment, commands, options, place } = side;
  const { runbook } = environment.parts;
  const mayBeWarm = runbook.build && options.usesBuildCache;
  const cache = mayBeWarm ? await BuildCache.open(commands.context, place.root, runbook, options.label) : undefined;
  side.isWarm = await cache?.lend();
  await runAll(side, 'build', runbook.build);
  await cache?.keep().catch(swallow);
}

async function install(side: PlannedSide, text: string | undefined, owner: ServiceEndpoint): Promise<void> {
  const { environment, place, options, commands, held } = side;
  if (!text) return;
  const command = environment.command('install', text, owner);
  if (options.inPlace) {
    if (!(await hasDependencies(place.root, command.cwd, text))) await runAll(side, 'install', text, owner);
    return;
  }
  const { env } = environment.parts.runbook;
  const variables = owner.env ? { ...env, ...owner.env } : env;
  const loan = await installWithCache(commands, { command, variables, copied: place.copied }, side.say);
  if (loan) held.use(loan);
}

/** Keeps the data as it is now, unless some of it lies where no copy can reach. */
async function keepSeeded({ environment, commands, place, dataFolders, held }: PlannedSide) {
  const { runbook, databases } = environment.parts;
  const { folders } = databases;
  const seedsElsewhere = runbook.disposable && !runbook.databases && Boolean(runbook.seed ?? runbook.migrate);
  if (!folders || seedsElsewhere || (await commands.hasLeftovers())) return undefined;
  await databases.stop();
  const { folder } = held.use(await makeWorkFolder(commands.context.env));
  return SeededCopy.take(commands.context, place.root, [...dataFolders, ...folders], folder);
}

/** What Looksee has held back that the app may need. */
async function lackOf({ environment, commands, place }: PlannedSide, unseededFor?: string) {
  if (unseededFor)
    return `It was not migrated or seeded, because ${unseededFor} may be real data. "disposable": true allows it.`;
  const { shell } = environment.parts;
  const missing = shell.withheld.flatMap(([name]) =>
    environment.variables('serve', environment.app, false)[name] ? [] : name,
  );
  const [name] = await namedInSource(commands.context, place.root, missing);
  return name && keptVariable(name);
}

/** Installs, makes the data and builds. */
export async function prepareSide(side: PlannedSide): Promise<PreparedSide> {
  const { environment, commands, options } = side;
  const { runbook, endpoints, databases, ports } = environment.parts;
  const services = endpoints.slice(0, -1);
  const survey = options.inPlace ? { outside: [], needsUsualPorts: false } : await surveyData(side);
  await using _usualPorts = survey.needsUsualPorts ? await databases.openUsualPorts() : undefined;
  const doubt = runbook.disposable ? undefined : options.inPlace ? 'your own folder' : survey.outside[0];
  if (doubt && runbook.confined && !options.inPlace) await refuseHiddenMigration(environment, doubt);
  const isApart = survey.outside.length === 0 && (survey.staysInside || side.place.copied.length === 0);
  if (isApart) await environment.parts.dice?.seedStart();
  const hasDatabases = Boolean(runbook.databases?.length);
  const createDatabases = () => {
    if (hasDatabases) side.say('starting the databases');
    return databases.create(commands);
  };
  // A package's own scripts may migrate, and run on every side. Other steps of an install may be taken from the cache.
  const isPlain = [runbook, ...services].every((one) => !one.install || isPlainInstall(one.install));
  if (isPlain) await createDatabases();
  await install(side, runbook.install, environment.app);
  for (const service of services) await install(side, service.install, service);
  if (!isPlain) await createDatabases();
  for (const service of services) await runAll(side, 'build', service.build, service);

  const write = async (stage: 'migrate' | 'seed') => {
    if (doubt || !runbook[stage]) return;
    // An address can be written in the source, where no setting shows it.
    await using _sealed = runbook.disposable ? undefined : await ports.seal(await commands.pids());
    await runAll(side, stage, runbook[stage]);
  };
  const isSeedLate = !hasDatabases && services.length > 0;
  // A build may render pages from the database; without one, a seed may need what the build makes.
  if (!hasDatabases) await buildApp(side);
  await write('migrate');
  if (!isSeedLate) await write('seed');
  if (hasDatabases) await buildApp(side);

  const lacks = await lackOf(side, runbook.seed || runbook.migrate ? doubt : undefined);
  if (lacks) commands.context.emit({ type: 'warning', text: `${options.label}: ${lacks}` });
  const seeded = options.restorable && runbook.modality !== 'native' ? await keepSeeded(side) : undefined;
  return { ...survey, lacks, seeded, lateSeed: isSeedLate ? () => write('seed') : undefined };
}
