import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { html, serveApp } from '../support/app.js';
import { setUp } from '../support/check.js';
import { scriptedModel } from '../support/model.js';

const LOGIN = html(
  '<label>Password <input id="word" type="password"></label><button id="enter">Enter</button><p id="out"></p>',
  `$('#enter').onclick = () => { $('#out').textContent = $('#word').value === 'fern-77-moss' ? 'Welcome' : 'Wrong'; };`,
);
const move = (action, selector = '', value = '', assertions = []) => ({
  answer: { reason: 'The form has no button.', action, selector, value, assertions },
});
const done = (type, value) => move('done', '', '', [{ type, selector: '', value }]);
const SIGN_IN = [move('type', '#word', '${WORD}'), move('click', '#enter'), done('text_visible', 'Welcome')];

async function exploring(context, replies, app = LOGIN) {
  const { env, requests } = await scriptedModel(context, replies);
  const project = await setUp(context, { app, env: { ...env, WORD: 'fern-77-moss', OTHER: 'private' } });
  const explore = (more) => project.run({ mode: 'exploratory', task: 'Sign in with ${WORD}', ...more });
  const flows = () => JSON.parse(fs.readFileSync(path.join(project.cwd, 'looksee.config.json'), 'utf8')).flows;
  return { ...project, requests, explore, flows };
}

describe.concurrent('exploratory mode', () => {
  test('a path that works is saved without its missteps or its secret, and passes in strict mode', async (context) => {
    const { explore, run, flows, requests } = await exploring(context, [move('click', '#nowhere'), ...SIGN_IN]);
    expect(await explore({ saveFlow: 'sign-in' })).toMatchObject({
      verdict: 'passed',
      saved_flow: 'sign-in',
      ai_usage: { calls: 4 },
    });
    expect(flows()[1].steps.map(({ action, value }) => [action, value])).toEqual([
      ['navigate', undefined],
      ['type', '${WORD}'],
      ['click', undefined],
    ]);
    expect(requests[1].text).toContain('Nothing matches #nowhere');
    expect(requests.map(({ text }) => text).join()).not.toContain('fern-77');
    expect([(await run({ flow: 'sign-in' })).verdict, requests.length]).toEqual(['passed', 4]);
  });

  test.for([
    ['assertions that do not hold', done('text_visible', 'Welcome')],
    ['an assertion that cannot fail', done('url_contains', '/')],
    ['no assertion', move('done')],
    ['a variable that the task does not name', move('type', '#word', '${OTHER}')],
  ])('%s never make a pass', async ([, reply], context) => {
    const { explore, requests } = await exploring(context, [reply]);
    expect([(await explore()).error, requests.length]).toEqual(['exploration_unfinished', 12]);
  });

  test('it stays on the app’s origin, and "fail" is red', async (context) => {
    let visits = 0;
    const elsewhere = await serveApp({ '/': (_, response) => response.end(String(++visits)) }, context.onTestFinished);
    const replies = [move('navigate', '', elsewhere.url), move('click', '#away'), move('fail')];
    const { explore } = await exploring(context, replies, html(`<a id="away" href="${elsewhere.url}/">Away</a>`));
    const { verdict, failures } = await explore();
    expect([verdict, failures[0].assertion, visits]).toEqual(['failed', 'exploration_result', 0]);
  });

  test('a path that fails when it is played again is not saved', async (context) => {
    let loads = 0;
    const once = {
      '/': (_, response) => response.setHeader('content-type', 'text/html').end(loads++ ? html('Gone') : LOGIN),
    };
    const { explore, flows } = await exploring(context, SIGN_IN, once);
    expect([(await explore({ saveFlow: 'sign-in' })).exit_code, flows().length]).toEqual([2, 1]);
  });

  test('it is refused without a key', async (context) => {
    const { run } = await setUp(context, { app: LOGIN });
    await expect(run({ mode: 'exploratory', task: 'Sign in' })).rejects.toMatchObject({
      defect: { code: 'ai_key_required' },
    });
  });
});
