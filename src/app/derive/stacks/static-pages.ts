import path from 'node:path';
import { serveFiles } from '../shell.ts';
import { type Stack, stepsIn } from '../stack.ts';
import { nodePackageSetup } from './node.ts';

const USUAL_PAGES = ['.', 'public', 'static', 'html', 'src', 'docs', 'dist'].map((name) => `${name}/index.html`);

/** A folder of pages that are served as they are, after the `build` script if there is one (for a stylesheet, say). */
export const staticPages: Stack = {
  name: 'Static',
  pagesOnly: true,
  language: 'other',
  role: 'files',
  recognises: (app) => app.has(...USUAL_PAGES),
  async methods(app) {
    const { folder } = app;
    const page = (await app.first(...USUAL_PAGES)) ?? '';
    const { shared, scripts } = await nodePackageSetup(app);
    const { root, install, unlockedInstall, env } = shared;
    const serve = { folder, command: serveFiles(path.posix.dirname(page)) };
    const build = stepsIn(folder, scripts.run('build'));
    return [{ kind: 'production', how: app.fromProject(page), root, install, unlockedInstall, env, build, serve }];
  },
};
