import path from 'node:path';
import type { Environment } from '../../core/context.ts';
import type { App } from './candidate.ts';
import { firstPresent, wayTo } from './folder.ts';
import { dependenciesOf, readPackage } from './manifest.ts';
import { packageManagerOf } from './package-manager.ts';
import { serveFiles } from './shell.ts';

const USUAL_PAGES = ['.', 'public', 'static', 'html', 'src', 'docs', 'dist'].map((name) => `${name}/index.html`);

/** A folder of pages that are served as they are, after the `build` script if there is one (for a stylesheet, say). */
export async function staticApp(folder: string, project: string, env: Environment): Promise<App | undefined> {
  const page = await firstPresent(folder, USUAL_PAGES);
  if (!page) return undefined;
  return {
    name: path.basename(folder),
    folder,
    role: 'files',
    async candidates() {
      const owner = await readPackage(folder);
      const manager = await packageManagerOf(folder, env);
      const runbook = {
        cwd: wayTo(project, folder),
        install: owner && Object.keys(dependenciesOf(owner)).length > 0 ? manager.install : undefined,
        build: owner?.manifest.scripts.build ? [manager.run('build')] : undefined,
        serve: { cmd: serveFiles(path.posix.dirname(page)) },
      };
      return [{ kind: 'production', runbook, reason: `Static pages: ${wayTo(project, path.join(folder, page))}` }];
    },
  };
}
