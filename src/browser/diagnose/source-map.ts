import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { AnyMap, originalPositionFor, type TraceMap } from '@jridgewell/trace-mapping';
import type { ConsoleEntry } from '../../core/capture.ts';
import { swallow } from '../../host/debug-log.ts';
import type { FlowContext } from '../flow/flow-context.ts';
import { fetchFromApp } from '../session/fetch-from-app.ts';
import { findInTemplates } from './find-template.ts';

interface ScriptPosition {
  url: string;
  line: number;
  column: number;
}

const STACK_FRAME = /(?:\(|at (?:async )?)((?:https?|file|webpack-internal|about|rsc):\/\/\S+?):(\d+):(\d+)\)?$/gm;
/** React replays a server component's error in the browser, with the server's file inside each frame's address. */
const SERVER_FRAME = /^(?:about|rsc):\/\/React\/[^/]+\/(.+?)(?:\?\d+)?$/;
const MAP_COMMENT = /\/\/[#@] sourceMappingURL=(\S+)\s*$/;
const LIBRARY = /node_modules|^\.next\/|\/\.vite\/deps\/|^\/?@/;
const MOST_FRAMES = 6;
const FETCH_MS = 3000;

function placesOf({ stack, text, sourceUrl, line, column = 1 }: ConsoleEntry): ScriptPosition[] {
  const frames = [...(stack ?? text).matchAll(STACK_FRAME)].map(([, url = '', line, column]) => ({
    url,
    line: Number(line),
    column: Number(column),
  }));
  return [...frames.slice(0, MOST_FRAMES), ...(sourceUrl && line ? [{ url: sourceUrl, line, column }] : [])];
}

export const isLibrary = (source: string): boolean => LIBRARY.test(source);

/** Finds where in the project's source an error was raised, through the source maps that the app serves. */
export class SourceLocator {
  readonly #maps = new Map<string, Promise<TraceMap | undefined>>();

  constructor(private readonly ctx: FlowContext) {}

  /** `file:line` of the first frame that is the app's own, else of the first frame. */
  async locate(error: ConsoleEntry): Promise<string | undefined> {
    const { refusedScript, text } = error;
    const { logs, shared } = this.ctx;
    if (refusedScript && !error.line)
      return text.includes(refusedScript) ? undefined : this.ctx.shortUrl(refusedScript);
    const { lineText, line = 0 } = (await logs.map(({ syntaxErrors }) => syntaxErrors.get(error)).find(Boolean)) ?? {};
    const written = lineText && (await findInTemplates(shared.cwd, lineText, line).catch(swallow));
    if (written) return written;
    let fallback: string | undefined;
    for (const place of placesOf(error)) {
      const found = await this.#original(place);
      if (!LIBRARY.test(found)) return found;
      fallback ??= found;
    }
    return fallback;
  }

  async #original({ url, line, column }: ScriptPosition): Promise<string> {
    const serverFile = SERVER_FRAME.exec(url)?.[1];
    const unserved = serverFile ? decodeURI(serverFile) : url.startsWith('webpack-internal:') && url;
    if (!this.#maps.has(url)) this.#maps.set(url, unserved ? this.#askNextForMap(unserved) : this.#loadMap(url));
    const map = await this.#maps.get(url);
    const mapped = map && originalPositionFor(map, { line, column: Math.max(0, column - 1) });
    if (mapped?.source) return `${this.#projectPath(mapped.source)}:${mapped.line}`;
    // The lines of compiled code that nobody can open are of no use.
    return unserved ? this.#projectPath(unserved) : `${this.#projectPath(url)}:${line}`;
  }

  /** Next's development server has the maps of code that it does not serve as files. */
  async #askNextForMap(filename: string): Promise<TraceMap | undefined> {
    const { logs, shared } = this.ctx;
    const asset = logs.flatMap(({ requests }) => requests).find(({ url }) => url.includes('/_next/'));
    if (!asset || LIBRARY.test(filename)) return undefined;
    try {
      const address = new URL(`/__nextjs_source-map?${new URLSearchParams({ filename })}`, shared.baseUrl);
      return new AnyMap((await this.#fetch(address.href)).text);
    } catch {
      return undefined;
    }
  }

  #fetch(url: string) {
    return fetchFromApp(this.ctx.page, this.ctx.shared, url, FETCH_MS);
  }

  async #loadMap(url: string): Promise<TraceMap | undefined> {
    const isPage = this.ctx.log.requests.some((one) => one.resourceType === 'document' && one.url === url);
    // To ask for a page again could repeat what it did.
    if (isPage || url === this.ctx.page.url() || LIBRARY.test(url)) return undefined;
    try {
      const { text, headers } = await this.#fetch(url);
      const reference =
        headers.sourcemap ?? MAP_COMMENT.exec(text.slice(text.lastIndexOf('//# sourceMappingURL=')))?.[1];
      if (!reference) return undefined;
      if (reference.startsWith('data:')) return new AnyMap(await (await fetch(reference)).text(), url);
      const mapUrl = new URL(reference, url).href;
      return new AnyMap((await this.#fetch(mapUrl)).text, mapUrl);
    } catch {
      // With no usable map, the place in the served file is still worth giving.
      return undefined;
    }
  }

  #projectPath(source: string): string {
    const { cwd, baseUrl } = this.ctx.shared;
    if (!URL.canParse(source)) return source;
    const url = new URL(source);
    const isForeign = /^https?:$/.test(url.protocol) && url.origin !== new URL(baseUrl).origin;
    if (isForeign) return url.origin + url.pathname;
    const file = url.protocol === 'file:' ? fileURLToPath(url) : decodeURI(url.pathname).replace(/^\/@fs\//, '/');
    if (file.startsWith(cwd + path.sep)) return path.relative(cwd, file);
    const bare = file.replace(/^\/(?:\[project\]\/|\([^)]*\)\/)?(?:\.\/)?/, '');
    return url.protocol === 'file:' || !bare.includes('.') ? file : bare;
  }
}
