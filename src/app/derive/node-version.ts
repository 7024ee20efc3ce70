import os from 'node:os';
import path from 'node:path';
import semver from 'semver';
import { glob } from 'tinyglobby';
import type { Environment } from '../../core/context.ts';
import { readTextFile, upToRepository } from './folder.ts';
import { readOtherFields } from './manifest.ts';
import { findPrograms, outputOf } from './programs.ts';

/** Looksee loads code of its own into the app's processes, which an older Node cannot run. */
const USABLE = '>=18';

/** The versions of Node that the project asks for, the narrowest first. Any release of a pinned major will do. */
async function wantedVersions(folder: string): Promise<{ range: string; source: string }[]> {
  const found = (await upToRepository(folder)).map(async (at) => {
    const { engines, volta } = await readOtherFields(at);
    const pins = {
      '.nvmrc': await readTextFile(at, '.nvmrc'),
      '.node-version': await readTextFile(at, '.node-version'),
      '.tool-versions': /^node(?:js)?\s+(.*)/m.exec(await readTextFile(at, '.tool-versions'))?.[1],
      volta: volta?.node,
    };
    const majors = Object.entries(pins).map(([source, pin = '']) => ({ source, range: /^v?(\d+)/m.exec(pin)?.[1] }));
    return [...majors, { source: 'engines', range: engines?.node }];
  });
  const wanted = (await Promise.all(found)).flat();
  return wanted.flatMap(({ source, range }) => (range && semver.validRange(range) ? { source, range } : []));
}

/** The Node programs that version managers keep, and those in the usual places for one unpacked by hand. */
async function managedNodes(env: Environment): Promise<string[]> {
  const home = env.HOME ?? os.homedir();
  const data = env.XDG_DATA_HOME ?? path.join(home, '.local/share');
  const places: [string | undefined, string][] = [
    [env.NVM_DIR ?? path.join(home, '.nvm'), 'versions/node/*'],
    [env.FNM_DIR ?? path.join(data, 'fnm'), 'node-versions/*/installation'],
    [path.join(home, 'Library/Application Support/fnm'), 'node-versions/*/installation'],
    [env.VOLTA_HOME ?? path.join(home, '.volta'), 'tools/image/node/*'],
    [env.ASDF_DATA_DIR ?? path.join(home, '.asdf'), 'installs/nodejs/*'],
    [env.MISE_DATA_DIR ?? path.join(data, 'mise'), 'installs/node/*'],
    [env.RUNNER_TOOL_CACHE, 'node/*/*'],
    [path.join(env.HOMEBREW_PREFIX ?? '/opt/homebrew', 'opt'), 'node*'],
    ['/opt', 'node*'],
  ];
  const found = places.map(([cwd, pattern]) => (cwd ? glob(`${pattern}/bin/node`, { cwd, absolute: true }) : []));
  return (await Promise.all(found)).flat();
}

export interface NodeChoice {
  /** The folder of the Node to put first on `PATH`, where the one that is there will not do. */
  folder?: string;
  remark?: string;
}

/** Finds an installed Node of the version that `.nvmrc`, `engines` and the like ask for. */
export async function chooseNode(folder: string, env: Environment): Promise<NodeChoice> {
  const wanted = await wantedVersions(folder);
  const [narrowest] = wanted;
  if (!narrowest) return {};
  const withVersion = async (program: string) => ({
    program,
    version: program === process.execPath ? process.version : await outputOf(program, ['--version'], os.tmpdir(), env),
  });
  const [first, ...others] = await findPrograms('node', env);
  const current = (first && (await withVersion(first)).version) || process.version;
  if (semver.satisfies(current, narrowest.range)) return {};

  const installed = (await Promise.all([...others, ...(await managedNodes(env))].map(withVersion)))
    .flatMap(({ program, version = '' }) => (semver.satisfies(version, USABLE) ? { program, version } : []))
    .sort((one, other) => semver.rcompare(one.version, other.version));
  for (const { range } of wanted) {
    if (semver.satisfies(current, range)) break;
    const match = installed.find(({ version }) => semver.satisfies(version, range));
    if (match) return { folder: path.dirname(match.program) };
  }
  return {
    remark: `${narrowest.source} asks for Node ${narrowest.range}. None that Looksee can use is installed, so ${current} is used.`,
  };
}
