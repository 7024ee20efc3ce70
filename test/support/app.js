import http from 'node:http';
import { onTestFinished } from 'vitest';

/** An HTML document; its script gets `$` for `querySelector`. */
export function html(body, script = '') {
  return `<!doctype html><html lang="en"><meta charset="utf-8"><title>Test app</title>${body}
    <script>const $ = (selector) => document.querySelector(selector); ${script}</script></html>`;
}

/** An app is a table of routes, or one page. */
export const routesOf = (app) => (typeof app === 'string' ? { '/': app } : app);

function respond(route, request, response) {
  if (typeof route === 'function') return route(request, response);
  const {
    status = 200,
    afterMs = 0,
    headers = {},
    json,
    text = '',
  } = typeof route === 'string' ? { text: route } : route;
  const type = json === undefined ? 'text/html; charset=utf-8' : 'application/json';
  const body = json === undefined ? text : JSON.stringify(json);
  setTimeout(() => response.writeHead(status, { 'content-type': type, ...headers }).end(body), afterMs);
}

/**
 * Serves routes on loopback until the test ends. A route is HTML, `{status, afterMs, headers, json, text}` or a
 * handler. `routes` is read on each request, so a test can change the app between runs.
 */
export async function serveApp(routes, finished = onTestFinished) {
  const server = http.createServer((request, response) => {
    respond(routes[request.url.split('?')[0]] ?? { status: 404, text: 'No such route' }, request, response);
  });
  await new Promise((listening) => server.listen(0, '127.0.0.1', listening));
  finished(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, server };
}
