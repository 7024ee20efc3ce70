// A seed that stores its rows all at once leaves them in another order each time.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { changedApp, FRAME } from '../reach/support.js';
import { makeProject } from '../support/project.js';

/** Each run of it turns the list further, which is a race that never comes out the same twice. */
const SEED = `const fs = require('node:fs');
const breads = ['rye', 'spelt', 'barley', 'millet', 'oat', 'corn', 'wheat'];
let turn = 0;
const isTaken = () => { try { fs.mkdirSync(process.env.TURNS + '/' + turn); } catch { return true; } };
while (isTaken()) turn++;
const isFirstOfHead = fs.readFileSync('server.js', 'utf8').includes('-7') && !fs.existsSync(process.env.TURNS + '/head');
if (isFirstOfHead) fs.mkdirSync(process.env.TURNS + '/head');
breads.push(...breads.splice(0, { always: turn, once: Number(isFirstOfHead) }[process.env.RACES] ?? 0));
fs.writeFileSync(process.env.DATA_DIR + '/breads.json', JSON.stringify(breads));`;

function bakery(order, RACES) {
  const TURNS = path.join(makeProject({}), 'turns');
  fs.mkdirSync(TURNS);
  const server = `const list = (tag) => require(process.env.DATA_DIR + '/breads.json')${order}.map((one) => '<' + tag + '>' + one).join('');
require('./frame.js')({
  'GET /': () => '<a href="/order">Order</a><ul>' + list('li') + '</ul>',
  'GET /order': () => '<select aria-label="Bread"><option>None' + list('option') + '</select>',
});`;
  const runbook = { seed: 'node seed.js', env: { TURNS, RACES, DATA_DIR: '${DATA_DIR}' } };
  return changedApp({ 'frame.js': FRAME, 'seed.js': SEED, 'server.js': server }, { runbook });
}

const codesOf = ({ findings }) => findings.map(({ code }) => code);

test('rows in another order are no change if the seed orders them anew each time', async () => {
  const result = await bakery('.slice(«0¦-7»)', 'always').verify();
  expect([result.verdict, codesOf(result)]).toEqual(['passed', expect.not.arrayContaining(['changed'])]);
});

test('nor are the lines of a list, if the head comes out as the base when it is seeded again', async () => {
  const { run } = await bakery('.slice(«0¦-7»)', 'once').verify();
  expect(run.cells.find(({ flow }) => flow === '/').comparison).toMatchObject({
    moved: [],
    unstable: [{ kind: 'pixels' }],
  });
});

test('they are a change if the order is the same at each seeding', async () => {
  const { run } = await bakery('.«slice¦toSorted»()', '').verify();
  expect(run.findings.filter(({ code }) => code === 'changed').map(({ flow }) => flow)).toEqual(['/', '/order']);
});
