import path from 'node:path';
import { wordsOf } from './command-line.ts';
import { portIn } from './declared/declaration.ts';
import type { Member } from './lineup.ts';
import { apiPortsOf, ownPortOf } from './ports.ts';
import { programsRunBy } from './script-calls.ts';
import { nodeGround } from './stacks/node.ts';
import { withoutNodemon } from './stacks/node-server.ts';
import type { Part } from './way.ts';

const API_NAME = /api|server|back|mock/i;
const MOCK_SERVER = /^(?:json-server|mockoon-cli start|prism mock)\b/;
const RUNS_A_FILE = /^(?:node|nodemon|tsx|ts-node(?:-dev)?|babel-node|bun)\b/;

/** The API that a front end has as another script of its own package. */
async function scriptedApi(part: Part): Promise<Member | undefined> {
  const { app } = part;
  const { shared, scripts } = await nodeGround(app);
  for (const [name, command] of Object.entries(app.manifest.scripts)) {
    const program = (await programsRunBy({ folder: app.folder, command })).at(-1);
    if (program?.folder !== app.folder || /test|e2e|prod|ssr/.test(name)) continue;
    const files = API_NAME.test(name) && RUNS_A_FILE.test(program.command) ? wordsOf(program.command).slice(1) : [];
    const texts = await app.read(files.flatMap((file) => [file, `${file}.js`, `${file}/index.js`]));
    if (!MOCK_SERVER.test(program.command) && !texts.some(({ text }) => /\.listen\(/.test(text))) continue;
    const serve = { folder: app.folder, command: withoutNodemon(app, program.command) ?? scripts.run(name) ?? '' };
    const how = `its script "${name}"`;
    return {
      ...part,
      name,
      ways: [{ ...shared, kind: 'development', how, serve, port: portIn(program.command) ?? 'own' }],
    };
  }
  return undefined;
}

/** The servers of a project that its front end calls, each at the port where the front end expects it. */
export async function companionsOf(frontend: Part, servers: Part[]): Promise<Member[]> {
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
    const ways = (await part.stack.ways(part.app)).map((way) => ({ ...way, port }));
    return { ...part, name: path.basename(part.app.place ?? 'api'), ways };
  });
  return (await Promise.all(members)).filter(({ ways }) => ways.length > 0);
}
