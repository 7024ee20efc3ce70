import { createHash } from 'node:crypto';
import type { CoverageSink, ServedCode } from '../../core/coverage.ts';
import { swallow } from '../../host/debug-log.ts';

interface AnnouncedFile {
  sourceMapURL?: string;
  startLine: number;
  startColumn: number;
}

const LIBRARY = /node_modules|\/@vite\/|\/@react-refresh/;
/** Each session loads the same files again, and they are read and traced only once. */
const known = new WeakMap<CoverageSink, Map<string, Promise<ServedCode | undefined>>>();

/** The app's own scripts and style sheets, as a session's tabs announce them. */
export class ServedFiles {
  readonly #known: Map<string, Promise<ServedCode | undefined>>;
  readonly #baseUrl: string;
  readonly #fetch: (url: string) => Promise<string>;

  constructor(coverageSink: CoverageSink, baseUrl: string, fetch: (url: string) => Promise<string>) {
    this.#known = known.get(coverageSink) ?? new Map();
    known.set(coverageSink, this.#known);
    this.#baseUrl = baseUrl;
    this.#fetch = fetch;
  }

  isOwn(url: string): boolean {
    return URL.canParse(url) && new URL(url).hostname === new URL(this.#baseUrl).hostname;
  }

  #served(url: string, text: string, { sourceMapURL, startLine, startColumn }: AnnouncedFile): ServedCode {
    const read = async (reference: string) =>
      reference.startsWith('data:') ? (await fetch(reference)).text() : this.#fetch(new URL(reference, url).href);
    const map = sourceMapURL ? () => read(sourceMapURL).catch(swallow) : undefined;
    return { url, text, map, line: startLine + startColumn > 0 ? startLine : undefined };
  }

  /** Undefined for a library's, and for another site's. */
  script(script: AnnouncedFile & { url: string; hash: string }, read: () => Promise<string>) {
    const { url, hash, startLine } = script;
    if (LIBRARY.test(url) || !(this.isOwn(url) || url.startsWith('webpack-internal:'))) return undefined;
    const key = `${url} ${startLine} ${hash}`;
    const again = () =>
      read().then(
        (text) => this.#served(url, text, script),
        () => undefined,
      );
    // The page that announced it first may have gone before it was read.
    const served = this.#known.get(key)?.then((one) => one ?? again()) ?? again();
    this.#known.set(key, served);
    return served;
  }

  async sheet(
    sheet: AnnouncedFile & { sourceURL: string },
    read: () => Promise<string>,
  ): Promise<ServedCode | undefined> {
    const url = sheet.sourceURL || this.#baseUrl;
    const text = this.isOwn(url) && !LIBRARY.test(url) ? await read().catch(() => '') : '';
    if (!text) return undefined;
    const key = `${url} ${createHash('sha1').update(text).digest('hex')}`;
    if (!this.#known.has(key)) this.#known.set(key, Promise.resolve(this.#served(url, text, sheet)));
    return this.#known.get(key);
  }
}
