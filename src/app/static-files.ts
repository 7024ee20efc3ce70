import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import send from 'send';

/** `..`, and hidden files such as a copied `.env`. */
const HIDDEN = /[/\\]\.(?!well-known\/)/;

type FileAnswer = { status: number; file?: string; location?: string };

function isFile(file: string): boolean {
  return fs.existsSync(file) && fs.statSync(file).isFile();
}

function answerTo(request: http.IncomingMessage, folder: string, singlePage: boolean): FileAnswer {
  if (request.method !== 'GET' && request.method !== 'HEAD') return { status: 405 };
  const { pathname, search } = new URL(`http://app${request.url}`);
  const route = decodeURIComponent(pathname);
  if (HIDDEN.test(route)) return { status: 404 };
  const at = (name: string) => path.join(folder, name);
  const file = (route.endsWith('/') ? [`${route}index.html`] : [route, `${route}.html`]).map(at).find(isFile);
  if (file) return { status: 200, file };
  // Without the slash, the page's relative links would start from its parent.
  if (isFile(at(`${route}/index.html`))) return { status: 301, location: `${pathname.replace(/^\/+/, '/')}/${search}` };
  const wantsPage = request.headers.accept?.includes('text/html');
  if (singlePage && wantsPage && isFile(at('index.html'))) return { status: 200, file: at('index.html') };
  return { status: 404, file: [at('404.html')].find(isFile) };
}

/** Serves a folder as static hosts do. With `singlePage`, an unknown page is `index.html`; a missing asset stays 404. */
export function staticServer(folder: string, singlePage: boolean): http.Server {
  return http.createServer((request, response) => {
    try {
      const { status, file, location } = answerTo(request, folder, singlePage);
      response.statusCode = status;
      if (location) response.setHeader('location', location);
      response.setHeader('cache-control', 'no-cache');
      if (!file) return void response.end(http.STATUS_CODES[status]);
      // A checkout's files are dated anew each time, so nothing is judged fresh by its date.
      const options = { root: folder, dotfiles: 'allow', etag: false, lastModified: false } as const;
      send(request, encodeURIComponent(path.relative(folder, file)), options).pipe(response);
    } catch {
      // The address could not be decoded.
      response.writeHead(400).end();
    }
  });
}
