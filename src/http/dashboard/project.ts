import path from 'node:path';
import { locateProject } from '../../config/project.ts';
import type { Environment } from '../../core/context.ts';
import { knownProjects, projectId, type ShownProject } from '../../store/known-projects.ts';

/** The project in `cwd`, then the others in which Looksee was used on this machine. */
export async function localProjects(cwd: string, env: Environment): Promise<ShownProject[]> {
  const roots = [...new Set([cwd, ...(await knownProjects(env))])];
  const nameOf = (root: string) => {
    const name = path.basename(root);
    const isShared = roots.some((other) => other !== root && path.basename(other) === name);
    return isShared || !name ? root : name;
  };
  return Promise.all(
    roots.map(async (root) => {
      const { workDir } = await locateProject(root);
      return { id: projectId(root), name: nameOf(root), root, workDir };
    }),
  );
}
