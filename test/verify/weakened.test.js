import { expect, test } from 'vitest';
import { html } from '../support/app.js';
import { click, open, reads } from '../support/check.js';
import { CONFIG } from '../support/project.js';
import { expectResult, flow, repository } from './support.js';

function shop({ id = 'buy', says = 'Thank you', script = '' } = {}) {
  const markup = `<h1>Shop</h1><button id="${id}">Buy</button> <button id="gift">Gift</button><p></p>`;
  const thank = `for (const one of document.querySelectorAll('button')) one.onclick = () => { $('p').append('${says}'); };`;
  return { 'index.page': html(markup, thank + script), 'api.page': 'Fine' };
}
const home = flow('home', [open()], reads('Shop'));
const buying = (selector = '#buy', more) => flow('buy', [open(), click(selector, more)], reads('Thank you'));
const blocking = ({ findings }) => findings.filter((one) => one.blocking).map(({ code, flow }) => [code, flow]);

test.each([
  ['loosening', [flow('buy', buying().steps, reads('Shop'))]],
  ['skipping', [{ ...buying(), skip: true }]],
  ['removing', [home]],
  ['renaming and loosening', [flow('purchase', buying().steps, reads('Shop'))]],
])('%s a flow does not hide what it would catch', async (_, flows) => {
  const { verify, write, configure } = repository(shop(), { flows: [buying()] });
  write(shop({ says: 'Sorry' }));
  configure({ flows });
  expect(blocking(await verify())).toEqual([['flow_weakened', 'buy']]);
});

test('nor does deleting the configuration', async () => {
  const files = { ...shop(), 'package.json': { scripts: { start: 'node server.js' } } };
  const { verify, write, remove } = repository(files, { flows: [buying()] });
  write(shop({ says: 'Sorry' }));
  remove(CONFIG);
  expect(blocking(await verify())).toEqual([['flow_weakened', 'buy']]);
});

test('nor does making a step optional, until a person accepts it', async () => {
  const flows = (more) => [flow('buy', [open(), click('#buy', { timeout: 500, ...more })], reads('Shop'))];
  const { verify, accept, write, configure } = repository(shop(), { flows: flows() });
  write(shop({ id: 'lost' }));
  configure({ flows: flows({ optional: true }) });
  expect(blocking(await verify())).toEqual([['flow_weakened', 'buy']]);
  expect((await accept()).verdict).toBe('passed');
  const { verdict, acceptances } = await verify();
  expect([verdict, acceptances.map(({ code }) => code)]).toEqual(['passed', expect.arrayContaining(['flow_weakened'])]);
});

test('nor does excluding an error that the flow never asked about', async () => {
  const { verify, write, configure } = repository(shop(), { flows: [home] });
  write(shop({ script: 'throw new Error("boom")' }));
  configure({ flows: [flow('home', [open()], reads('Shop'), { type: 'no_console_errors', exclude: ['boom'] })] });
  expectResult(await verify(), 'failed', ['flow_weakened', 'boom']);
});

test('nor does mocking an endpoint that broke', async () => {
  const { verify, remove, configure } = repository(shop({ script: 'fetch("/api")' }), { flows: [home] });
  remove('api.page');
  configure({ flows: [home], mocks: [{ url: '/api', body: 'Fine' }] });
  expectResult(await verify(), 'failed', ['flow_weakened', /api.*404/]);
});

test('renaming and tightening a flow passes, even beside an old error', async () => {
  const { verify, configure } = repository(shop({ script: 'fetch("/gone")' }), { flows: [home, buying()] });
  const tighter = { ...flow('home', [open()], reads('Shop'), reads('Gift')), mocks: [{ url: '/gone', body: '' }] };
  configure({ flows: [tighter, { ...buying(), id: 'purchase' }] });
  expectResult(await verify(), 'passed');
});

test('a new selector passes for the same element, and not for another', async () => {
  const { verify, write, configure } = repository(shop(), { flows: [buying()] });
  write(shop({ id: 'order' }));
  configure({ flows: [buying('#order')] });
  expectResult(await verify({ failOnChange: true }), 'passed', 'selector_changed');
  configure({ flows: [buying('#gift')] });
  expect(blocking(await verify())).toEqual([['flow_weakened', 'buy']]);
});

test('a flow that fails as it stands cannot be accepted', async () => {
  const { accept, write } = repository(shop(), { flows: [buying()] });
  write(shop({ says: 'Sorry' }));
  expect(await accept()).toMatchObject({ verdict: 'failed', acceptances: [], accepted_in: undefined });
});
