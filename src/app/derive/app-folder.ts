import path from 'node:path';
import { glob } from 'tinyglobby';
import type { Environment } from '../../core/context.ts';
import { firstPresent, readTextFile, wayTo } from './folder.ts';
import { dependenciesOf, type Manifest, type Package, readManifest } from './manifest.ts';

export interface NamedText {
  name: string;
  text: string;
}

/** The project that is being read. When `folder` is a checkout, `home` is the user's own copy of it. */
export interface ProjectFolders {
  folder: string;
  home: string;
  env: Environment;
}

const NOT_THE_APP = [
  '**/{node_modules,vendor,venv,env,site-packages,__pycache__,bower_components,dist,build,coverage,tmp}/**',
  '**/{.git,.venv,.looksee,.next,.nuxt,.yarn,.github,.devcontainer}/**',
  '**/{test,tests,__tests__,spec,e2e,cypress,examples,testdata}/**',
  '**/*{.test,.spec,.min,_test}.*',
];
const CODE = [
  '**/*.{js,mjs,cjs,jsx,ts,mts,tsx,vue,svelte,py,php,inc,rb,ru,go,prisma}',
  '{config/,}{config,default,development,database,ormconfig,proxy.conf,proxy.config}.{json,yml,yaml,toml,ini}',
  '{alembic.ini,.proxyrc,.proxyrc.json,bin/www}',
];
const MOST_SOURCES = 1500;
const DEEPEST = 6;
const READ_AT_ONCE = 64;

const byDepth = (one: string, other: string): number =>
  one.split('/').length - other.split('/').length || one.localeCompare(other, 'en', { numeric: true });

/** A folder of a project that may hold an app, and the ways to read it. */
export class AppFolder implements Package {
  #sources?: Promise<NamedText[]>;

  private constructor(
    readonly folder: string,
    readonly project: ProjectFolders,
    readonly manifest: Manifest,
  ) {}

  static async at(folder: string, project: ProjectFolders): Promise<AppFolder> {
    return new AppFolder(folder, project, await readManifest(folder));
  }

  /** The way to it from the project's folder; undefined if it is that folder. */
  get place(): string | undefined {
    return wayTo(this.project.folder, this.folder);
  }

  /** The same folder in the user's own tree. */
  get home(): string {
    return path.join(this.project.home, this.place ?? '');
  }

  /** One of its files, as the project's folder sees it. */
  fromProject(name: string): string {
    return path.posix.join(this.place ?? '', name);
  }

  uses(dependency: string): boolean {
    return dependency in dependenciesOf(this);
  }

  /** Whether any of its package's scripts matches. */
  runs(program: RegExp): boolean {
    return Object.values(this.manifest.scripts).some((script) => program.test(script));
  }

  first(...names: string[]): Promise<string | undefined> {
    return firstPresent(this.folder, names);
  }

  async has(...names: string[]): Promise<boolean> {
    return (await this.first(...names)) !== undefined;
  }

  text(name: string): Promise<string> {
    return readTextFile(this.folder, name);
  }

  /** The matching files, the least deep first, without tests, dependencies and what was built. */
  async files(...patterns: string[]): Promise<string[]> {
    const options = { ignore: NOT_THE_APP, deep: DEEPEST, followSymbolicLinks: false, expandDirectories: false };
    return (await glob(patterns, { ...options, cwd: this.folder })).sort(byDepth);
  }

  async read(names: string[]): Promise<NamedText[]> {
    const sources: NamedText[] = [];
    for (let at = 0; at < names.length; at += READ_AT_ONCE) {
      const batch = names.slice(at, at + READ_AT_ONCE).map(async (name) => ({ name, text: await this.text(name) }));
      sources.push(...(await Promise.all(batch)));
    }
    return sources;
  }

  /** Its code and configuration, less the lines that are comments and the packages that lie inside it. */
  sources(): Promise<NamedText[]> {
    this.#sources ??= this.#readSources();
    return this.#sources;
  }

  /** The first of its sources that matches. */
  async sourceWith(pattern: RegExp, name = /./): Promise<NamedText | undefined> {
    return (await this.sources()).find((source) => name.test(source.name) && pattern.test(source.text));
  }

  async #readSources(): Promise<NamedText[]> {
    const [names, packages] = await Promise.all([this.files(...CODE), this.files('*/**/package.json')]);
    const inner = packages.map((file) => `${path.posix.dirname(file)}/`);
    const isOwn = (name: string) => /\.(?:py|php|rb|go)$/.test(name) || !inner.some((at) => name.startsWith(at));
    const sources = await this.read(names.filter(isOwn).slice(0, MOST_SOURCES));
    return sources.map(({ name, text }) => ({ name, text: text.replace(/^[ \t]*(?:\/\/|#|\/?\*).*/gm, '') }));
  }
}
