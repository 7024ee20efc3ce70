import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { pipeline } from 'node:stream/promises';

const TYPES: Record<string, string> = {
  '.html': 'text/html; charset=utf-8',
  '.htm': 'text/html; charset=utf-8',
  '.css': 'text/css; charset=utf-8',
  '.js': 'text/javascript; charset=utf-8',
  '.mjs': 'text/javascript; charset=utf-8',
  '.txt': 'text/plain; charset=utf-8',
  '.json': 'application/json',
  '.map': 'application/json',
  '.webmanifest': 'application/manifest+json',
  '.xml': 'application/xml',
  '.pdf': 'application/pdf',
  '.wasm': 'application/wasm',
  '.svg': 'image/svg+xml',
  '.png': 'image/png',
  '.jpg': 'image/jpeg',
  '.jpeg': 'image/jpeg',
  '.gif': 'image/gif',
  '.webp': 'image/webp',
  '.avif': 'image/avif',
  '.ico': 'image/x-icon',
  '.woff': 'font/woff',
  '.woff2': 'font/woff2',
  '.ttf': 'font/ttf',
  '.otf': 'font/otf',
  '.mp3': 'audio/mpeg',
  '.mp4': 'video/mp4',
  '.webm': 'video/webm',
};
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
  return http.createServer(async (request, response) => {
    try {
      const { status, file, location } = answerTo(request, folder, singlePage);
      const type = TYPES[file ? path.extname(file).toLowerCase() : '.txt'] ?? 'application/octet-stream';
      response.writeHead(status, { 'content-type': type, 'cache-control': 'no-cache', ...(location && { location }) });
      if (file) await pipeline(fs.createReadStream(file), response);
      else response.end(http.STATUS_CODES[status]);
    } catch {
      // The address could not be decoded, or the browser left before the file was sent.
      if (!response.headersSent) response.writeHead(400);
      response.end();
    }
  });
}
