import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { runOperation } from '../../src/operations/run.ts';
import { html, serveApp } from '../support/app.js';
import { click, open, reads } from '../support/check.js';
import { read } from '../support/files.js';
import { commitAll, git } from '../support/git.js';
import { expectResult, flow, repository } from './support.js';

const priced = (price) => ({ 'index.page': html(`<h1>Shop</h1><p>${price}</p>`) });
const handler = (code) => `module.exports = (request, response) => { ${code} };`;
const HOME = { flows: [flow('home', [open()], reads('Shop'))] };
const isCached = ({ run }) => Boolean(run.targets.find(({ side }) => side === 'base').cached);

describe('building and serving', () => {
  const BUILT = { runbook: { build: 'node build.js' } };
  const broken = { 'build.js': 'const = 1;' };

  test("a head that does not build fails with the compiler's lines; a base that does not is done without", async () => {
    const { verify, write, cwd } = repository({ ...priced(19), 'build.js': '' }, BUILT);
    write(broken);
    const [finding] = expectResult(await verify(), 'failed', ['build_failed', 'SyntaxError']);
    expect(finding.class).toBe('deliverable');
    commitAll(cwd);
    write({ 'build.js': '' });
    expectResult(await verify(), 'passed', ['no_base', 'base does not build']);
  });

  test("the machine's fault is a defect", async () => {
    const { verify, write } = repository({ ...priced(19), 'build.js': '' }, BUILT);
    write({ 'build.js': 'throw new Error("ENOSPC: no space left on device, write")' });
    const result = await verify();
    expectResult(result, 'unverified');
    expect(result).toMatchObject({ exit_code: 2, defects: [{ class: 'env' }] });
  });

  test("a 500 is told with the server's error, and a crash with its last words; neither can be accepted", async () => {
    const page = html('<h1>Shop</h1>', 'fetch("/api")');
    const { accept, write, cwd } = repository({ 'index.page': page, 'api.cjs': handler('response.end()') }, HOME);
    write({ 'api.cjs': handler('undefined.total') });
    expectResult(await accept(), 'failed', ['new_failed_request', /500.*TypeError.*total.*api\.cjs:1/]);
    write({ 'api.cjs': handler('setTimeout(() => { throw new Error("out of tea") })') });
    const { verdict, findings } = await accept();
    expect(verdict).toBe('failed');
    expect(findings[0]).toMatchObject({ code: 'server_crashed', summary: expect.stringContaining('out of tea') });
    expect(fs.existsSync(path.join(cwd, 'looksee.accepted.json'))).toBe(false);
  });

  test('identical trees are checked once', async () => {
    const { verify, diff, cwd } = repository(priced(19));
    commitAll(cwd);
    const result = await verify();
    expectResult(result, 'passed', 'no_change');
    expect(result.run.cells.flatMap(({ captures }) => captures)).toHaveLength(1);
    expect((await diff()).steps).toMatchObject([{ identical: true }]);
  });

  test('`run` starts the app when nothing answers', async () => {
    const { url, server } = await serveApp({});
    await new Promise((closed) => server.close(closed));
    const { services } = repository(priced(19), { ...HOME, baseUrl: url });
    expect((await runOperation.call({}, services)).run.verdict).toBe('passed');
  });

  test('`run` starts the app when it has a run-book and no address', async () => {
    const { services } = repository(priced(19), { ...HOME, baseUrl: undefined });
    const { run } = await runOperation.call({}, services);
    expect(run).toMatchObject({ verdict: 'passed', url: expect.stringContaining('//localhost:') });
  });
});

test("the base is cached until its inputs change, and the user's work is left as it was", async () => {
  const { verify, write, configure, cwd } = repository(priced(19), HOME);
  write({ 'stashed.txt': 'kept' });
  git(cwd, 'stash', '--include-untracked');
  write({ ...priced(17), 'new.txt': 'untracked' });
  git(cwd, 'add', 'index.page');
  write(priced(18));
  const work = () => [
    fs.readFileSync(path.join(cwd, '.git/index')),
    read(cwd, 'index.page'),
    ...['for-each-ref', 'worktree list', 'ls-files --others --exclude-standard'].map((one) =>
      git(cwd, ...one.split(' ')),
    ),
  ];
  const before = work();
  const [first, second] = [await verify(), await verify()];
  expect(work()).toEqual(before);
  for (const result of [first, second]) expectResult(result, 'passed', ['changed', '"19" → "18"']);
  configure({ ...HOME, colorScheme: 'dark' });
  const third = await verify();
  commitAll(cwd);
  write(priced(16));
  const fourth = await verify();
  expectResult(fourth, 'passed', ['changed', '"18" → "16"']);
  expect([first, second, third, fourth].map(isCached)).toEqual([false, true, false, false]);
});

