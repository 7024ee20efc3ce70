import path from 'node:path';
import type { Environment } from '../../core/context.ts';
import type { Runbook } from '../../core/runbook.ts';
import type { LineCoverage } from '../coverage/line-coverage.ts';
import type { NodeCoverage } from '../coverage/node-coverage.ts';
import type { SortedShell } from '../data/shell-variables.ts';
import type { Databases } from '../databases/databases.ts';
import type { SideDice } from '../dice/side-dice.ts';
import type { PortMap } from '../network/port-map.ts';
import { SEED_VARIABLE } from '../network/protocol.ts';
import type { StartCommand } from './commands.ts';
import { portVariables, type ServiceEndpoint, withPublicAddresses } from './endpoints.ts';
import { type EnvVariables, foldersUpTo, withVariables } from './environment.ts';
import type { MadeSettingsFile } from './settings-files.ts';

export interface EnvironmentSources {
  place: { root: string; folder: string };
  runbook: Runbook;
  shell: SortedShell;
  made: MadeSettingsFile[];
  endpoints: ServiceEndpoint[];
  databases: Databases;
  dataFolder: string;
  ports: PortMap;
  coverage?: NodeCoverage;
  lineCoverage?: LineCoverage;
  dice?: SideDice;
}

/** Gives each command of one side its folder and its variables. */
export class SideEnvironment {
  /** This side's databases, under the names by which its settings files point at others. */
  readonly standIns: EnvVariables = {};
  readonly app: ServiceEndpoint;

  constructor(readonly parts: EnvironmentSources) {
    this.app = parts.endpoints.at(-1) as ServiceEndpoint;
  }

  /** The variables that Looksee sets. */
  get ownNames(): string[] {
    const { endpoints, databases } = this.parts;
    return ['PORT', 'DATA_DIR', ...endpoints.map(({ variable }) => variable), ...Object.keys(databases.variables)];
  }

  folderOf({ cwd }: ServiceEndpoint): string {
    const { place, runbook } = this.parts;
    return path.resolve(place.folder, cwd || (runbook.cwd ?? '.'));
  }

  /** The variables of a command, before it is watched or counted. */
  variables(stage: StartCommand['stage'], owner: ServiceEndpoint, isPublic: boolean): Environment {
    const { place, runbook, shell, made, endpoints, databases, dataFolder: DATA_DIR } = this.parts;
    const folders = foldersUpTo(place.root, this.folderOf(owner)).reverse();
    const exported = folders.flatMap((folder) => made.filter(({ file }) => path.dirname(file) === folder));
    const inherited = stage === 'install' || stage === 'build' ? shell.tools : shell.servers;
    const start = Object.assign(
      {},
      ...exported.map((one) => one.exported),
      inherited,
      this.standIns,
      databases.variables,
    );
    const layer = (env: Environment, given: EnvVariables | undefined, one: ServiceEndpoint) => {
      const shown = withPublicAddresses(given, isPublic ? endpoints : [this.app], one);
      return withVariables({ ...env, PORT: undefined }, shown, {
        ...portVariables(endpoints, one, isPublic),
        DATA_DIR,
      });
    };
    const shared = layer(start, runbook.env, this.app);
    return owner === this.app ? shared : layer(shared, owner.env, owner);
  }

  command(stage: StartCommand['stage'], text: string, owner = this.app): StartCommand {
    const { ports, coverage, lineCoverage, dice } = this.parts;
    const isPublic = stage === 'build' || (stage === 'serve' && owner.isWatched && !owner.worker);
    let env = this.variables(stage, owner, isPublic);
    if (stage !== 'install') env = ports.watching(env);
    if (stage === 'migrate' || stage === 'seed') env = { ...env, [SEED_VARIABLE]: text };
    if (dice && (stage === 'build' || stage === 'serve')) env = dice.loading(env);
    if (coverage && (stage === 'build' || stage === 'serve')) env = coverage.counting(env, stage);
    if (lineCoverage && stage === 'serve') env = lineCoverage.counting(env);
    const prefix = stage === 'serve' && owner.name ? `[${owner.name}] ` : undefined;
    return { stage, text, cwd: this.folderOf(owner), env, prefix };
  }
}
