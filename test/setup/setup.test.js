import fs from 'node:fs';
import path from 'node:path';
import jsonc from 'jsonc-parser';
import { expect, test } from 'vitest';
import { locateProject } from '../../src/config/project.ts';
import { setupOperation } from '../../src/operations/setup.ts';
import { runbookStatus } from '../../src/pipeline/runbook/status.ts';
import { makeContext } from '../support/context.js';
import { read } from '../support/files.js';
import { commitAll, git } from '../support/git.js';
import { CONFIG, looksee, writeFiles } from '../support/project.js';
import { makeServerRepository, RUNBOOK } from '../support/servers.js';
import { HAS_TERMINAL, startAtTerminal } from '../support/terminal.js';

const APPROVE = { decision: 'approve' };
const note = (text) => ({ decision: 'note', note: text });
const setup = (folder, args, env) => looksee(folder, ['setup', ...args], env);
const stateOf = (folder) => [git(folder, 'status', '--porcelain', '--ignored'), git(folder, 'log', '--format=%H')];

/** Answers the first gate from a list, and keeps what each gate was shown. */
async function setUpWith(folder, answers, accepts = true) {
  const [proposals, reviews] = [[], []];
  const gates = {
    proposal: async (proposal) => answers[proposals.push(proposal) - 1],
    review: async (review) => reviews.push(review) > 0 && accepts,
  };
  return { ...(await setupOperation(gates).call({}, makeContext(folder))), proposals, reviews };
}

test('--yes proves and commits a run-book, and a second time has nothing to commit', async () => {
  const folder = makeServerRepository();
  const { exit, json } = await setup(folder, ['--yes', '--json']);
  expect([exit, json.status, json.files]).toEqual([0, 'proven', [CONFIG]]);
  expect(git(folder, 'show', '--name-only', '--format=%H')).toBe(`${json.commit}\n\n${CONFIG}\n`);
  expect(git(folder, 'status', '--porcelain')).toBe('');
  const status = await runbookStatus(
    makeContext(folder),
    await locateProject(folder),
    JSON.parse(read(folder, CONFIG)),
  );
  expect(status.state).toBe('set_up');
  const before = stateOf(folder);
  expect((await setup(folder, ['--yes'])).stdout).toContain('has it already');
  expect(stateOf(folder)).toEqual(before);
});

test("the user's staged and unstaged work stays so, in the configuration too, with its comments", async () => {
  const config = (task, timeout) =>
    `\ufeff{\r\n\t// ours\r\n\t"task": "${task}", // why\r\n\t"timeout": ${timeout}\r\n}\r\n`;
  const repository = makeServerRepository({ [`web/${CONFIG}`]: config('old', 1000), 'web/index.html': '' });
  const folder = path.join(repository, 'web');
  writeFiles(folder, { [CONFIG]: config('staged', 1000), 'staged.txt': '' });
  git(folder, 'add', '--all');
  writeFiles(folder, { [CONFIG]: config('staged', 2000), 'new.txt': '' });
  const before = git(folder, 'status', '--porcelain');

  expect((await setup(folder, ['--yes'])).exit).toBe(0);
  expect(git(folder, 'status', '--porcelain')).toBe(before);
  const texts = [git(folder, 'show', `HEAD:./${CONFIG}`), git(folder, 'show', `:./${CONFIG}`), read(folder, CONFIG)];
  const withoutRunbook = texts.map((text) => text.replace(/\t"runbook".*?\r\n\t\},\r\n/s, ''));
  expect(withoutRunbook).toEqual([config('old', 1000), config('staged', 1000), config('staged', 2000)]);
  for (const text of texts) expect(jsonc.parse(text.slice(1)).runbook.serve.cmd).toContain('STATIC_SERVER');
});

test('without a terminal or --yes it prints the proposal and runs nothing', async () => {
  const folder = makeServerRepository();
  const before = stateOf(folder);
  const { exit, stdout } = await setup(folder, []);
  expect(exit).toBe(2);
  expect(stdout).toMatch(/build +npm run build\n.*--yes/s);
  expect(stateOf(folder)).toEqual(before);
});