test('--commit checks that commit, and not the working tree', async () => {
  const { verify, write, configure, cwd } = repository(priced(19), HOME);
  write(priced(18));
  commitAll(cwd);
  write(priced(17));
  configure({ flows: [flow('home', [open()], reads('Never'))] });
  expectResult(await verify({ commit: 'HEAD' }), 'passed', ['changed', '"19" → "18"']);
});

test('what a flow writes does not make a change look unstable', async () => {
  const till = (price) => ({
    'index.cjs': handler(`
      const [fs, file] = [require('node:fs'), process.env.DATA_DIR + '/cart'];
      fs.appendFileSync(file, request.method === 'POST' ? 'x' : '');
      response.end('<form method="post"><button>Add</button></form>Total ' + ${price} * fs.statSync(file).size);`),
  });
  const { verify, write } = repository(till(19), { flows: [flow('add', [open(), click('button')], reads('Total'))] });
  write(till(18));
  expectResult(await verify(), 'passed', ['changed', '"Total 19" → "Total 18"']);
});

test('an acceptance covers exactly its change, survives a commit, and is spent once merged', async () => {
  const { verify, accept, write, cwd } = repository(priced(19), HOME);
  const strictly = () => verify({ failOnChange: true });
  write(priced(18));
  expect(await accept({ failOnChange: true })).toMatchObject({
    verdict: 'passed',
    accepted_in: 'looksee.accepted.json',
  });
  write(priced(17));
  expect(await strictly()).toMatchObject({ verdict: 'failed', acceptances: [] });
  write({ ...priced(18), 'notes.txt': 'Nothing that shows.' });
  commitAll(cwd);
  expect(await strictly()).toMatchObject({ verdict: 'passed', acceptances: [{ code: 'changed', flow: 'home' }] });
  write(priced(19));
  commitAll(cwd);
  write({ ...priced(18), 'notes.txt': 'Another change.' });
  expect(await strictly()).toMatchObject({ verdict: 'failed', acceptances: [] });
});

test('a login is saved and used on each side, and its password is written nowhere', async () => {
  const password = 'tea-Kettle-9471';
  const account = (price) => ({
    'account.cjs': handler(`console.log(request.headers.cookie);
      response.end('<p>' + (request.headers.cookie ? 'Welcome ${price} ' + request.headers.cookie : 'Who?'));`),
  });
  const form = html(
    '<input type="password" aria-label="Password"><button>Enter</button>',
    `$('button').onclick = () => { document.cookie = 'key=' + $('input').value; };`,
  );
  const steps = [open(), { action: 'type', selector: 'input', value: '${SHOP_PASSWORD}' }, click('button')];
  const flows = [
    { ...flow('login', steps, reads('Enter')), saveState: 'user' },
    { ...flow('account', [open('/account')], reads('Welcome')), useState: 'user' },
  ];
  const files = { 'index.page': form, ...account(19) };
  const { accept, diff, write, cwd } = repository(files, { flows, parallel: true }, { SHOP_PASSWORD: password });
  write(account(18));
  const result = await accept();
  expectResult(result, 'passed', ['changed', /Welcome 19.*Welcome 18/]);
  await diff();
  const written = fs.readdirSync(cwd, { recursive: true }).filter((name) => fs.statSync(path.join(cwd, name)).isFile());
  for (const kind of [/server-1\.log$/, /accepted/, /diff\.html$/])
    expect(
      written.some((name) => kind.test(name)),
      String(kind),
    ).toBe(true);
  // Its page shows the password, which the cache could not keep.
  expect(written.filter((name) => /cache.*account/.test(name))).toEqual([]);
  expect(written.filter((name) => read(cwd, name).includes(password))).toEqual([]);
  expect(fs.existsSync(path.join(cwd, '.looksee/state'))).toBe(false);
  expect(JSON.stringify(result)).not.toContain(password);
});

test('a mask that the change itself adds is said aloud', async () => {
  const { verify, write, configure } = repository(priced(19), HOME);
  write(priced(18));
  configure({ ...HOME, mask: ['p'] });
  expect((await verify()).warnings).toEqual(['The change adds masks, under which nothing was compared: p']);
});
