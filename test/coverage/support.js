import { Session } from 'node:inspector/promises';
import vm from 'node:vm';
import { repository } from '../verify/support.js';

export const page = (body, script = '') =>
  `<!doctype html>\n<title>Shop</title>\n${body}\n${script && `<script src="${script}"></script>`}\n`;

/** Serves `public/` as it is, and hands `/api/` to `api.js`. It notes each request that could write in `$WRITES`. */
const SERVER = `
const fs = require('node:fs');
const TYPES = { js: 'text/javascript', css: 'text/css', html: 'text/html; charset=utf-8' };
const server = require('node:http').createServer((request, response) => {
  const name = request.url.split('?')[0];
  if (request.method !== 'GET' && process.env.WRITES) fs.appendFileSync(process.env.WRITES, request.method + ' ' + name + '\\n');
  if (name.startsWith('/api/')) return require('./api.js')(request, response);
  const file = 'public' + (name === '/' ? '/index.html' : name);
  if (!fs.existsSync(file)) return response.writeHead(404).end('No such file');
  response.writeHead(200, { 'content-type': TYPES[file.split('.').pop()] ?? 'application/json' }).end(fs.readFileSync(file));
});
server.on('upgrade', (request, socket) => {
  const key = request.headers['sec-websocket-key'] + '258EAFA5-E914-47DA-95CA-C5AB0DC85B11';
  const accept = require('node:crypto').createHash('sha1').update(key).digest('base64');
  socket.write('HTTP/1.1 101 OK\\r\\nUpgrade: websocket\\r\\nConnection: Upgrade\\r\\nSec-WebSocket-Accept: ' + accept + '\\r\\n\\r\\n');
  socket.on('error', () => {}).on('data', (frame) => (frame[0] & 15) === 1 && fs.appendFileSync(process.env.WRITES, 'MESSAGE\\n'));
});
server.listen(process.env.PORT, '127.0.0.1');
`;

/** A committed site, and then a change to it: each file is a text, or a function of whether it is the head. */
export function changedSite(files, config, env) {
  const at = (isHead) =>
    Object.fromEntries(
      Object.entries(files).map(([name, file]) => [name, typeof file === 'function' ? file(isHead) : file]),
    );
  const app = repository({ 'server.js': SERVER, ...at(false) }, config, env);
  app.write(at(true));
  return app;
}

/** A file in which `«old¦new»` is what the change edits. */
export const edited = (text) => (isHead) => text.replace(/«(.*?)¦(.*?)»/gs, isHead ? '$2' : '$1');

/** Runs a script in this process, and tells the ledger its counts. Only a `load` listener is called. */
export async function runScript(ledger, script) {
  const session = new Session();
  session.connect();
  await session.post('Profiler.enable');
  await session.post('Profiler.startPreciseCoverage', { callCount: true, detailed: true });
  vm.runInNewContext(script.text, { on: (event, handler) => event === 'load' && handler() }, script.url);
  const { result } = await session.post('Profiler.takePreciseCoverage');
  session.disconnect();
  await ledger.script(script, result.findLast(({ url }) => url === script.url).functions, 'browser');
}
