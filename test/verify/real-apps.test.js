import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { openLoopback } from '../../src/host/ports.ts';
import { click, open, reads } from '../support/check.js';
import { resolvePeer } from '../support/peers.js';
import { makeProject } from '../support/project.js';
import { expectResult, flow, repository } from './support.js';

const listen = (handler, port) => `require('node:http').createServer(${handler}).listen(${port}, '127.0.0.1');`;
const html = (body) => `<!doctype html><html lang="en"><title>Plants</title><body>${body}`;

const POOL = `const pool = new (require(${JSON.stringify(resolvePeer('pg'))}).Pool)({ connectionString: 'postgres://app@localhost:5432/app' });`;
const apiOf = (column) =>
  POOL +
  listen(
    `async (request, response) => {
      response.setHeader('access-control-allow-origin', process.env.WEB_ORIGIN);
      try {
        if (request.url === '/me') return response.writeHead(401).end();
        if (request.method === 'POST') await pool.query("insert into plants (${column}) values ('Palm')");
        response.end((await pool.query('select name from plants')).rows.map(({ name }) => name).join(', '));
      } catch (error) {
        console.error(error);
        response.writeHead(500).end();
      }
    }`,
    4000,
  );
const FRONT = html(`<p id="here"></p><p id="list"></p><button>Plant</button><script>
  const load = (method) => fetch('http://localhost:4000/plants', { method }).then((answer) => answer.text()).then((text) => (list.textContent = text));
  here.textContent = location.href;
  fetch('http://localhost:4000/me');
  load('GET');
  document.querySelector('button').onclick = () => load('POST');
</script>`);
const sql = (statement) => `psql -q "$POSTGRES_URL" -c "${statement}"`;
const THREE_TIERS = {
  databases: [{ kind: 'postgres' }],
  migrate: sql('create table plants (name text)'),
  seed: sql("insert into plants values ('Fern')"),
  services: [{ name: 'api', cmd: 'node api.js', port: 4000, env: { WEB_ORIGIN: 'http://localhost:${APP_PORT}' } }],
};

test("a front end, its API and PostgreSQL look alike on both sides, and a fault comes with the API's own error", async () => {
  const flows = [flow('plant', [open(), click('button')], reads('Fern, Palm'))];
  const { verify, write } = repository(
    { 'index.page': FRONT, 'api.js': apiOf('name') },
    { runbook: THREE_TIERS, flows },
  );
  write({ 'api.js': apiOf('\\"name\\"') });
  expectResult(await verify(), 'passed');
  write({ 'api.js': apiOf('title') });
  expectResult(await verify(), 'failed', ['text_mismatch', /The server said: error: column "title"/]);
});

test('with no flow, the search writes to its own database and finds the fault', async () => {
  const { verify, write } = repository({ 'index.page': FRONT, 'api.js': apiOf('name') }, { runbook: THREE_TIERS });
  write({ 'api.js': apiOf('title').replace("if (request.method === 'POST')", "if (request.method === 'POST')\n") });
  const { verdict, findings } = await verify();
  expect([verdict, findings[0].summary]).toEqual([
    'failed',
    expect.stringMatching(/POST .*plants.* 500.*column "title"/),
  ]);
});

test('a front end without its API is not the app', async () => {
  const { verify, write } = repository({ 'index.page': FRONT }, { runbook: { confined: true } });
  write({ 'index.page': FRONT.replace('Plant<', 'Sow<') });
  const { verdict, defects } = await verify();
  expect([verdict, defects[0]]).toMatchObject([
    'unverified',
    { code: 'app_incomplete', message: expect.stringContaining('localhost:4000') },
  ]);
});

test('an API that is ready later than the pages is waited for', async () => {
  const api = (price) =>
    `setTimeout(() => { ${listen(`(_, response) => response.writeHead(200, { 'access-control-allow-origin': '*' }).end('${price}')`, 4000)} }, 3000);`;
  const { verify, write } = repository(
    { 'index.page': FRONT, 'api.js': api(12) },
    { runbook: { serve: { cmd: 'node api.js & node server.js' } } },
  );
  write({ 'api.js': api(21) });
  expectResult(await verify(), 'passed', ['changed', /"12" → "21"/]);
});

test('an app that turns every visitor away is unverified, with the remedy', async () => {
  const refuse = (words) => ({
    'index.cjs': `module.exports = (_, response) => response.writeHead(401).end('${words}');`,
  });
  const { verify, write } = repository(refuse('Who?'));
  write(refuse('Who is it?'));
  const { verdict, defects } = await verify();
  expect([verdict, defects[0]]).toMatchObject([
    'unverified',
    { code: 'app_unreachable', hint: expect.stringContaining('basicAuth') },
  ]);
});

test('an app that shows its real port, and cannot be mapped, takes turns at one', async () => {
  const page = (word) => ({ 'index.php': html(`<p>Port <?= $_SERVER['SERVER_PORT'] ?></p><p>${word}</p>`) });
  const { verify, write } = repository(page('Spring'), { runbook: { serve: { cmd: 'php -S 127.0.0.1:${PORT}' } } });
  write(page('Autumn'));
  expectResult(await verify(), 'passed', ['changed', /^Changed: text "Spring" → "Autumn"\.$/]);
});

