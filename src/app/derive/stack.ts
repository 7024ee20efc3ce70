import type { Database, Service } from '../../core/runbook.ts';
import type { EnvVariables } from '../start/environment.ts';
import type { AppFolder } from './app-folder.ts';

export type DatabaseKind = Database['kind'];

export interface FolderCommand {
  folder: string;
  command: string;
}

/** What a stack knows of its app's data. */
export interface DataSetup {
  /** The databases that it uses, where the stack can tell better than its drivers do. */
  kinds?: DatabaseKind[];
  /** The database to use where nothing names one. */
  orElse?: DatabaseKind;
  /** The variables through which the framework itself finds its database. */
  variables?(kind: DatabaseKind): EnvVariables;
  /** Whether those variables win over an address that is written in the source. */
  overrulesSource?: boolean;
  /** Makes code from a schema, which the build needs. */
  generate?: FolderCommand[];
  migrate?: FolderCommand[];
  /** A file that looks as if it made the tables. It runs with the seeds, and is given up apart from them. */
  guessedMigrate?: FolderCommand[];
  seed?: FolderCommand[];
  remarks?: string[];
}

/** One way to install, build and run one process. */
export interface StartMethod {
  kind: 'declared' | 'production' | 'development' | 'interpreter' | 'virtualenv';
  /** As a phrase: `production build, with npm`. */
  how: string;
  /** The folder in which it is installed, such as its workspace's. */
  root: string;
  install?: string;
  /** The install that may depart from the lockfile. */
  unlockedInstall?: string;
  build?: FolderCommand[];
  serve: FolderCommand;
  port?: Service['port'];
  home?: string;
  env?: EnvVariables;
  dataSetup?: DataSetup;
}

/** A kind of app that Looksee can start. */
export interface Stack {
  name: string;
  language: 'node' | 'python' | 'php' | 'ruby' | 'go' | 'other';
  /** Where there are several apps, a front end is taken before a server, and a server before bare files. */
  role: 'frontend' | 'server' | 'files';
  /** It only makes pages, so it reaches no database, whatever its packages are. */
  pagesOnly?: boolean;
  /** The program that must be installed, besides Node. */
  program?: string;
  /** Where it listens when it is given no port. */
  usualPort?: number;
  /** Matches the commands of its own tools, of which a project's declaration says nothing new. */
  tool?: RegExp;
  recognises(app: AppFolder): boolean | Promise<boolean>;
  /** Best first. */
  methods(app: AppFolder): Promise<StartMethod[]>;
}

/** A folder, and the stack that it is built on. */
export interface StackFolder {
  app: AppFolder;
  stack: Stack;
}

/** What a stack says of itself, where its language gives the rest. */
export type StackTraits = Omit<Stack, 'language' | 'role' | 'methods'> & Partial<Pick<Stack, 'role'>>;

type OptionalCommand = string | false | undefined;
type Commands = OptionalCommand | OptionalCommand[];

/** A start method in plain commands, which all run in the app's own folder. */
export interface Recipe extends Omit<StartMethod, 'root' | 'build' | 'serve' | 'dataSetup'> {
  build?: Commands;
  serve: string;
  dataSetup?: Omit<DataSetup, 'migrate' | 'seed'> & { migrate?: Commands; seed?: Commands };
}

/** The commands that are given, as steps in a folder. */
export function stepsIn(folder: string, ...commands: Commands[]): FolderCommand[] {
  return commands.flat().flatMap((command) => (command ? { folder, command } : []));
}

export function methodOf({ folder }: AppFolder, { build, serve, dataSetup: data, ...rest }: Recipe): StartMethod {
  const dataSetup = data && { ...data, migrate: stepsIn(folder, data.migrate), seed: stepsIn(folder, data.seed) };
  return { ...rest, root: folder, build: stepsIn(folder, build), serve: { folder, command: serve }, dataSetup };
}
