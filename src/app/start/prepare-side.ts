import { commandList } from '../../core/runbook.ts';
import { makeWorkFolder } from '../../host/cache-folder.ts';
import { pointSettings } from '../data/point-settings.ts';
import { SeededCopy } from '../data/seeded-copy.ts';
import { hasDependencies, installWithCache } from '../install/install.ts';
import type { Command } from './commands.ts';
import type { Endpoint } from './endpoints.ts';
import type { PlannedSide } from './plan-side.ts';

/** A side that lacks only its servers. */
export interface Prepared {
  /** The stores that its settings and links lead to, and that were not made for it. */
  outside: string[];
  /** Whether nothing that it is given could lead to somebody's data. */
  isApart: boolean;
  /** A seed that talks to the services, and so runs after each of their starts. */
  lateSeed?(): Promise<void>;
  seeded?: SeededCopy;
}

async function runAll(side: PlannedSide, stage: Command['stage'], given: Endpoint['build'], owner?: Endpoint) {
  for (const text of commandList(given)) {
    side.say(text);
    await side.commands.run(side.environment.command(stage, text, owner));
  }
}

async function install(side: PlannedSide, text: string | undefined, owner: Endpoint): Promise<void> {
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

/** Finds what leads out of the side. The servers of this machine that the user's own settings name stay in bounds. */
async function surveyData({ environment, place, options, dataFolders }: PlannedSide) {
  const { runbook, databases, ports, shell } = environment.parts;
  const ownFolders = [place.root, ...dataFolders, ...databases.ownFolders];
  const { stores, unread, copiedText } = options.inPlace
    ? { stores: [], unread: [], copiedText: '' }
    : await pointSettings(environment, place.copied, ownFolders);
  const given = JSON.stringify([copiedText, shell.servers, runbook.env]);
  const named = [...given.matchAll(/(?:(?:localhost|127\.0\.0\.1|\]):|PORT\W{1,4})(\d+)/g)].map(([, port]) =>
    Number(port),
  );
  if (runbook.confined) await ports.bar(named);
  const outside = [...stores, ...(place.outsideLinks ?? [])];
  const doubt = options.inPlace ? 'your own folder' : (outside[0] ?? unread[0]);
  return { outside, doubt };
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

/** Installs, makes the data and builds. */
export async function prepareSide(side: PlannedSide): Promise<Prepared> {
  const { environment, commands, options } = side;
  const { runbook, endpoints, databases, ports } = environment.parts;
  const services = endpoints.slice(0, -1);
  await install(side, runbook.install, environment.app);
  for (const service of services) await install(side, service.install, service);
  const { outside, doubt } = await surveyData(side);
  for (const service of services) await runAll(side, 'build', service.build, service);

  const mayWrite = runbook.disposable || doubt === undefined;
  if (!mayWrite && (runbook.seed || runbook.migrate)) {
    const text = `${options.label}: not seeded, because ${doubt} may lead to real data. "disposable": true allows it.`;
    commands.context.emit({ type: 'warning', text });
  }
  const write = async (stage: 'migrate' | 'seed') => {
    // An address can be written in the source, where no setting shows it.
    await using _closed = runbook.disposable ? undefined : await ports.close();
    if (mayWrite) await runAll(side, stage, runbook[stage]);
  };
  const hasDatabases = Boolean(runbook.databases?.length);
  const isSeedLate = !hasDatabases && services.length > 0;
  // A build may render pages from the database; without one, a seed may need what the build makes.
  if (!hasDatabases) await runAll(side, 'build', runbook.build);
  else side.say('starting the databases');
  await databases.create(commands);
  await write('migrate');
  if (!isSeedLate) await write('seed');
  if (hasDatabases) await runAll(side, 'build', runbook.build);

  const seeded = options.restorable && runbook.modality !== 'native' ? await keepSeeded(side) : undefined;
  return { outside, isApart: doubt === undefined, seeded, lateSeed: isSeedLate ? () => write('seed') : undefined };
}
