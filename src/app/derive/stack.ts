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
  ways(app: AppFolder): Promise<StartMethod[]>;
}

/** A folder, and the stack that it is built on. */
export interface StackFolder {
  app: AppFolder;
  stack: Stack;
}

/** The commands that are given, as steps in a folder. */
export function stepsIn(folder: string, ...commands: (string | false | undefined)[]): FolderCommand[] {
  return commands.flatMap((command) => (command ? { folder, command } : []));
}
