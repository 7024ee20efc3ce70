import { expect, test } from 'vitest';
import { changedSite, edited, page } from '../coverage/support.js';
import { expectResult } from '../verify/support.js';

const API = `module.exports = (_, response) => {
  const noise = { id: require('node:crypto').randomUUID(), at: new Date(), luck: Math.random(), started: started };
  response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify({ ...noise, crates: [{ weight: WEIGHT }] }));
};
const started = Date.now();`;

const site = (script, weight = '40') =>
  changedSite({
    'public/index.html': page('<h1>Depot</h1>', 'app.js'),
    'public/app.js': edited(script),
    'api.js': edited(API.replace('WEIGHT', weight)),
  });
const READS = "fetch('/api/crates').then((answer) => answer.json());";
const post = (body) => `fetch('/api/crates', { method: 'POST', body: JSON.stringify(${body}) });`;

test('a value that no page draws is told by its path, and what varies by itself is not', async () => {
  const told = /^Changed: answer GET \/api\/crates at crates\[0\]\.weight: 40 → -40\.$/;
  expectResult(await site(READS, '«40¦-40»').verify(), 'passed', ['changed', told]);
  expectResult(await site(READS, '«40¦20 + 20»').verify(), 'passed');
});

test.each([
  ['"INV-2024-0000012«3¦4»"', /0000124/],
  ['"2031-05-01T10:«00¦10»:00Z"', /10:10/],
])('the fixed value %s is not taken for chance', async (value, told) => {
  expectResult(await site(READS, value).verify(), 'passed', ['changed', told]);
});

test('a write that goes out twice, or without a field, is told', async () => {
  const twice = await site(`${post('{}')}«¦${post('{}')}»`).verify();
  expectResult(twice, 'passed', ['changed', /write POST \/api\/crates: sent once → sent 2 times/]);
  const short = await site(post('{ weight: 1«, fragile: true¦» }')).verify();
  expectResult(short, 'passed', ['changed', /field fragile: sent → absent/]);
});

test('so is another value in a write, though not one that varies by itself', async () => {
  const result = await site(post('{ at: performance.now(), pence: 250« ¦ / 100» }')).verify();
  expectResult(result, 'passed', ['changed', /^Changed: write POST \/api\/crates at pence: 250 → 2.5\.$/]);
});

test('a download is compared by its lines', async () => {
  const script = `document.querySelector('button').onclick = () => {
  const href = URL.createObjectURL(new Blob(['crate,weight\\npears,' + «40¦-40»]));
  Object.assign(document.createElement('a'), { href, download: 'crates-' + Date.now() + '.csv' }).click();
};`;
  const app = changedSite({
    'public/index.html': page('<button>Export</button>', 'app.js'),
    'public/app.js': edited(script),
  });
  expectResult(await app.verify(), 'passed', ['changed', /download 1 at line 2: "pears,40" → "pears,-40"\.$/]);
});

test("a field's name and limits, and how its form is sent, are compared", async () => {
  const form =
    '<form« method="post"¦»><input aria-label="Gears" type="number" name="gear«s¦»" max="2«7¦»"><button>Save</button></form>';
  const result = await changedSite({ 'public/index.html': edited(page(form)) }).verify({ reach: false });
  expectResult(result, 'passed', [
    'changed',
    /"Gears": .*name=gears; max=27.*name=gear; max=2.*"Save": .*method=post.*method=get/,
  ]);
});

test("a table's new sentence is looked for, though its module has loaded", async () => {
  const app = changedSite({
    'public/index.html': page('<button>Return</button><p></p><script type="module" src="app.js"></script>'),
    'public/words.js': edited("export const words = { thanks: 'We will send a «refund¦voucher» today' };"),
    'public/app.js': `import { words } from './words.js';
document.querySelector('button').onclick = () => { document.querySelector('p').textContent = words.thanks; };`,
  });
  expect((await app.verify({ reach: false })).verdict).toBe('unverified');
  expectResult(await app.verify(), 'passed', ['changed', /voucher/]);
});
