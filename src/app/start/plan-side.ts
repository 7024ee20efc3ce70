import type { StartFailure } from '../../core/change.ts';
import type { Context } from '../../core/context.ts';
import type { CountedCode } from '../../core/coverage.ts';
import type { Runbook } from '../../core/runbook.ts';
import type { NamedValue } from '../../core/secrets.ts';
import { makeWorkFolder } from '../../host/cache-folder.ts';
import { Teardown } from '../../host/teardown.ts';
import type { Checkout } from '../checkout.ts';
import { LineCoverage } from '../coverage/line-coverage.ts';
import { NodeCoverage } from '../coverage/node-coverage.ts';
import { furnishHome } from '../data/home-folder.ts';
import { sortShell } from '../data/shell-variables.ts';
import { Databases } from '../databases/databases.ts';
import { SideDice } from '../dice/side-dice.ts';
import { type Mailbox, openMailbox } from '../mail/mailbox.ts';
import { PortMap } from '../network/port-map.ts';
import { CommandRunner } from './commands.ts';
import { type PortOptions, planEndpoints } from './endpoints.ts';
import { inheritedEnvironment } from './environment.ts';
import { makeSettingsFiles } from './settings-files.ts';
import { SideEnvironment } from './side-environment.ts';

export type SideFolders = Pick<Checkout, 'root' | 'folder' | 'copied'> & Partial<Pick<Checkout, 'outsideLinks'>>;

export interface DeployOptions extends PortOptions {
  /** Names the side in progress messages. */
  label: string;
  /** Serves the user's own folder, with the dependencies, the data and the variables that the user has. */
  inPlace?: boolean;
  /** What its servers count as it runs. */
  counts?: CountedCode;
  /** Keeps a copy of its seeded data. */
  restorable?: boolean;
  /** Lets the build tool go on from an earlier build. */
  usesBuildCache?: boolean;
  /** Sides that are given the same one throw the same dice, as long as their data is their own. */
  diceSecret?: string;
  /** The configuration as written. A variable that a flow types is one that the app may need too. */
  configText?: string;
}

/** All that one side has before its first command runs. */
export interface PlannedSide {
  place: SideFolders;
  options: DeployOptions;
  environment: SideEnvironment;
  commands: CommandRunner;
  mailbox: Mailbox;
  /** The folders outside the checkout in which it may keep data, databases apart. */
  dataFolders: string[];
  /** Set once its build has been lent the cache of an earlier one. */
  isWarm?: boolean;
  /** Outlasts the processes. */
  held: Teardown;
  say(text: string): void;
  /** Adds to a failure what Looksee has kept from the app, where that may be the cause. */
  explain(failure: StartFailure): Promise<StartFailure>;
}

export const keptVariable = (name: string): string =>
  `Looksee kept ${name} from it. The run-book's "env": {"${name}": "\${${name}}"} passes it.`;

const keptAddress = (address: string): string =>
  `Looksee kept it from ${address}, which was not started for it. Add "databases" or "services" to the run-book.`;

async function keptFrom({ lines }: StartFailure, withheld: NamedValue[], ports: PortMap): Promise<string[]> {
  const words = lines.join(' ').split(/\W+/);
  const barred = (await ports.called()).filter((one) => ports.rules.barred.some((port) => one === `localhost:${port}`));
  const [address] = [...(await ports.refused()), ...barred];
  const [name] = withheld.find(([each]) => words.includes(each)) ?? [];
  return [...(name === undefined ? [] : [keptVariable(name)]), ...(address ? [keptAddress(address)] : [])];
}

export async function planSide(
  context: Context,
  place: SideFolders,
  runbook: Runbook,
  options: DeployOptions,
  teardown: Teardown,
): Promise<PlannedSide> {
  const { inPlace, label, configText = '' } = options;
  const held = teardown.use(new Teardown());
  const makeFolder = async () => held.use(await makeWorkFolder(context.env)).folder;
  const ports = new PortMap(await makeFolder());
  const realPorts = options.realPorts || inPlace || runbook.modality === 'native';
  const endpoints = await planEndpoints(runbook, { ...options, realPorts }, ports, held);
  const databases = await Databases.plan(context, runbook.databases ?? [], ports, held);
  const mailbox = held.use(await openMailbox());
  await ports.catchMail(mailbox.port);
  await ports.survey();

  const inherited = inheritedEnvironment(context.env);
  const isTrusted = inPlace || runbook.disposable;
  const shell = isTrusted
    ? { tools: inherited, servers: inherited, withheld: [] }
    : sortShell(inherited, JSON.stringify(runbook) + configText);
  const dataFolder = await makeFolder();
  const home = isTrusted || runbook.modality === 'native' ? [] : [await makeFolder()];
  for (const folder of home) shell.servers = { ...shell.servers, ...(await furnishHome(folder, inherited)) };
  const made = inPlace ? [] : await makeSettingsFiles(place.root, place.folder, runbook.settingsFiles, mailbox.port);
  const coverage = options.counts?.scripts ? new NodeCoverage(await makeFolder(), place.root) : undefined;
  const { lineFiles = [] } = options.counts ?? {};
  const lineCoverage =
    lineFiles.length > 0 ? await LineCoverage.prepare(context, place, lineFiles, await makeFolder()) : undefined;
  const dice = options.diceSecret ? new SideDice(await makeFolder(), options.diceSecret) : undefined;
  const environment = new SideEnvironment({
    place,
    runbook,
    shell,
    made,
    endpoints,
    databases,
    dataFolder,
    ports,
    coverage,
    lineCoverage,
    dice,
  });
  const commands = new CommandRunner(context, place, environment.ownNames, teardown.use(new Teardown()));
  return {
    place,
    options,
    environment,
    commands,
    mailbox,
    dataFolders: [dataFolder, ...home, ...(dice ? [dice.folder] : [])],
    held,
    say: (text) => context.emit({ type: 'notice', text: `${label}: ${text}` }),
    async explain(failure) {
      const kept = await keptFrom(failure, shell.withheld, ports);
      return kept.length > 0 ? { ...failure, lines: [...kept, ...failure.lines], class: 'ambiguous' } : failure;
    },
  };
}
