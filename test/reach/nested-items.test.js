// Pages that exist only once one item has been made inside another.
import { expect, test } from 'vitest';
import { expectResult } from '../verify/support.js';
import { changedApp, FRAME, tried } from './support.js';

/**
 * A plant needs a bed, and that a garden. Many buttons have the words of the change, and lead nowhere. A plant's page
 * crashes on both sides when it is opened with no plant.
 */
const GARDENS = `const [gardens, beds, plants] = [[], [], []];
const form = (action, more = '') => '<form method="post" action="' + action + '"><input name="nimi">' + more + '<button>Tallenna</button></form>';
const links = (items, path, garden) => items.map((one, id) => (one.garden === garden ? '<p><a href="' + path + id + '">' + one.nimi + '</a></p>' : '')).join('');
const WORDS = ['leaves', 'roots', 'stems', 'buds', 'seeds'];
const filters = WORDS.flatMap((word) => [...'abcdefghijklmnopqrstu'].map((letter) => '<button type="button" class="' + word + '" onclick="title = 1">' + word + ' ' + letter + '</button>'));
const { describe } = require('./plant.js');
require('./frame.js')({
  'GET /': () => form('/tarha') + links(gardens, '/tarha?id=') + filters.join(''),
  'POST /tarha': ({ form }) => ({ to: '/tarha?id=' + (gardens.push(form) - 1) }),
  'GET /tarha': ({ query }) => '<a href="/penkki?of=' + query.get('id') + '">Penkki</a> <a href="/kasvi?of=' + query.get('id') + '">Kasvi</a>' +
    beds.map(({ garden, nimi }) => (garden === query.get('id') ? '<p>Penkki: ' + nimi : '')).join('') + links(plants, '/tiedot?id=', query.get('id')),
  'GET /penkki': ({ query }) => form('/penkki?of=' + query.get('of')),
  'POST /penkki': ({ form, query }) => (beds.push({ ...form, garden: query.get('of') }), { to: '/tarha?id=' + query.get('of') }),
  'GET /kasvi': ({ query }) => form('/kasvi?of=' + query.get('of'), '<select name="bed"><option></option>' +
    beds.map(({ garden, nimi }, id) => (garden === query.get('of') ? '<option value="' + (id + 1) + '">' + nimi + '</option>' : '')).join('') + '</select>'),
  'POST /kasvi': ({ form, query }) => {
    if (!form.bed) return refused(form, query);
    plants.push({ ...form, garden: query.get('of') });
    return { to: '/tarha?id=' + query.get('of') };
  },
  'GET /tiedot': ({ query }) => module.exports.show(plants[query.get('id')]),
});
const refused = ({ nimi }, query) => 'Valitse penkki' + form('/kasvi?of=' + query.get('of')).replace('name="nimi"', 'name="nimi" value="' + nimi + '"');
module.exports.show = describe;`;

test('it makes each item inside the last, and chooses the one that it made by its name', async () => {
  const result = await changedApp({
    'frame.js': FRAME,
    'server.js': GARDENS,
    'plant.js': `exports.describe = (plant) => {
  // It has leaves, roots, stems, buds and seeds.
  return 'Kasvi: ' + plant.«nimi¦name.trim()»;
};`,
  }).verify();
  expectResult(result, 'failed', ['new_error_page', /\/tiedot.*500/]);
  expect(tried(result).join('\n')).toMatch(/"Penkki".*"Kasvi".*"Tallenna"/);
});

test('it goes back to a form whose select had nothing to choose, though no link leads there from the item', async () => {
  const result = await changedApp({
    'frame.js': FRAME,
    'server.js': `const kinds = [];
const page = (action, fields, button) => '<a href="/">Back</a><form method="post" action="' + action + '">' + fields + '<button>' + button + '</button></form>';
require('./frame.js')({
  'GET /': () => '<a href="/sacks">Sacks</a> <a href="/kinds">Kinds</a>',
  'GET /kinds': () => kinds.join() + page('/kinds', '<input name="name" required>', 'Add kind'),
  'POST /kinds': ({ form }) => (kinds.push(form.name), { to: '/kinds' }),
  'GET /sacks': () => page('/sacks', '<input name="weight" type="number" required><select name="kind" required><option value="">Choose' + kinds.map((one) => '<option>' + one).join('') + '</select>', 'Add sack'),
  'POST /sacks': ({ form }) => {
    return 'Stored ' + form.«kind¦sort.trim()»;
  },
});`,
  }).verify();
  expect([result.verdict, result.findings[0].flow]).toEqual([
    'failed',
    expect.stringMatching(/"Add kind".*"Add sack"/),
  ]);
});
