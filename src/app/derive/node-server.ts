import { textOf } from './folder.ts';
import type { Framework } from './frameworks.ts';
import type { Package } from './manifest.ts';
import { LOOPBACK, word } from './shell.ts';

const USUAL_ENTRIES = ['server', 'app', 'index', 'src/server', 'src/app', 'src/index'].flatMap((stem) =>
  ['js', 'mjs', 'cjs'].map((extension) => `${stem}.${extension}`),
);
/** A `start` script that runs one of these opens no port, or not for a browser. */
const NOT_A_SERVER = /^(?:electron|expo|react-native|tsc|tsup|rollup)\b/;

async function listeningFile({ folder, manifest }: Package): Promise<string | undefined> {
  for (const name of [manifest.main ?? [], USUAL_ENTRIES].flat()) {
    if (/\.listen\(/.test(await textOf(folder, name))) return name;
  }
  return undefined;
}

const hasStart = ({ manifest: { scripts } }: Package): boolean =>
  Boolean(scripts.start) && !NOT_A_SERVER.test(scripts.start ?? '');

/** Any package that serves itself. It is trusted to listen on `PORT`. */
export const NODE_SERVER: Framework = {
  name: 'Node',
  recognises: async (app) => hasStart(app) || (await listeningFile(app)) !== undefined,
  async recipe(app, scripts) {
    const serve = (hasStart(app) && scripts.run('start')) || `node ${word((await listeningFile(app)) ?? '.')}`;
    return {
      production: { build: scripts.run('build'), serve },
      development: scripts.run('dev'),
      env: { HOST: LOOPBACK },
    };
  },
};
