import { randomBytes } from 'node:crypto';
import path from 'node:path';
import { serveStatic } from '@hono/node-server/serve-static';
import { Hono } from 'hono';
import { playwrightCli } from '../browser/launch/playwright-cli.ts';
import type { RunFile } from './dashboard/run-files.ts';
import { ownSiteOnly } from './guard.ts';
import { listenHttp } from './listen.ts';
import { sendFile } from './send-file.ts';

/**
 * Playwright's viewer replays captured pages in its own origin, and needs a real one for its service worker. So it gets
 * a port of its own, where there is nothing but the viewer and the traces that were opened, each under a random name.
 */
export class TraceViewer {
  readonly #traces = new Map<string, RunFile>();
  #port?: Promise<number>;

  constructor(private readonly signal: AbortSignal) {}

  async addressOf(trace: RunFile): Promise<string> {
    this.#port ??= this.#start();
    const known = [...this.#traces].find(([, { file }]) => file === trace.file)?.[0];
    const name = known ?? `${randomBytes(16).toString('hex')}.zip`;
    this.#traces.set(name, trace);
    const origin = `http://127.0.0.1:${await this.#port}`;
    return `${origin}/index.html?trace=${encodeURIComponent(`${origin}/traces/${name}`)}`;
  }

  #start(): Promise<number> {
    const app = new Hono()
      .use(ownSiteOnly())
      .get('/traces/:name', (context) => {
        const trace = this.#traces.get(context.req.param('name'));
        return trace ? sendFile(context, trace) : context.notFound();
      })
      .get('*', serveStatic({ root: path.join(path.dirname(playwrightCli()), 'lib/vite/traceViewer') }));
    return listenHttp(app, { port: 0, signal: this.signal });
  }
}
