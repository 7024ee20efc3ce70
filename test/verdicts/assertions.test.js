import { html } from '../support/app.js';
import { button, click, noErrors, open, reads, script, sees, verdicts } from '../support/check.js';

const judged = (assertion, broken, sound, cause) => ({
  app: html(broken),
  mended: html(sound),
  assertions: [assertion],
  cause,
});
const of = (type, more) => ({ type: `selector_${type}`, selector: 'input', ...more });

verdicts('assertions about the page', {
  absent: judged(of('absent'), '<input>', 'Form<input hidden>', /still visible/),
  'absent, from a blank page': judged(of('absent'), '', 'Form', /blank/),
  count: judged(of('count', { count: 2 }), '<input>', '<input><input hidden>', /1 match/),
  enabled: judged(of('enabled'), '<input aria-disabled="true">', '<input>', /aria-disabled/),
  disabled: judged(of('disabled'), '<input>', '<input disabled>', /is enabled/),
  checked: judged(of('checked'), '<input type="radio">', '<input type="radio" checked>', /not checked/),
  value: judged(of('value', { value: '1' }), '<input value="10">', '<input value="1">', /holds \\"10/),
  attribute: judged(
    of('attribute', { attribute: 'min', value: '1' }),
    '<input min="2">',
    '<input min="1">',
    /min=\\"2/,
  ),
  'text absent': judged({ type: 'text_absent', value: 'oops' }, 'Oops', 'Fine<p hidden>Oops</p>', /still visible/),
  'text within a target': judged(reads('Paid', { selector: 'p' }), 'Paid<p>Due</p>', '<p>Due</p><p>Paid</p>', /Due/),
  title: judged(
    { type: 'title_contains', value: 'inbox' },
    'Mail',
    `Mail<script>document.title = 'Inbox (2)'</script>`,
    /Test app/,
  ),
  accessibility: judged(
    { type: 'no_accessibility_violations' },
    '<input>',
    '<input aria-label="Name">',
    /label at input/,
  ),
  'a page with nothing on it': judged({ type: 'page_loaded' }, '<div id="root"></div>', '<canvas></canvas>', /blank/),
  'an error page that shares the layout': {
    app: { '/': html('Home'), '/orders': { status: 500, text: html('<nav>Shop</nav>') } },
    steps: [open('/orders')],
    assertions: [sees('nav')],
    cause: /answered 500/,
  },
  'a "not found" page that the flow asks for': {
    app: { '/': html('Home') },
    steps: [open('/nowhere')],
    assertions: [reads('No such route')],
  },
  'an error page behind the right address': {
    app: { '/': html('<a href="/orders">Orders</a>'), '/orders': { status: 404, text: 'Gone' } },
    steps: [click('a')],
    assertions: [{ type: 'url_contains', value: '/orders' }],
    cause: /answered 404/,
  },
});

const calls = (code, answer) => ({ app: { '/': button(code), '/api': answer }, steps: [click('#go')] });
const succeeded = { type: 'network_request_success', value: '/api' };
const breaksOff = (request, response) => {
  response.writeHead(200, { 'content-length': 900 }).write('part');
  setTimeout(() => request.socket.destroy(), 200);
};

// The error is on line 7 of src/cart.ts.
const map = { version: 3, sources: ['../src/cart.ts'], names: [], mappings: 'AAMA' };

verdicts('assertions about the logs', {
  'a body that breaks off': {
    ...calls(`await (await fetch('/api')).text().catch(() => {})`, breaksOff),
    assertions: [succeeded],
    cause: /CONTENT_LENGTH/,
  },
  'a request that is never answered': {
    ...calls(`fetch('/api')`, () => {}),
    assertions: [{ ...succeeded, timeout: 900 }],
    cause: /no answer/,
  },
  'a write that the page gives up on': {
    app: {
      '/': button(
        `await fetch('/api/a'); fetch('/api/b', { method: 'PUT', signal: AbortSignal.timeout(300) }).catch(() => {})`,
      ),
      '/api/a': 'ok',
      '/api/b': () => {},
    },
    steps: [click('#go')],
    assertions: [succeeded],
    cause: /PUT \/api\/b was cancelled/,
  },
  'a read that a later one replaces': {
    app: {
      '/': button(`await fetch('/api/a', { signal: AbortSignal.timeout(200) }).catch(() => {}); fetch('/api/b')`),
      '/api/a': () => {},
      '/api/b': 'ok',
    },
    steps: [click('#go')],
    assertions: [succeeded],
  },
  'a redirect that ends in a refusal': {
    app: {
      '/': button(`fetch('/api')`),
      '/api': { status: 302, headers: { location: '/v2' } },
      '/v2': { status: 500 },
    },
    steps: [click('#go')],
    assertions: [succeeded],
    cause: /\/v2 answered 500/,
    mended: { '/v2': 'ok' },
  },
  'a missing picture': {
    app: html('<img src="/logo.png" alt="Logo">'),
    assertions: [{ type: 'no_failed_requests' }],
    cause: /logo.png answered 404/,
  },
  'excluded failures': {
    app: html('<img src="/ad.png" alt="Advert">'),
    assertions: [
      { type: 'no_failed_requests', exclude: ['/ad\\.png'] },
      { ...noErrors, exclude: ['ad\\.png'] },
    ],
  },
  'a rejection that is handled late': {
    ...calls(`const lost = Promise.reject(new Error('x')); await 0; lost.catch(() => {})`),
    assertions: [noErrors],
  },
  'a rejection with a plain object': {
    ...calls(`Promise.reject({ code: 'E_QUOTA' })`),
    assertions: [noErrors],
    cause: /E_QUOTA/,
  },
  'an error that is logged as an object': {
    ...calls(`console.error('Save failed:', new RangeError('too long'), { code: 'E_QUOTA' })`),
    assertions: [noErrors],
    cause: [/too long/, /E_QUOTA/],
  },
  'an exception in a worker': {
    ...calls(`new Worker('/api')`, script('missingHelper()')),
    assertions: [noErrors],
    cause: /missingHelper/,
  },
  'an exception in a frame': {
    app: html('<iframe srcdoc="<script>missingHelper()</script>"></iframe>'),
    assertions: [noErrors],
    cause: /missingHelper/,
  },
  'an exception, at its place in the source': {
    app: {
      '/': html('<script src="/assets/app.js"></script>'),
      '/assets/app.js': script('null.total;\n//# sourceMappingURL=app.js.map'),
      '/assets/app.js.map': { json: map },
    },
    cause: [/blank/, /src\/cart\.ts:7/],
  },
  'a script that is missing': { app: html('<script type="module" src="/main.js"></script>'), cause: /main\.js/ },
  'a mock that answers': {
    ...calls(`say((await (await fetch('/api')).json()).name)`, { status: 500 }),
    flow: { mocks: [{ url: '/api', json: { name: 'Ada' } }] },
    assertions: [reads('Ada'), succeeded],
  },
  'a mock that drops the request': {
    ...calls(`fetch('/api').catch(() => say('Offline'))`, 'ok'),
    flow: { mocks: [{ url: '/api', abort: true }] },
    assertions: [reads('Offline'), noErrors],
  },
});
