import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { json } from 'node:stream/consumers';
import { pathToFileURL } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { publishReport } from '../../src/report/publish.ts';
import { makeContext } from '../support/context.js';
import { read } from '../support/files.js';
import { commitAll, git } from '../support/git.js';
import { BIN, CONFIG, looksee, makeProject, writeFiles } from '../support/project.js';
import { BROKEN, makeShop, runWithInput, shopConfig } from './shop.js';

const REFUSED = { refusal: { code: 'git_failed', message: 'First', hint: '' } };

/** The comments of pull request 7. Without a `login` the token is a workflow's, which may not read `/user`. */
async function serveGitHub({ comments = [], login, writeStatus } = {}) {
  const server = http.createServer(async (request, response) => {
    const { pathname, searchParams } = new URL(request.url, 'http://localhost');
    const answer = (status, body, headers) => response.writeHead(status, headers).end(JSON.stringify(body ?? {}));
    const route = `${request.method} ${pathname}`;
    if (request.headers.authorization !== 'Bearer made-up') return answer(401);
    if (route === 'GET /api/v3/user') return login ? answer(200, { login }) : answer(403);
    if (route === 'GET /api/v3/repos/o/r/issues/7/comments') {
      const [page, size] = ['page', 'per_page'].map((name) => Number(searchParams.get(name)));
      const link = comments.length > page * size ? { link: `<${pathname}?page=${page + 1}>; rel="next"` } : {};
      return answer(200, comments.slice((page - 1) * size, page * size), link);
    }
    if (writeStatus) return answer(writeStatus);
    const { body } = await json(request);
    if (route === 'POST /api/v3/repos/o/r/issues/7/comments') {
      comments.push({ id: comments.length, body, user: { login: login ?? 'github-actions[bot]' } });
      return answer(201, comments.at(-1));
    }
    const edited = comments.find(({ id }) => route === `PATCH /api/v3/repos/o/r/issues/comments/${id}`);
    return edited ? answer(200, Object.assign(edited, { body })) : answer(404);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const env = {
    GITHUB_API_URL: `http://127.0.0.1:${server.address().port}/api/v3`,
    GITHUB_TOKEN: 'made-up',
    GITHUB_REPOSITORY: 'o/r',
    GITHUB_REF: 'refs/pull/7/merge',
    GITHUB_EVENT_PATH: '',
  };
  return { comments, env };
}

async function warningsOfComment(outcome, env) {
  const warnings = [];
  const context = { ...makeContext(makeProject(), env), emit: ({ text }) => warnings.push(text) };
  await publishReport(outcome, { comment: true }, context);
  return warnings;
}

test.each([undefined, 'person'])(
  "one comment is kept, beyond the first page and past another's copy (%s)",
  async (login) => {
    const copy = '<!-- looksee verify -->\nCopied';
    const others = Array.from({ length: 120 }, (_, id) => ({ id, body: copy, user: { login: 'other[bot]' } }));
    const { comments, env } = await serveGitHub({ comments: others, login });
    expect(await warningsOfComment(REFUSED, env)).toEqual([]);
    const event = path.join(makeProject({ 'event.json': { pull_request: { number: 7 } } }), 'event.json');
    const second = { refusal: { ...REFUSED.refusal, message: 'Second' } };
    expect(await warningsOfComment(second, { ...env, GITHUB_REF: '', GITHUB_EVENT_PATH: event })).toEqual([]);
    expect(comments.map(({ body }) => body)).toEqual([...Array(120).fill(copy), expect.stringContaining('Second')]);
  },
);

test.each([
  [403, {}, 'fork'],
  [502, {}, '502'],
  [undefined, { GITHUB_REF: 'refs/heads/main' }, 'names a pull request'],
  [undefined, { GITHUB_TOKEN: '' }, 'GITHUB_TOKEN'],
])('a comment that cannot be written is a warning (%s, %j)', async (writeStatus, more, warning) => {
  const { env } = await serveGitHub({ writeStatus });
  expect(await warningsOfComment(REFUSED, { ...env, ...more })).toEqual([expect.stringContaining(warning)]);
});

test('a refusal is reported too', async () => {
  const cwd = makeProject();
  expect((await looksee(cwd, ['verify', '--markdown', 'out/report.md'])).exit).toBe(2);
  expect(read(cwd, 'out/report.md')).toMatch(/unverified.*No git repository/s);
});

test("the action's step verifies a shallow clone of a trial merge, and keeps its token from the build", async () => {
  const runbook = { build: 'test -z "$GITHUB_TOKEN"', serve: { cmd: 'node server.js' } };
  const origin = makeShop({ [CONFIG]: shopConfig({ runbook }) });
  const commit = () => git(origin, 'rev-parse', 'HEAD').trim();
  const PULL_REQUEST_BASE = commit();
  git(origin, 'switch', '--create', 'work');
  writeFiles(origin, { 'page.html': BROKEN });
  commitAll(origin);
  const PULL_REQUEST_HEAD = commit();
  git(origin, 'switch', '--create', 'trial', 'main');
  git(origin, 'merge', '--no-ff', '--no-edit', 'work');
  const [cwd, temp] = [makeProject(), makeProject()];
  git(cwd, 'clone', '--depth=1', pathToFileURL(origin).href, '.');

  const github = await serveGitHub();
  const action = path.resolve(BIN, '../..');
  const env = {
    ...github.env,
    PULL_REQUEST_BASE,
    PULL_REQUEST_HEAD,
    INPUT_COMMENT: 'true',
    GITHUB_ACTION_PATH: action,
    GITHUB_OUTPUT: path.join(temp, 'output'),
    GITHUB_STEP_SUMMARY: path.join(temp, 'summary'),
    RUNNER_TEMP: temp,
  };
  const { exit, stderr } = await runWithInput(['bash', path.join(action, 'scripts/action-verify.sh')], { cwd, env });
  expect(exit, stderr).toBe(0);
  const [, page] = /^exit-code=1\nverdict=failed\npage=(.*)\n$/.exec(read(temp, 'output'));
  expect(fs.readFileSync(page, 'utf8')).toContain('<html');
  expect(read(temp, 'summary')).toMatch(
    new RegExp(`text_mismatch in home.*base: ${PULL_REQUEST_BASE.slice(0, 7)}`, 's'),
  );
  expect(github.comments.map(({ body }) => body)).toEqual([expect.stringContaining(read(temp, 'summary'))]);
});
