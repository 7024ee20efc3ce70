import path from 'node:path';
import { escapeRegExp } from '../../core/text.ts';
import { shellWords } from './command-line.ts';
import { portIn } from './declared/declaration.ts';
import { wayTo } from './folder.ts';
import { apiPortsOf, ownPortOf } from './ports.ts';
import type { ProcessChoices } from './process-set.ts';
import { programsOfScript } from './script-calls.ts';
import { inFolder, word } from './shell.ts';
import type { StackFolder, StartMethod } from './stack.ts';
import { nodePackageSetup } from './stacks/node.ts';
import { withoutNodemon } from './stacks/node-server.ts';

const API_NAME = /api|server|back|mock/i;
const API_FILE = /^(?:src\/)?(?:server|api|backend)(?:\/(?:index|app|server))?\.[cm]?js$/;
const MOCK_SERVER = /^(?:json-server|mockoon-cli start|prism mock)\b/;
const RUNS_A_FILE = /^(?:node|nodemon|tsx|ts-node(?:-dev)?|babel-node|bun)\b/;

/** The API that a front end has as another script or file of its own package. */
async function scriptedApi(part: StackFolder): Promise<ProcessChoices | undefined> {
  const { app } = part;
  const { shared, scripts } = await nodePackageSetup(app);
  const apiOf = (name: string, how: string, command: string, port?: number): ProcessChoices => {
    const serve = { folder: app.folder, command };
    return { ...part, name, methods: [{ ...shared, kind: 'development', how, serve, port: port ?? 'own' }] };
  };
  for (const name of Object.keys(app.manifest.scripts)) {
    const program = (await programsOfScript(app, name)).at(-1);
    if (program?.folder !== app.folder || /test|e2e|prod|ssr/.test(name)) continue;
    const files =
      (API_NAME.test(name) || name === 'start') && RUNS_A_FILE.test(program.command)
        ? shellWords(program.command).slice(1)
        : [];
    const texts = await app.read(files.flatMap((file) => [file, `${file}.js`, `${file}/index.js`]));
    if (!MOCK_SERVER.test(program.command) && !texts.some(({ text }) => /\.listen\(/.test(text))) continue;
    const serve = withoutNodemon(app, program.command) ?? scripts.run(name) ?? '';
    return apiOf(name, `its script "${name}"`, serve, portIn(program.command));
  }
  const file = (await app.sourceWith(/\.listen\(/, API_FILE))?.name;
  return file ? apiOf('api', file, `node ${word(file)}`) : undefined;
}

/** A front end whose build one of the project's servers hands out, beside its API, as that one process. */
export async function hostedBy(
  frontend: StackFolder,
  built: StartMethod | undefined,
  servers: StackFolder[],
): Promise<ProcessChoices | undefined> {
  if (!built || !frontend.app.place) return undefined;
  const output = new RegExp(`\\b${escapeRegExp(path.basename(frontend.app.place))}["'/, ]+(?:build|dist)\\b`);
  for (const server of servers) {
    const source = await server.app.sourceWith(output);
    if (!source) continue;
    const withFrontend = (method: StartMethod, own: string | undefined, its: string | undefined) =>
      [own, method.root !== built.root && its && inFolder(wayTo(method.root, built.root), its)]
        .filter(Boolean)
        .join(' && ') || undefined;
    // Many hand it out only in production.
    const mode = /NODE_ENV\s*===?\s*["']production/.test(source.text) ? 'NODE_ENV=production ' : '';
    const methods = (await server.stack.methods(server.app)).map((method) => ({
      ...method,
      how: `${method.how}, serving the build of ${frontend.app.place}`,
      install: withFrontend(method, method.install, built.install),
      unlockedInstall: withFrontend(
        method,
        method.unlockedInstall ?? method.install,
        built.unlockedInstall ?? built.install,
      ),
      build: [...(built.build ?? []), ...(method.build ?? [])],
      serve: { ...method.serve, command: mode + method.serve.command },
      env: { ...built.env, ...method.env },
    }));
    return { ...server, name: 'app', methods };
  }
  return undefined;
}

/** The servers of a project that its front end calls, each at the port where the front end expects it. */
export async function companionsOf(frontend: StackFolder, servers: StackFolder[]): Promise<ProcessChoices[]> {
  const called = await apiPortsOf(frontend);
  if (called.length === 0) return [];
  const all = await Promise.all(servers.map(async (part) => ({ part, own: await ownPortOf(part) })));
  const matching = all.filter(({ own }) => own && called.includes(own));
  const named = all.filter(({ part }) => all.length === 1 || API_NAME.test(path.basename(part.app.place ?? '')));
  const chosen = matching.length > 0 ? matching : named;
  if (chosen.length === 0) return [(await scriptedApi(frontend)) ?? []].flat();
  const [onlyCalled] = called.length === 1 && chosen.length === 1 && matching.length === 0 ? called : [];
  const members = chosen.map(async ({ part, own }) => {
    const port = onlyCalled || own || ('own' as const);
    const methods = (await part.stack.methods(part.app)).map((method) => ({ ...method, port }));
    return { ...part, name: path.basename(part.app.place ?? 'api'), methods };
  });
  return (await Promise.all(members)).filter(({ methods }) => methods.length > 0);
}
