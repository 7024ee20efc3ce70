import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { html } from '../support/app.js';
import { click, open, reads, sees, setUp, type } from '../support/check.js';
import { scriptedModel } from '../support/model.js';
import { writeFiles } from '../support/project.js';

/** Any button or link says "Saved", so only the healer's care keeps a wrong choice from passing. */
const editor = (markup) =>
  html(
    `${markup}<p id="out"></p>`,
    `onclick = ({ target }) => { if (target.matches('button, a')) $('#out').textContent = 'Saved'; };`,
  );

const assisted = (context, markup, given = {}) =>
  setUp(context, {
    app: editor(markup),
    steps: [open(), click('#save')],
    assertions: [reads('Saved')],
    ...given,
    config: { mode: 'assisted', ...given.config },
  });

describe.concurrent('without a model', () => {
  test.for([
    ['<button id="save-btn">Store</button>', '#save-btn'],
    ['<button>Save</button><button>Save draft</button>', 'role=button[name="Save"]'],
    ['<a href="#">Cannot save</a>'],
    ['<button id="save-button">Delete</button>'],
    ['<button>Save</button><button>Save</button>'],
    ['<h2>Save</h2>'],
    ['<button id="save" hidden>Save</button><button>Save</button>'],
  ])('#save, among %s, heals to %s', async ([markup, to], context) => {
    const { verdict, healed } = await (await assisted(context, markup)).run();
    expect([verdict, healed?.[0].to]).toEqual([to ? 'passed' : 'failed', to]);
  });

  test('the last green run recognises a renamed element, and not a namesake elsewhere', async (context) => {
    const forms = (first) =>
      editor(
        `<form id="profile" onsubmit="return false">${first}</form><form id="billing" onsubmit="return false"><button>Keep</button></form>`,
      );
    const { run, routes } = await assisted(context, '', { app: forms('<button id="save">Keep</button>') });
    expect((await run()).healed).toBeUndefined();
    routes['/'] = forms('<button id="primary">Keep</button>');
    expect(await run()).toMatchObject({ verdict: 'passed', healed: [{ to: '#primary', by: 'rule' }] });
    expect((await run({ mode: 'strict' })).verdict).toBe('failed');
    routes['/'] = forms('');
    expect((await run()).verdict).toBe('failed');
  });

  test('selector_visible is healed, and an assertion about content is not', async (context) => {
    const given = { steps: [open()], assertions: [sees('#orderTotal'), reads('42', { selector: '#orderTotal' })] };
    const { healed, failures } = await (await assisted(context, '<p id="order-total">42</p>', given)).run();
    expect([healed.length, failures.map(({ assertion }) => assertion)]).toEqual([1, ['text_visible']]);
  });

  test('--write makes the edits, and keeps the comments and the byte order mark', async (context) => {
    const { run, cwd, url } = await assisted(
      context,
      '<label>Email <input id="address"></label><button id="save-button">Go</button>',
    );
    const text = (field, alias) => `\ufeff{ // The shop.\r
      "baseUrl": "${url}", "mode": "assisted", "selectors": { "saver": "${alias}" /* the big one */ },\r
      "flows": [{ "id": "main", "steps": [{ "action": "type", ${field}, "value": "a" }, { "action": "click", "selector": "saver" },] }] }`;
    writeFiles(cwd, { 'looksee.config.json': text('"testId": "email"', '#save') });
    expect((await run({ write: true })).healed.map(({ edit, written }) => [edit, written])).toEqual([
      [{ path: 'flows[0].steps[0].selector', value: '#address', remove: ['testId'] }, true],
      [{ path: 'selectors.saver', value: '#save-button' }, true],
    ]);
    expect(fs.readFileSync(path.join(cwd, 'looksee.config.json'), 'utf8')).toBe(
      text('"selector": "#address"', '#save-button'),
    );
    expect((await run({ mode: 'strict' })).verdict).toBe('passed');
  });
});

test('--write leaves an alias that another page still answers to', async (context) => {
  const flow = (id, url) => ({ id, steps: [open(url), click('saver')], assertions: [reads('Saved')] });
  const { run, cwd } = await assisted(context, '', {
    app: { '/': editor('<button id="save">Save</button>'), '/new': editor('<button id="save-btn">Save</button>') },
    config: { selectors: { saver: '#save' }, flows: [flow('old', '/'), flow('new', '/new')] },
  });
  const { verdict, healed, warnings } = await run({ write: true });
  expect([verdict, healed[0].written, warnings[0]]).toEqual(['passed', undefined, expect.stringContaining('left out')]);
  expect(fs.readFileSync(path.join(cwd, 'looksee.config.json'), 'utf8')).not.toContain('#save-btn');
});

describe.concurrent('with a model', () => {
  const choosing = (choice) => ({ answer: { reason: 'It stores the form.', choice, confidence: 0.9 } });
  const SUMMARY = {
    answer: {
      likely_root_cause: 'The button is gone.',
      evidence: ['#save'],
      suggested_fix: 'Restore it.',
      confidence: 0.8,
    },
  };
  const BUTTONS = '<button id="bin">Delete</button><input id="note"><button id="keep">Keep changes</button>';

  test('its choice is unverified until it is written and passes in strict mode', async (context) => {
    const { env, requests } = await scriptedModel(context, [choosing('candidate_2')]);
    const { run } = await assisted(context, BUTTONS, { env, steps: [open(), type('#note', 'x'), click('#save')] });
    expect(await run({ write: true })).toMatchObject({
      exit_code: 2,
      error: 'healing_unconfirmed',
      healed: [{ by: 'model', to: '#keep', written: true }],
    });
    expect(requests[0].text).not.toContain('Delete');
    expect((await run({ mode: 'strict' })).exit_code).toBe(0);
  });

  test('no match stays red, and gets a summary', async (context) => {
    const { env } = await scriptedModel(context, [choosing('none'), SUMMARY]);
    const result = await (await assisted(context, BUTTONS, { env })).run();
    expect(result).toMatchObject({
      exit_code: 1,
      ai_summary: { likely_root_cause: 'The button is gone.', model: 'scripted' },
    });
  });

  test('an outage adds a defect and leaves the failure; strict mode calls nothing', async (context) => {
    const { env, requests } = await scriptedModel(context, [{ status: 401 }]);
    const { run } = await assisted(context, BUTTONS, { env });
    expect([(await run({ mode: 'strict' })).exit_code, requests.length]).toEqual([1, 0]);
    expect(await run()).toMatchObject({
      exit_code: 1,
      failures: [{ type: 'selector_not_found' }],
      defects: [{ code: 'model_failed' }],
    });
  });
});