test('an app under a cache folder with a dot runs from a path that has none', async () => {
  const XDG_CACHE_HOME = path.join(makeProject(), '.cache');
  const seen = path.join(makeProject(), 'folder');
  const { verify, write } = repository(
    { 'index.page': html('One') },
    { runbook: { build: `pwd > '${seen}'` } },
    { XDG_CACHE_HOME },
  );
  write({ 'index.page': html('Two') });
  expectResult(await verify(), 'passed', 'changed');
  const folder = fs.readFileSync(seen, 'utf8');
  fs.rmSync(/^.*\/looksee-\w{8}(?=\/work\/)/.exec(folder)[0], { recursive: true });
  expect(folder).not.toContain('/.');
});

test('a server that hides the lack of its database behind an empty page is not the app', async () => {
  const list = (word) => ({
    'index.cjs': `module.exports = (_, response) => require('node:net').connect(27017).on('error', () => response.end('<p>${word}'));`,
  });
  const { verify, write } = repository(list('No plants'), { runbook: { confined: true } });
  write(list('No plants yet'));
  const { verdict, defects } = await verify();
  expect([verdict, defects[0].message]).toEqual(['unverified', expect.stringContaining('localhost:27017')]);
});

test('a flow that fails on both sides for a withheld token is no failure, and the defect says how to pass it', async () => {
  const shop = (word) => ({
    'index.cjs': `module.exports = (_, response) => response.end(process.env.PAY_TOKEN ? '<p>Paid' : '<p>${word}');`,
  });
  const flows = [flow('pay', [open()], reads('Paid'))];
  const { verify, write } = repository(shop('Closed'), { flows }, { PAY_TOKEN: 'tok-4711-abc' });
  write(shop('Shut'));
  const { verdict, defects } = await verify();
  expect([verdict, defects[0].hint]).toEqual(['unverified', expect.stringContaining('"PAY_TOKEN": "${PAY_TOKEN}"')]);
});

test.skipIf(await openLoopback(3306))(
  'PHP finds its database at the usual port, which the sides take turns at',
  async () => {
    const page = (word) => ({
      'index.php': `<?php $host = '127.0.0.1';\necho '<p>${word} ', (new PDO("mysql:host=$host;dbname=shop", 'root', 'x'))->query('select database()')->fetchColumn();`,
    });
    const runbook = { databases: [{ kind: 'mysql', database: 'shop' }], serve: { cmd: 'php -S 127.0.0.1:${PORT}' } };
    const { verify, write } = repository(page('Spring'), { runbook });
    write(page('Autumn'));
    expectResult(await verify(), 'passed', ['changed', /Spring shop.*Autumn shop/]);
  },
);

test.skipIf(await openLoopback(5432))('so it does by a string of settings for PostgreSQL', async () => {
  const page = (word) => ({
    'index.php': `<?php define('SETTINGS', 'host=localhost dbname=shop user=postgres');\necho '<p>${word} ', pg_dbname(pg_connect(SETTINGS));`,
  });
  const runbook = { databases: [{ kind: 'postgres', database: 'shop' }], serve: { cmd: 'php -S 127.0.0.1:${PORT}' } };
  const { verify, write } = repository(page('Spring'), { runbook });
  write(page('Autumn'));
  expectResult(await verify(), 'passed', ['changed', /Spring shop.*Autumn shop/]);
});

test('a PHP script that dies after it has sent its status fails, unless it did on the base too', async () => {
  const page = (statement, before = '') => ({
    'index.php': `<?php ${before}\necho '<h1>Plants</h1>'; flush(); ${statement}`,
  });
  const runbook = { serve: { cmd: 'php -S 127.0.0.1:${PORT}' } };
  const sound = repository(page("echo 'Fern';"), { runbook });
  sound.write(page('water();'));
  const { verdict, findings } = await sound.verify();
  expect([verdict, findings[0].summary]).toEqual([
    'failed',
    expect.stringMatching(/function water\(\) in index.php:2/),
  ]);

  const broken = repository(page('water();'), { runbook });
  broken.write(page('water();', '\n// A remark moves the line.'));
  expect((await broken.verify()).verdict).toBe('passed');
});

test('a first page that is slow only at its first visit is no failure', async () => {
  const server = listen(
    `(request, response) => {
      response.setHeader('content-type', 'text/html');
      const isFirst = request.url === '/app.js' && !globalThis.compiled;
      if (request.url === '/app.js') globalThis.compiled = true;
      if (!isFirst) response.end(request.url === '/' ? '<script src="/app.js"></script><h1>Plants</h1>' : '');
    }`,
    'process.env.PORT',
  );
  const { verify, write } = repository(
    { 'server.js': server },
    { runbook: { serve: { cmd: 'node server.js' } }, timeout: 1500 },
  );
  write({ 'server.js': `// A remark.\n${server}` });
  expectResult(await verify(), 'passed');
});

test('the time of seeding is no change, and a price beside it is', async () => {
  const page = (price) => `const at = require('node:fs').readFileSync(process.env.DATA_DIR + '/seeded', 'utf8');
    module.exports = (_, response) => response.end('<p>Listed at ' + at + '</p><p>Fern ${price}</p>');`;
  const seed = 'node -p "new Date().toISOString().slice(11)" > ${DATA_DIR}/seeded';
  const { verify, write } = repository({ 'index.cjs': page(5) }, { runbook: { seed } });
  write({ 'index.cjs': page(6) });
  expectResult(await verify(), 'passed', ['changed', /^Changed: text "Fern 5" → "Fern 6"\.$/], 'unstable');
});
