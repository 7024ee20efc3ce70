import { build } from 'rolldown';
import { describe, expect, test } from 'vitest';
import { browsers, click, open, reads } from '../support/check.js';
import { makeProject } from '../support/project.js';
import { expectResult, flow, twoApps } from '../verify/support.js';
import { changedSite, edited, page } from './support.js';

const OFF = { reach: false };
const byFile = ({ run }) => Object.fromEntries(run.coverage.files.map(({ file, hunks: _, ...lines }) => [file, lines]));

test('it counts across pages, tabs, styles and a server, and the diff page shows it', async () => {
  const app = changedSite(
    {
      'public/index.html': edited(
        page(
          `<link rel="stylesheet" href="site.css"><p class="lead">Shop</p><div hidden><b class="absent">Sure?</b></div>
<button id="go">Go</button> <button id="refund">Refund</button>
<button onclick="document.title = '«a¦b»'">Rename</button>`,
          'app.js',
        ),
      ),
      'public/app.js': edited(
        [
          '\uFEFF// «old¦new» comment',
          "go.onclick = () => { sessionStorage.seen = «1¦2»; location.href = '/two.html'; };",
          "refund.addEventListener('click', () => console.log(«1¦2»));",
        ].join('\r\n'),
      ),
      'public/site.css': edited(`.lead {
  top: «1¦2»px;
}
.absent {
  top: «1¦2»px;
}
body {
  height: 200vh;
  @media (min-width: 600px) { top: «1¦2»px; }
  @media (max-width: 100px) { top: «1¦2»px; }
}
@media (max-width: 600px) { .lead { top: «1¦2»px; } }`),
      'public/two.html': edited(
        page(`<a href="/three.html" target="_blank">More</a>
<script>
fetch('/api/price?«a¦b»');
function never() { return «1¦2»; }
</script>`),
      ),
      'public/three.html': edited(
        page(`<button onclick="pressed()">Press</button><script>
window.loaded = «1¦2»;
function pressed() { document.body.append('Done'); window.count = «1¦2»; }
</script>`),
      ),
      'public/unlinked.html': edited(page('<p>«Old¦New»</p>')),
      'api.js': edited(`module.exports = (request, response) => {
  if (request.url.includes('refund')) {
    return response.end('«no¦yes»');
  }
  response.end(String(«1¦2»));
};`),
      'app.py': edited('print(«1¦2»)\n'),
      'README.md': edited('«Old¦New»'),
      'app.test.js': edited('test(«1¦2»)'),
    },
    {
      flows: [
        flow('tour', [open(), click('#go'), click('a'), { action: 'switch_tab' }, click('button')], reads('Done')),
      ],
    },
  );
  const result = await app.verify({ ...OFF, requireCoverage: true });
  expect(byFile(result)).toMatchObject({
    'public/app.js': { executed: [2], unexercised: [3] },
    'public/index.html': { executed: [], unexercised: [5] },
    'public/site.css': { executed: [2, 9, 12], unexercised: [5, 10] },
    'public/two.html': { executed: [5], unexercised: [6] },
    'public/three.html': { executed: [4, 5], unexercised: [] },
    'public/unlinked.html': { unexercised: [3] },
    'api.js': { executed: [5], unexercised: [3] },
  });
  expect(result.coverage).toMatchObject({
    changed_lines: 16,
    executed_lines: 8,
    unmeasured: [{ file: 'app.py' }],
  });
  expect(result.coverage.unexercised).toContainEqual({ file: 'public/app.js', lines: [3] });

  const [finding] = expectResult(result, 'unverified', [
    'change_not_exercised',
    /^7 changed lines never ran: api\.js:3/,
  ]);
  expect([finding.blocking, result.exit_code, result.error]).toEqual([false, 2, 'change_not_exercised']);
  expect(result.defects[0].message).toContain('app.py');

  const { page: file } = await app.diff();
  const lease = await browsers.lease({ headless: true, download: false, attempts: 1 }, app.services);
  const { page: tab, context } = await lease.open({});
  await tab.goto(`file://${file}`);
  await tab.getByRole('button', { name: 'public/app.js' }).click();
  expect(await tab.locator('.ran code').allTextContents()).toEqual([expect.stringContaining('seen = 2')]);
  expect(await tab.locator('.idle code').allTextContents()).toEqual([expect.stringContaining('console.log(2)')]);
  await context.close();
  await lease[Symbol.asyncDispose]();
});

describe('a minified bundle', () => {
  const source = edited(`type Price = «number¦bigint | number»;
const RATE = «2¦3»;
document.title = String(«1¦2»).repeat(0) + 'Shop';
function refund(price: Price) {
  console.log('Refunded', Number(price) * RATE);
}
document.querySelector('button')!.addEventListener('click', () => refund(«5¦6»));
`);
  async function site(sourcemap) {
    const bundles = [];
    for (const isHead of [false, true]) {
      const cwd = makeProject({ 'src/main.ts': source(isHead) });
      const output = { minify: true, sourcemap, dir: `${cwd}/public` };
      bundles.push((await build({ cwd, input: 'src/main.ts', output, write: false })).output[0].code);
    }
    const files = {
      'public/index.html': page('<button>Refund</button>', 'main.js'),
      'src/main.ts': source,
      '.bundle': (isHead) => bundles[Number(isHead)],
    };
    return changedSite(files, { runbook: { build: '(cat .bundle; echo) > public/main.js' } });
  }

  test('is traced through its map, and the finding names the control', async () => {
    const result = await (await site('inline')).verify(OFF);
    expectResult(result, 'unverified', [
      'change_not_exercised',
      /src\/main\.ts:2, 7\. Nearest control: button "Refund" on \//,
    ]);
    expect(result.coverage).toEqual({
      changed_lines: 3,
      executed_lines: 1,
      unexercised: [{ file: 'src/main.ts', lines: [2, 7] }],
      unmeasured: [],
      unseen: [{ file: 'src/main.ts', lines: [2, 7] }],
    });
  });

  test('is unmeasured without one, which --require-coverage does not pass', async () => {
    const result = await (await site(false)).verify({ requireCoverage: true });
    expectResult(result, 'unverified');
    expect(result.coverage).toMatchObject({
      executed_lines: 0,
      unmeasured: [{ file: 'src/main.ts', reason: /source map/ }],
    });
  });
});

test('--require-coverage passes when all of the change ran, in a child process too', async () => {
  const files = {
    'public/index.html': page('<p>Total</p><script>fetch("/api/total")</script>'),
    'api.js': edited("module.exports = (_, response) => response.end('«1¦2»');"),
    'start.js': "require('node:child_process').fork('server.js');",
  };
  const result = await changedSite(files, { runbook: { serve: { cmd: 'node start.js' } } }).verify({
    requireCoverage: true,
  });
  expectResult(result, 'passed');
  expect(result.coverage).toEqual({ changed_lines: 1, executed_lines: 1, unexercised: [], unmeasured: [] });
});

test('--require-coverage does not pass without a diff', async () => {
  const result = await (await twoApps('<p>Hi</p>', '<p>Hi</p>')).verify({ requireCoverage: true });
  expect([result.verdict, result.coverage, result.defects[0].message]).toEqual([
    'unverified',
    undefined,
    expect.stringMatching(/no diff/),
  ]);
});
