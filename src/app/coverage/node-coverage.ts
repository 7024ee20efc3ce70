import fs from 'node:fs/promises';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath, pathToFileURL } from 'node:url';
import type { Environment } from '../../core/context.ts';
import type { CoverageSink, ServedCode } from '../../core/coverage.ts';
import { swallow } from '../../host/debug-log.ts';
import { readText } from '../../host/files.ts';
import { withPreload } from '../../host/installation.ts';
import { isAlive } from '../../host/processes.ts';
import { scriptsBehind } from './prerendered.ts';
import {
  type CoveragePreloadOptions,
  PRELOAD_OPTIONS_VARIABLE,
  type ProcessCoverageReport,
  type ScriptReport,
} from './protocol.ts';

const ANSWER_MS = 15_000;

function servedOf({ url: given, text = '', mapUrl }: ScriptReport): ServedCode {
  const url = path.isAbsolute(given) ? pathToFileURL(given).href : given;
  const map = async () => {
    if (mapUrl?.startsWith('data:')) return (await fetch(mapUrl)).text();
    // Turbopack and webpack write a map beside a server's chunk, and do not always name it there.
    return readText(fileURLToPath(new URL(mapUrl || `${url}.map`, url)));
  };
  return { url, text, map: () => map().catch(swallow) };
}

/** What the Node processes of one started app run, its build's included. `preload.ts` is the other end. */
export class NodeCoverage {
  readonly #served = new Map<string, ServedCode>();
  readonly #ofBuild: ScriptReport[] = [];

  constructor(
    private readonly folder: string,
    private readonly root: string,
  ) {}

  /** The environment in which a command's Node processes count. */
  counting(env: Environment, stage: CoveragePreloadOptions['stage']): Environment {
    const options: CoveragePreloadOptions = { folder: this.folder, root: this.root, stage };
    const NODE_OPTIONS = withPreload(env.NODE_OPTIONS, 'coverage');
    return { ...env, NODE_OPTIONS, [PRELOAD_OPTIONS_VARIABLE]: JSON.stringify(options) };
  }

  async #named(extension: string): Promise<string[]> {
    return (await fs.readdir(this.folder)).filter((name) => name.endsWith(extension)).sort();
  }

  /** Resolves to false if some process did not answer. */
  async #askAll(): Promise<boolean> {
    const asked = async (extension: string) =>
      (await this.#named(extension)).map((name) => Number.parseInt(name, 10)).filter(isAlive);
    for (const pid of await asked('.here')) await fs.writeFile(path.join(this.folder, `${pid}.ask`), '');
    for (const end = Date.now() + ANSWER_MS; Date.now() < end; await sleep(10)) {
      if ((await asked('.ask')).length === 0) return true;
    }
    return false;
  }

  /** Tells what ran since the last time. What a build rendered ahead counts for the `pages` that the browser loaded. */
  async tell(coverageSink: CoverageSink, pages: string[]): Promise<void> {
    if (!(await this.#askAll())) coverageSink.blind('The server did not say what it ran.');
    const ran: ScriptReport[] = [];
    for (const name of await this.#named('.json')) {
      const file = path.join(this.folder, name);
      const { stage, scripts }: ProcessCoverageReport = JSON.parse(await fs.readFile(file, 'utf8'));
      await fs.rm(file);
      for (const script of scripts) if (!this.#served.has(script.hash)) this.#served.set(script.hash, servedOf(script));
      (stage === 'build' ? this.#ofBuild : ran).push(...scripts);
    }
    const urlOf = ({ hash }: ScriptReport) => (this.#served.get(hash) as ServedCode).url;
    const seen = await scriptsBehind(pages, this.#ofBuild.map(urlOf));
    for (const { hash, functions } of [...ran, ...this.#ofBuild.filter((script) => seen.has(urlOf(script)))]) {
      await coverageSink.script(this.#served.get(hash) as ServedCode, functions, 'server');
    }
  }
}
