import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { html } from '../support/app.js';
import {
  button,
  click,
  expectFailure,
  expectPass,
  noErrors,
  open,
  reads,
  sees,
  setUp,
  verdicts,
} from '../support/check.js';

const visits = (url, ...assertions) => ({ id: url, steps: [open(url)], assertions });
const verdictsOf = ({ flows }) => flows.map(({ verdict }) => verdict);
const home = html('<h1>Home</h1>');

const sequences = {
  'a failed step does not hide later flows': {
    app: home,
    flows: [{ steps: [click('#gone')] }, visits('/', reads('Home'))],
  },
  'a flow answers for its own errors only': {
    app: { '/': home, '/noisy': html('Noise', `setInterval(() => console.error('noise'), 20)`) },
    flows: [visits('/noisy', noErrors), visits('/', noErrors)],
  },
  'a request that fails late belongs to the flow that sent it': {
    app: { '/': button(`fetch('/api')`), '/api': { status: 500, afterMs: 2600 } },
    flows: [
      { steps: [click('#go'), click('#gone', { timeout: 100 })] },
      { steps: [{ action: 'hover', selector: '#go' }], assertions: [noErrors] },
    ],
  },
  'a page that freezes on a click': {
    app: button('for (;;);'),
    flows: [{ timeout: 1000, steps: [click('#go')] }, visits('/', sees('#go'))],
    cause: /frozen/,
  },
  'a page that freezes as it loads': {
    app: { '/': home, '/stuck': html('Stuck', 'for (;;);') },
    flows: [{ ...visits('/stuck'), timeout: 1000 }, visits('/', reads('Home'))],
    cause: /frozen/,
  },
};

describe.concurrent('flows in sequence', () => {
  for (const [name, { app, flows, cause = [] }] of Object.entries(sequences)) {
    test(name, async (context) => {
      const result = await (await setUp(context, { app, config: { flows } })).run();
      expectFailure(result, cause);
      expect(verdictsOf(result)).toEqual(['failed', 'passed']);
    });
  }

  const everyOtherTime = () => {
    let calls = 0;
    return {
      '/': html('<p></p>', `fetch('/api').then(async (answer) => { $('p').textContent = await answer.text(); })`),
      '/api': (_, response) => response.end(calls++ % 2 ? 'Ready' : 'Busy'),
    };
  };

  test('a retry that passes is reported', async (context) => {
    const { run } = await setUp(context, { app: everyOtherTime(), assertions: [reads('Ready')], flow: { retries: 1 } });
    const result = await run();
    expectPass(result);
    expect(result.warnings.join()).toMatch(/flaky/);
  });

  test('a flow that passes and fails under --repeat is flaky', async (context) => {
    const { run } = await setUp(context, { app: everyOtherTime(), assertions: [reads('Ready')] });
    const result = await run({ repeat: 2 });
    expect([result.verdict, ...verdictsOf(result)]).toEqual(['failed', 'flaky']);
  });
});

verdicts('the session', {
  "the project's assertions answer for every flow": {
    app: { '/': home, '/noisy': html('Noise', `console.error('lost index')`) },
    config: { flows: [visits('/noisy'), visits('/')], assertions: [noErrors] },
    cause: /lost index/,
  },
  'a flow goes on where the last one ended': {
    app: button(`$('#out').append('+')`),
    config: { flows: ['+', '++'].map((text) => ({ steps: [click('#go')], assertions: [reads(text)] })) },
  },
  'a control that a narrow viewport hides': {
    app: html('<style>@media (width < 500px) { a { display: none } }</style>Shop <a>Cart</a>'),
    assertions: [sees('a')],
    config: {
      viewports: [
        { width: 900, height: 600 },
        { name: 'phone', width: 400, height: 700 },
      ],
    },
    cause: /^\[\{[^}]*"viewport":"phone"/,
  },
  'locale, time zone and colour scheme': {
    app: html(
      '<p></p>',
      `$('p').append([(1.5).toLocaleString(), new Date(0).getHours(), matchMedia('(prefers-color-scheme: dark)').matches].join(' '))`,
    ),
    config: { locale: 'de-DE', timezone: 'Asia/Tokyo', colorScheme: 'dark' },
    assertions: [reads('1,5 9 true')],
  },
  'headers and basic authentication': {
    app: {
      '/': ({ headers }, response) =>
        headers.authorization === `Basic ${btoa('ada:open-sesame')}`
          ? response.end(`Team ${headers['x-team']}`)
          : response.writeHead(401, { 'www-authenticate': 'Basic' }).end(),
    },
    config: { headers: { 'X-Team': 'blue' }, basicAuth: { username: 'ada', password: 'open-sesame' } },
    assertions: [reads('Team blue'), noErrors, { type: 'no_failed_requests' }],
  },
});

const inDatabase = (mode, request) => `(await new Promise((done) => {
  const opening = indexedDB.open('app');
  opening.onupgradeneeded = () => opening.result.createObjectStore('s');
  opening.onsuccess = () => { opening.result.transaction('s', '${mode}').objectStore('s').${request}.onsuccess = done; };
})).target.result`;
const stores = {
  'a cookie': [`document.cookie = 'user=1'`, 'document.cookie'],
  localStorage: ['localStorage.user = 1', 'localStorage.user'],
  sessionStorage: ['sessionStorage.user = 1', 'sessionStorage.user'],
  IndexedDB: [inDatabase('readwrite', `put(1, 'user')`), inDatabase('readonly', `get('user')`)],
};
const account = (write, read) =>
  button(`${write}; say('Member')`, '', `(async () => say(${read} ? 'Member' : 'Guest'))()`);
const signIn = { id: 'in', steps: [click('#go')], assertions: [reads('Member')], saveState: 'ada' };
const comeBack = { id: 'back', useState: 'ada', assertions: [reads('Member')] };

describe.concurrent('saved logins', () => {
  for (const [place, [write, read]] of Object.entries(stores)) {
    test(`one in ${place} is cleared and restored`, async (context) => {
      const flows = [signIn, { clearState: true, assertions: [reads('Guest')] }, comeBack];
      expectPass(await (await setUp(context, { app: account(write, read), config: { flows } })).run());
    });
  }

  test('an expired one is named, and a corrupt one leaves the run unverified', async (context) => {
    const app = account(`document.cookie = 'user=1'`, `(await fetch('/api/me')).ok`);
    const { run, routes, cwd } = await setUp(context, {
      app: { '/': app, '/api/me': 'ok' },
      config: { flows: [signIn, comeBack] },
    });
    expectPass(await run({ flow: 'in' }));
    routes['/api/me'] = { status: 401 };
    expectFailure(await run({ flow: 'back' }), /stale_session/);
    fs.writeFileSync(path.join(cwd, '.looksee/state/ada.json'), '{"cookies": [');
    expect(await run({ flow: 'back' })).toMatchObject({ verdict: 'unverified', message: expect.stringMatching(/ada/) });
  });
});
