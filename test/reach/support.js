import { edited } from '../coverage/support.js';
import { repository } from '../verify/support.js';

/** A committed app and then a change to it, which each file marks as `«old¦new»`. */
export function changedApp(files, config, env) {
  const at = (isHead) => Object.fromEntries(Object.entries(files).map(([name, text]) => [name, edited(text)(isHead)]));
  const app = repository(at(false), config, env);
  app.write(at(true));
  return app;
}

export const tried = ({ run }) => run.cells.filter(({ reached }) => reached).map(({ flow }) => flow);

/** Answers by `routes`, whose handlers return markup, `{ to }` or `{ status, html }`. */
export const FRAME = `const sessions = {};
module.exports = (routes) =>
  require('node:http').createServer(async (request, response) => {
    const id = /visit=(\\S+)/.exec(request.headers.cookie ?? '')?.[1] ?? require('node:crypto').randomUUID();
    const url = new URL(request.url, 'http://app');
    const form = Object.fromEntries(new URLSearchParams(await require('node:stream/consumers').text(request)));
    const headers = { 'content-type': 'text/html; charset=utf-8', 'set-cookie': 'visit=' + id + '; Path=/' };
    try {
      const route = routes[request.method + ' ' + url.pathname] ?? routes.otherwise ?? (() => ({ status: 404, html: 'Nothing here' }));
      const answer = await route({ session: (sessions[id] ??= { id }), form, query: url.searchParams });
      if (answer.to) return response.writeHead(303, { ...headers, location: answer.to }).end();
      response.writeHead(answer.status ?? 200, headers).end('<!doctype html><link rel="icon" href="data:,">' + (answer.html ?? answer));
    } catch (error) {
      console.error(error);
      response.writeHead(500).end('Broken');
    }
  }).listen(process.env.PORT, '127.0.0.1');`;

const APIARY = `const { keepers } = require('./seed.js');
const door = (words = '') => '<h1>Apiary</h1><p>' + words + '</p><form method="post" action="/enter">' +
  '<label>Keeper <input name="keeper"></label><label>Password <input name="word" type="password"></label><button>Log in</button></form>';
const inside = (route) => (request) => (request.session.keeper ? route(request) : { to: '/enter' });
function honey() {
  return '<p>' + [4, 5].length + ' jars</p>';
}
function accounts() {
  return '<p>Dues are paid in spring.</p>';
}
require('./frame.js')({
  'GET /': inside(({ session }) => '<a href="/leave">Leave</a> <a href="/honey">Honey</a>' + (session.keeper.treasurer ? '<a href="/dues">Dues</a>' : '')),
  'GET /enter': () => door(),
  'POST /enter': ({ session, form }) => {
    session.keeper = keepers.find((one) => one.username === form.keeper && one.password === form.word);
    return session.keeper ? { to: '/' } : door('Wrong keeper or password.');
  },
  'GET /leave': ({ session }) => { session.keeper = undefined; return '<p>Goodbye</p>'; },
  'GET /honey': inside(() => honey()),
  'GET /dues': inside(({ session }) => (session.keeper.treasurer ? accounts() : { status: 403, html: 'Not yours' })),
});`;

/** An app with two roles behind a form. Its first link ends the session, and shows no sign of that. */
export const apiary = (from = 'Apiary', to = from) => ({
  'frame.js': FRAME,
  'server.js': APIARY.replace(from, () => `«${from}¦${to}»`),
  'seed.js': `exports.keepers = [
  { username: 'novice', password: 'smoke-and-veil' },
  { username: 'steward', password: 'wax-and-comb', treasurer: true },
];`,
});
