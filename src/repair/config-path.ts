import path from 'node:path';
import type { SourceRepository } from '../app/repository.ts';
import type { Project } from '../config/project.ts';

/** The path of the project's configuration from the repository's root, as git spells it. */
export function configPathIn({ projectPath }: SourceRepository, { root, configFile }: Project): string {
  return path.posix.join(projectPath, path.relative(root, configFile).replaceAll(path.sep, '/'));
}
