import type { AppFolder } from '../app-folder.ts';
import { shellWords } from '../command-line.ts';
import { programsOfScript } from '../script-calls.ts';
import { LOOPBACK, word } from '../shell.ts';
import { nodeStack } from './node.ts';

const USUAL_ENTRIES = ['', 'src/'].flatMap((folder) =>
  ['server', 'app', 'index', 'main'].flatMap((stem) => ['js', 'mjs', 'cjs'].map((end) => `${folder}${stem}.${end}`)),
);
/** A script that ends in one of these opens no port, or not for a browser, or belongs to a stack of its own. */
const NOT_A_SERVER =
  /^(?:electron|expo|react-native|tsc|tsup|rollup|docker|turbo|lerna|nx|echo|(?:@11ty\/)?eleventy|vitepress|docusaurus|hexo|hugo|(?:bundle exec )?jekyll|mkdocs|(?:start-)?storybook)\b/;
const SERVER_LIBRARY = ['express', 'fastify', 'koa', 'hono', '@hapi/hapi', '@nestjs/core', '@adonisjs/core', 'polka'];
const DEVELOPMENT_SCRIPTS = ['dev', 'start:dev', 'server', 'serve', 'develop'];

async function listeningFile(app: AppFolder): Promise<string | undefined> {
  const names = (await app.has('package.json'))
    ? [app.manifest.main ?? [], USUAL_ENTRIES].flat()
    : USUAL_ENTRIES.slice(0, 3);
  for (const name of names) if (/\.listen\(/.test(await app.text(name))) return name;
  return undefined;
}

/** The program in which a script ends, if that may be a server of this same package. */
async function serverRunBy(app: AppFolder, script: string): Promise<string | undefined> {
  const last = (await programsOfScript(app, script)).at(-1);
  const isGenerator = app.uses('@11ty/eleventy') && !SERVER_LIBRARY.some((name) => app.uses(name));
  return last?.folder === app.folder && !NOT_A_SERVER.test(last.command) && !isGenerator ? last.command : undefined;
}

async function developmentScript(app: AppFolder): Promise<string | undefined> {
  for (const script of DEVELOPMENT_SCRIPTS) if (await serverRunBy(app, script)) return script;
  return undefined;
}

/** Many scripts count on a `nodemon` that is installed for the whole machine. Node itself does as well. */
export function withoutNodemon(app: AppFolder, command: string | undefined): string | undefined {
  if (app.uses('nodemon') || !command?.startsWith('nodemon')) return undefined;
  const entry = shellWords(command).findLast((each, at) => at > 0 && !each.startsWith('-'));
  return `node ${word(entry ?? '.')}`;
}

/** Any package that serves itself. */
export const nodeServer = nodeStack({
  name: 'Node',
  role: 'server',
  recognises: async (app) =>
    Boolean(
      (await serverRunBy(app, 'start')) ??
        (await listeningFile(app)) ??
        (SERVER_LIBRARY.some((name) => app.uses(name)) && (await developmentScript(app))),
    ),
  async recipe(app, scripts) {
    const [start, file] = [await serverRunBy(app, 'start'), await listeningFile(app)];
    const direct = file && `node ${word(file)}`;
    const development = await developmentScript(app);
    const needed = /--env-file[ =]([\w./-]+)/.exec(start ?? '')?.[1];
    return {
      // Node refuses to start without the file, whatever the variables hold.
      prepare: needed && `test -e ${word(needed)} || touch ${word(needed)}`,
      build: scripts.run('build'),
      production: start ? (withoutNodemon(app, start) ?? scripts.run('start')) : direct,
      development:
        withoutNodemon(app, scripts.lastCommand(development)) ??
        scripts.run(development) ??
        (start === direct ? undefined : direct),
      env: { HOST: LOOPBACK },
    };
  },
});