test.each([
  ['first', [{ decision: 'reject' }]],
  ['second', [APPROVE]],
])('rejecting at the %s gate leaves nothing changed', async (_, answers) => {
  const folder = makeServerRepository();
  const before = stateOf(folder);
  expect(await setUpWith(folder, answers, false)).toMatchObject({ status: 'rejected', exit_code: 2 });
  expect(stateOf(folder)).toEqual(before);
});

test('notes and a subset shape the run-book', async () => {
  const answers = [
    note('faster please'),
    note('seed: true'),
    note('serve: node server.js dev'),
    { decision: 'subset', steps: ['seed'] },
  ];
  const { runbook, proposals, reviews } = await setUpWith(makeServerRepository(), answers);
  expect(proposals[1].remarks[0]).toContain('does not apply');
  expect(runbook).toMatchObject({ build: undefined, seed: 'true', serve: { cmd: 'node server.js dev' } });
  expect(reviews[0].diff.join('\n')).toContain('+     "seed": "true"');
});

test('a failed round is followed by the next candidate', async () => {
  const { json } = await setup(makeServerRepository(), ['--yes', '--json'], { OFFLINE: '1' });
  expect(json.rounds.map(({ failure }) => failure?.class)).toEqual(['env', undefined]);
  expect(json.runbook.serve.cmd).toBe('npm run dev');
});

test('three failures leave an unproven draft, uncommitted', async () => {
  const folder = makeServerRepository({ 'page.txt': 'broken' });
  const result = await setUpWith(folder, [APPROVE, note('serve: exit 1'), APPROVE, note('serve: exit 2'), APPROVE]);
  expect(result).toMatchObject({ status: 'draft', exit_code: 2, rounds: { length: 3 } });
  expect(JSON.parse(read(folder, CONFIG)).runbook.serve.cmd).toBe('exit 2');
  expect(git(folder, 'status', '--porcelain', '--ignored')).toBe(`?? ${CONFIG}\n`);
});

test('a failing run-book is replaced unasked only once it is committed', async () => {
  const folder = makeServerRepository();
  const text = '{"runbook": {\n  // mine\n  "serve": {"cmd": "exit 1"}\n}}';
  writeFiles(folder, { [CONFIG]: text });
  expect([(await setup(folder, ['--yes'])).exit, read(folder, CONFIG)]).toEqual([2, text]);
  commitAll(folder);
  expect((await setup(folder, ['--yes'])).exit).toBe(0);
  expect(read(folder, CONFIG)).toMatch(/\/\/ mine.*npm run start/s);
});

test('of several apps, a note chooses one', async () => {
  const folder = makeServerRepository({
    'package.json': {},
    'server.js': '',
    'apps/a/index.html': '',
    'apps/b/index.html': '',
  });
  expect((await setup(folder, ['--yes'])).stderr).toMatch(/several apps: apps\/a, apps\/b.*--note/s);
  expect((await setup(folder, ['--yes', '--json', '--note', 'b'])).json.runbook.cwd).toBe('apps/b');
});

test('a held index leaves the branch where it was, and says what is left to do', async () => {
  const folder = makeServerRepository();
  writeFiles(folder, { [CONFIG]: { runbook: RUNBOOK } });
  const before = stateOf(folder)[1];
  fs.writeFileSync(path.join(folder, '.git/index.lock'), '');
  const { exit, stderr } = await setup(folder, ['--yes']);
  expect([exit, stateOf(folder)[1]]).toEqual([2, before]);
  expect(stderr).toContain(`Commit ${CONFIG} yourself`);
});

test.runIf(HAS_TERMINAL)('at a terminal, both gates are asked', async () => {
  const folder = makeServerRepository();
  const terminal = startAtTerminal(folder, ['setup']);
  await terminal.sees(/Approve all/);
  terminal.type('\r');
  await terminal.sees(/commit the run-book\?/);
  terminal.type('\r');
  expect(await terminal.exit).toBe(0);
  expect(git(folder, 'log', '-1', '--format=%s')).toContain('run-book');
});
