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
export type ChosenProcess = Omit<ProcessChoices, 'stack' | 'methods'> & { method: StartMethod };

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
  const methods = [main, ...services].map(({ method }) => method);
  const installOf = (method: StartMethod) =>
    (concessions.includes('unlocked') && method.unlockedInstall) || method.install;
  const dataSetup = (stage: 'generate' | 'migrate' | 'guessedMigrate' | 'seed') =>
    methods.toReversed().flatMap((method) => method.dataSetup?.[stage] ?? []);
  const { root } = main.method;
  const { ownsData, databases, restore } = dataNeeds;
  // The app's own build comes after the migrations and seeds, which need the generated code too.
  const generatesLate = ownsData && databases.length > 0;
  const generateBefore = (method: StartMethod) =>
    (method.dataSetup?.generate ?? []).filter(({ command }) => !(generatesLate && command.includes('--sql')));

  const names: string[] = [];
  const done = new Set([installOf(main.method) && `${root} ${installOf(main.method)}`]);
  const isNew = ({ folder, command }: FolderCommand) =>
    !done.has(`${folder} ${command}`) && Boolean(done.add(`${folder} ${command}`));
  const described = services.map(({ name, method, worker }): Service => {
    const install = installOf(method);
    const steps = [...generateBefore(method), ...(method.build ?? [])].filter(isNew);
    names.push(serviceName(name, names, dataNeeds.names));
    return {
      name: names.at(-1) as string,
      cwd: wayTo(project, method.root) ?? (root === project ? undefined : '.'),
      install: install && isNew({ folder: method.root, command: install }) ? install : undefined,
      build: unlessEmpty(commandsFrom(method.root, steps)),
      cmd: commandsFrom(method.root, [method.serve]).join(''),
      port: method.port,
      worker: worker || undefined,
    };
  });
  const build = [...(generatesLate ? [] : generateBefore(main.method)), ...(main.method.build ?? [])];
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
    install: installOf(main.method),
    databases: unlessEmpty(databases),
    migrate: ownsData ? unlessEmpty(commandsFrom(root, migrate)) : undefined,
    seed: isSeeded ? unlessEmpty(commandsFrom(root, seed)) : undefined,
    build: unlessEmpty(commandsFrom(root, build.filter(isNew))),
    services: unlessEmpty(described),
    serve: { cmd: commandsFrom(root, [main.method.serve]).join(''), port: main.method.port, home: main.method.home },
    env: unlessEmpty(Object.assign({}, ...methods.toReversed().map((method) => method.env), dataNeeds.env)),
    confined: true,
  };
  // Keys without a value would show in messages and comparisons.
  return JSON.parse(JSON.stringify(runbook));
}
