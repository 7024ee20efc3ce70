import { unlessEmpty } from '../../core/collections.ts';
import type { Runbook, Service } from '../../core/runbook.ts';
import { portVariable } from '../start/environment.ts';
import type { RunbookFallback } from './candidate.ts';
import type { DataNeeds } from './data/data-needs.ts';
import { wayTo } from './folder.ts';
import type { ProcessChoices } from './process-set.ts';
import { inFolder } from './shell.ts';
import type { FolderCommand, StartMethod } from './stack.ts';

/** A process, with the one way in which it is to run. */
export type ChosenProcess = Omit<ProcessChoices, 'stack' | 'ways'> & { way: StartMethod };

const TAKEN_NAME = /^(?:app|postgres|mysql|mongodb|redis|sqlite)$/i;

/** Each step once, as a command for the folder `from`. */
function commandsFrom(from: string, steps: FolderCommand[]): string[] {
  return [...new Set(steps.map(({ folder, command }) => inFolder(wayTo(from, folder), command)))];
}

/** A name of its own, whose `${NAME_PORT}` is no variable that the app has another use for. */
function serviceName(wanted: string, taken: string[], variables: string[]): string {
  let name =
    wanted
      .replace(/^(?:start|dev|serve)[:-]|[:-](?:start|dev|watch)$/g, '')
      .replace(/[^A-Za-z\d]+/g, '-')
      .replace(/^-|-$/g, '') || 'service';
  const isTaken = () =>
    TAKEN_NAME.test(name) || [...taken.map(portVariable), ...variables].includes(portVariable(name));
  while (isTaken()) name += '-process';
  return name;
}

export function composeRunbook(
  main: ChosenProcess,
  beside: ChosenProcess[],
  dataNeeds: DataNeeds,
  concessions: RunbookFallback[],
): Runbook {
  const project = main.app.project.folder;
  const services = concessions.includes('workerless') ? beside.filter(({ worker }) => !worker) : beside;
  const ways = [main, ...services].map(({ way }) => way);
  const installOf = (way: StartMethod) => (concessions.includes('unlocked') && way.unlockedInstall) || way.install;
  const dataSetup = (stage: 'generate' | 'migrate' | 'guessedMigrate' | 'seed') =>
    ways.toReversed().flatMap((way) => way.dataSetup?.[stage] ?? []);
  const { root } = main.way;
  const { ownsData, databases, restore } = dataNeeds;
  // The app's own build comes after the migrations and seeds, which need the generated code too.
  const generatesLate = ownsData && databases.length > 0;
  const generateBefore = (way: StartMethod) =>
    (way.dataSetup?.generate ?? []).filter(({ command }) => !(generatesLate && command.includes('--sql')));

  const names: string[] = [];
  const done = new Set([installOf(main.way) && `${root} ${installOf(main.way)}`]);
  const isNew = ({ folder, command }: FolderCommand) =>
    !done.has(`${folder} ${command}`) && Boolean(done.add(`${folder} ${command}`));
  const described = services.map(({ name, way, worker }): Service => {
    const install = installOf(way);
    const steps = [...generateBefore(way), ...(way.build ?? [])].filter(isNew);
    names.push(serviceName(name, names, dataNeeds.names));
    return {
      name: names.at(-1) as string,
      cwd: wayTo(project, way.root) ?? (root === project ? undefined : '.'),
      install: install && isNew({ folder: way.root, command: install }) ? install : undefined,
      build: unlessEmpty(commandsFrom(way.root, steps)),
      cmd: commandsFrom(way.root, [way.serve]).join(''),
      port: way.port,
      worker: worker || undefined,
    };
  });
  const build = [...(generatesLate ? [] : generateBefore(main.way)), ...(main.way.build ?? [])];
  const migrate = [
    ...restore,
    ...dataNeeds.setup,
    ...dataSetup('migrate'),
    ...(generatesLate ? dataSetup('generate') : []),
  ];
  // Data that came with the project is seeded already.
  const isSeeded = ownsData && restore.length === 0;
  const seed = [
    ...(concessions.includes('unmigrated') ? [] : dataSetup('guessedMigrate')),
    ...(concessions.includes('unseeded') ? [] : dataSetup('seed')),
  ];
  const runbook: Runbook = {
    cwd: wayTo(project, root),
    settingsFiles: unlessEmpty(dataNeeds.settingsFiles),
    install: installOf(main.way),
    databases: unlessEmpty(databases),
    migrate: ownsData ? unlessEmpty(commandsFrom(root, migrate)) : undefined,
    seed: isSeeded ? unlessEmpty(commandsFrom(root, seed)) : undefined,
    build: unlessEmpty(commandsFrom(root, build.filter(isNew))),
    services: unlessEmpty(described),
    serve: { cmd: commandsFrom(root, [main.way.serve]).join(''), port: main.way.port, home: main.way.home },
    env: unlessEmpty(Object.assign({}, ...ways.toReversed().map((way) => way.env), dataNeeds.env)),
    confined: true,
  };
  // Keys without a value would show in messages and comparisons.
  return JSON.parse(JSON.stringify(runbook));
}
