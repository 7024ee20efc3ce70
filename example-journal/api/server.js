// The journal's API. Its port is written here and in web/server.js, as it is in many projects.
import { createHmac } from 'node:crypto';
import http from 'node:http';
import { json } from 'node:stream/consumers';
import { database, hashOf } from './database.js';

const sessionOf = (email) => `${email}:${createHmac('sha256', process.env.SESSION_SECRET).update(email).digest('hex')}`;

function gardenerOf(request) {
  const [, session, email] = /session=(([^:]+):\w+)/.exec(request.headers.cookie ?? '') ?? [];
  return session && session === sessionOf(email) ? email : undefined;
}

function signIn({ email, password }, response) {
  const known = database.get('select 1 from gardeners where email = ? and password_hash = ?', [
    email,
    hashOf(email, password),
  ]);
  if (!known) return [401, { error: 'Wrong email or password' }];
  response.setHeader('set-cookie', `session=${sessionOf(email)}; HttpOnly; SameSite=Strict; Path=/`);
  return [200, {}];
}

function addEntry(gardener, { text }) {
  database.run('insert into entries (gardener, text) values (?, ?)', [gardener, text.trim()]);
  return [201, {}];
}

async function route(request, response) {
  if (request.url === '/api/session' && request.method === 'POST') return signIn(await json(request), response);
  if (request.url !== '/api/entries') return [404, { error: 'No such route' }];
  const gardener = gardenerOf(request);
  if (!gardener) return [401, { error: 'Sign in first' }];
  if (request.method === 'POST') return addEntry(gardener, await json(request));
  return [200, database.all('select text from entries where gardener = ? order by id', gardener)];
}

http
  .createServer(async (request, response) => {
    const [status, body] = await route(request, response).catch((error) => {
      console.error(error);
      return [500, { error: 'Something went wrong' }];
    });
    response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
  })
  .listen(4000, '127.0.0.1');
