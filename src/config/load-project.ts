import type { Config } from '../core/config.ts';
import type { Context, Environment } from '../core/context.ts';
import { exists } from '../host/files.ts';
import { locateProject, type Project } from './project.ts';
import { readConfig } from './read-config.ts';
import { projectEnvironment } from './variables.ts';

export interface LoadedProject {
  project: Project;
  config: Config;
  warnings: string[];
  /** The environment, with the project's `.env`. */
  env: Environment;
}

/** The project around `cwd`. With `optional`, a project that has no configuration has an empty one. */
export async function loadProject(
  { cwd, env }: Context,
  configOption: string | undefined,
  { optional, ignored }: { optional: boolean; ignored?: boolean },
): Promise<LoadedProject> {
  const project = await locateProject(cwd, configOption);
  const isUnconfigured = ignored || (optional && configOption === undefined && !(await exists(project.configFile)));
  const read = isUnconfigured ? { config: {}, warnings: [] } : await readConfig(project);
  return { project, ...read, env: await projectEnvironment(project, env) };
}
