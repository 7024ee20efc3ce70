import { LIMITS } from '../../../core/limits.ts';
import { addressMayWrite } from '../../../core/writes.ts';

const A_FILE = /^[^?]*\.(?!(?:html?|php|aspx?|jsp)\b)[a-z][a-z\d]{1,4}(?:$|\?)/i;
const SIGN_IN_ELSEWHERE =
  /\/(?:o?auth\d?|login|signin|accounts|connect)\/(?:\w+\/)?(?:google|github|gitlab|facebook|twitter|linkedin|microsoft|apple|discord|okta|auth0)/i;

/** Whether a link leads to a file, or sends the visitor on to another site to sign in. */
export const isNoPage = (link: string): boolean => A_FILE.test(link) || SIGN_IN_ELSEWHERE.test(link);

/** A list of a hundred products is one kind of page. */
const MOST_OF_A_KIND = 3;
/** More pages in one folder than a menu has may be one kind too, such as profiles by name. */
const FIRST_OF_A_FOLDER = 12;

function countIn(counts: Map<string, number>, key: string): number {
  const count = (counts.get(key) ?? 0) + 1;
  counts.set(key, count);
  return count;
}

const FILE_ROUTES = [
  /^(?:src\/)?app\/((?:.*\/)?)page\.(?:[jt]sx?|mdx)$/,
  /^src\/routes\/((?:.*\/)?)\+page[.\w]*$/,
  /^(?:src\/|app\/)?pages\/(?!api\/|_)(.*?)(?:index)?\.(?:astro|vue|mdx?|[jt]sx)$/,
  /^public\/(.*\.html)$/,
  /^(?!(?:.*\/)?templates\/)(.*\.html)$/,
];

/** The routes that changed files stand for in the frameworks that route by file. No link need lead to them. */
export function routesOfFiles(files: string[]): string[] {
  return files.flatMap((file) => {
    const route = FILE_ROUTES.map((pattern) => pattern.exec(file)?.[1]).find((found) => found !== undefined);
    if (route === undefined || /[[\]@$]/.test(route)) return [];
    return [encodeURI(`/${route.replace(/\([^)]*\)\//g, '').replace(/(?:^|\/)index\.html$|\/$/, '')}`)];
  });
}

/** The routes to start from, for an app whose first page is `home`. Under a base path, a file's route is below that. */
export function underHome([first = '/', ...guessed]: string[], home: string | undefined): string[] {
  if (!home || first !== '/') return [first, ...guessed];
  return [home, ...guessed.map((route) => (home.endsWith('/') ? home + route.slice(1) : route))];
}

/** The same for the ways of writing one route. */
export const routeIdentity = (link: string): string => link.replace(/\/(?:index\.html)?(?=$|\?)/, '');

/** Which routes to check next, within the bounds. */
export class CrawlQueue {
  /** How many routes were found beyond the bounds. */
  leftOut = 0;
  readonly #seen = new Set<string>();
  readonly #kinds = new Map<string, number>();
  readonly #folders = new Map<string, number>();
  /** The routes that wait for the end of the next wave. */
  readonly #later: string[] = [];
  #taken = 0;
  #depth = 0;

  /** No other route goes before the `starts`. */
  constructor(private readonly starts: string[] = []) {}

  #take(links: string[]): string[] {
    const wave = links.slice(0, LIMITS.crawledRoutes.value - this.#taken);
    this.#taken += wave.length;
    this.leftOut += links.length - wave.length;
    return wave;
  }

  /** The next wave: those of `links` that are new. */
  next(links: string[]): string[] {
    const wave: string[] = [];
    const [depth, waiting] = [this.#depth++, this.#later.splice(0)];
    for (const link of links) {
      const identity = routeIdentity(link);
      if (this.#seen.has(identity) || link.startsWith('//') || isNoPage(link) || addressMayWrite(link)) continue;
      this.#seen.add(identity);
      const kind = identity.replace(/=[^&]*/g, '').replace(/\/[^/]*\d[^/]*/g, '/*');
      const folder = kind.replace(/\/[^/?]*(?:\?.*)?$/, '');
      if (depth > LIMITS.crawlDepth.value || countIn(this.#kinds, kind) > MOST_OF_A_KIND) this.leftOut++;
      else if (folder && !this.starts.includes(link) && countIn(this.#folders, folder) > FIRST_OF_A_FOLDER)
        this.#later.push(link);
      else wave.push(link);
    }
    wave.push(...waiting);
    return this.#take(wave.length > 0 ? wave : this.#later.splice(0));
  }
}
