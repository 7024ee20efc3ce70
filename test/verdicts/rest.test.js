import { html } from '../support/app.js';
import { button, click, noErrors, open, reads, script, sees, type, verdicts, waitFor } from '../support/check.js';

const post = `fetch('/api/save', { method: 'POST' })`;
const afterClick = (app, assertions, more) => ({ app, steps: [click('#go')], assertions, ...more });
const saved = [reads('Saved')];
const saving = (onClick, answer, markup) => ({ '/': button(onClick, markup), '/api/save': answer });
const toast = (markup, ms = 500) =>
  `document.body.insertAdjacentHTML('beforeend', '${markup}'); const toast = document.body.lastChild;
   setTimeout(() => toast.remove(), ${ms});`;
const inTime = { config: { timeout: 2000, settleTimeout: 1500 } };
const never = () => {};

verdicts('the state in which the page comes to rest', {
  'a refusal takes the text back': afterClick(
    saving(`say('Saved'); if (!(await ${post}).ok) say('')`, { status: 500, afterMs: 500 }),
    saved,
    { cause: [/taken back/, /POST \/api\/save answered 500/], mended: { '/api/save': { afterMs: 500 } } },
  ),
  'a quick refusal takes the text back later': afterClick(
    saving(`say('Saved'); if (!(await ${post}).ok) { await sleep(600); say(''); }`, { status: 500 }),
    saved,
    { cause: /answered 500/ },
  ),
  'a polite refusal takes the text back': afterClick(
    saving(`say('Saved'); if (!(await (await ${post}).json()).ok) say('')`, { json: { ok: false }, afterMs: 500 }),
    saved,
    { cause: /taken back/ },
  ),
  'a timer replaces the text': afterClick(button(`say('Saved'); await sleep(600); say('Offline')`), saved, {
    cause: /Offline/,
  }),
  'a status line changes its mind': afterClick(
    button(`say('<p role="status">Saved</p>'); await sleep(600); say('<p role="status">Draft</p>')`),
    saved,
    { cause: /Draft/ },
  ),
  'a timer removes the new row': afterClick(
    button(
      `$('ul').innerHTML = '<li>Milk</li>'; await sleep(600); $('ul').innerHTML = ''`,
      '<ul aria-live="polite"></ul>',
    ),
    [reads('Milk')],
    { cause: /taken back/ },
  ),
  'a timer restores the earlier state': afterClick(
    button(`say('Subscribed'); await sleep(600); say('Free plan')`, '', `say('Free plan')`),
    [reads('Subscribed')],
    { cause: /Free plan/ },
  ),
  'a count falls back': afterClick(
    button(`say('Cart: 1'); await sleep(600); say('Cart: 0')`, '', `say('Cart: 0')`),
    [reads('Cart: 1')],
    { cause: /Cart: 0/ },
  ),
  'a toast is followed by bad news': afterClick(
    button(`${toast('<p class="toast">Saved</p>', 400)} await sleep(800); say('Could not save')`),
    saved,
    { cause: /Could not save/ },
  ),
  'a redirect bounces back': afterClick(
    {
      '/': button(`location = '/home'`),
      '/home': html('<p>Welcome</p>', `setTimeout(() => location.replace('/'), 600)`),
    },
    [{ type: 'url_contains', value: '/home' }, reads('Welcome')],
    { cause: [/url_mismatch/, /text_mismatch/], mended: { '/home': html('<p>Welcome</p>') } },
  ),
  'content, then a crash': {
    app: html('<main>Orders</main>', `setTimeout(() => { $('main').remove(); null.rows; }, 600)`),
    assertions: [reads('Orders')],
    cause: /Cannot read properties of null/,
  },
  'a message, then a blank page': afterClick(
    button(`say('Saved'); await sleep(600); document.body.innerHTML = ''`),
    saved,
    { cause: /taken back/ },
  ),
  'an error seconds later': afterClick(button(`await sleep(2200); console.error('sync lost')`), [noErrors], {
    cause: /sync lost/,
  }),
  'an error on the third round of a poll': {
    app: html('<h1>Feed</h1>', `let round = 0; setInterval(() => { if (++round === 3) null.feed; }, 300)`),
    assertions: [noErrors],
    cause: /Cannot read properties/,
  },
  'a count-down ends in a sign-out': {
    app: html(
      '<h1>Account</h1><p>3</p>',
      `setInterval(() => { if (--$('p').textContent === 0) $('h1').textContent = 'Signed out'; }, 300)`,
    ),
    assertions: [reads('Account')],
    cause: /Signed out/,
  },
  'a write that outlasts settleTimeout takes the text back': afterClick(
    saving(`say('Saved'); await ${post}; say('')`, { status: 500, afterMs: 1200 }),
    saved,
    { config: { settleTimeout: 400 }, cause: /answered 500/ },
  ),
  'a write that outlasts settleTimeout takes the text back a moment after its answer': afterClick(
    saving(`say('Saved'); await ${post}; await sleep(200); say('')`, { status: 500, afterMs: 1200 }),
    saved,
    { config: { settleTimeout: 400 }, cause: /answered 500/ },
  ),
  'a page that freezes after it answered': afterClick(button(`say('Saved'); await sleep(400); for (;;);`), saved, {
    config: { timeout: 2000, settleTimeout: 2000 },
    cause: /frozen/,
  }),
  'a poll takes the text back': afterClick(
    {
      '/': button(
        `say('Saved'); const poll = setInterval(async () => { await fetch('/poll'); say(''); clearInterval(poll); }, 500)`,
      ),
      '/poll': 'ok',
    },
    saved,
    { cause: /taken back/ },
  ),
  'a page that reloads for ever': {
    app: html('<h1>Home</h1>', 'setTimeout(() => location.reload(), 200)'),
    assertions: [reads('Home')],
    cause: /keeps reloading/,
  },
  'an error banner arrives late': afterClick(
    button(`await sleep(600); say('Went wrong')`),
    [{ type: 'text_absent', value: 'Went wrong' }],
    { cause: /still visible/ },
  ),
});

verdicts('short-lived messages', {
  'a plain message': afterClick(button(`say('Saved'); await sleep(400); say('')`), saved),
  'a toast after an answer': afterClick(
    saving(`await ${post}; ${toast('<div role="status">Saved</div>')}`, { afterMs: 300 }),
    [...saved, sees('[role=status]')],
  ),
  'a toast that outlasts its request': afterClick(
    saving(`${toast('<div class="snackbar">Saved</div>', 700)} await ${post}; say('1 draft')`, { afterMs: 200 }),
    saved,
  ),
  'a toast that leaves before the list arrives': afterClick(
    saving(`${toast('<div class="toast">Saved</div>', 300)} await ${post}; say('<h2>Drafts</h2><p>One</p>')`, {
      afterMs: 700,
    }),
    saved,
  ),
  'a toast in a list of toasts': afterClick(
    button(toast('<ol style="position: fixed; bottom: 0"><li>Saved</li></ol>')),
    saved,
  ),
  'a toast that a style fades out': afterClick(
    button(
      `say('<p style="animation: out 0.2s 0.4s forwards">Saved</p>')`,
      '<style>@keyframes out { to { opacity: 0 } }</style>',
    ),
    saved,
  ),
  'a toast on a page that polls': afterClick(
    { '/': button(toast('<p class="toast">Saved</p>'), '', `setInterval(() => fetch('/poll'), 60)`), '/poll': 'ok' },
    saved,
    inTime,
  ),
  'a toast whose slow timer removes it, on a page that polls': afterClick(
    {
      '/': button(
        `say('<p class="toast">Saved</p>');
         setTimeout(() => { for (const end = Date.now() + 20; Date.now() < end; ); say(''); fetch('/poll'); }, 900)`,
        '',
        `setInterval(() => fetch('/poll'), 60)`,
      ),
      '/poll': 'ok',
    },
    saved,
    inTime,
  ),
  'a message beside a clock': afterClick(
    button(
      `say('Saved'); await sleep(400); say('')`,
      '<p></p>',
      `setInterval(() => { $('p').textContent = new Date().toISOString(); }, 100)`,
    ),
    saved,
  ),
  'a message that follows "Saving"': afterClick(
    saving(`say('Saving…'); await ${post}; say('Saved 3 rows'); await sleep(400); say('')`, { afterMs: 300 }),
    [reads('Saved 3 rows')],
  ),
  'a toast about a refusal': afterClick(
    saving(`await ${post}; ${toast('<p role="alert">Could not save</p>')}`, { status: 422 }),
    [reads('Could not save')],
  ),
  'a toast about a refusal whose body is still on its way': afterClick(
    saving(`await ${post}; ${toast('<p role="alert">Could not save</p>', 900)}`, (_, response) => {
      response.writeHead(422, { 'content-type': 'application/json' }).write('{');
      setTimeout(() => response.end('}'), 500);
    }),
    [reads('Could not save')],
  ),
  'a label that says "Copied!"': afterClick(
    button(`$('#go').textContent = 'Copied!'; await sleep(500); $('#go').textContent = 'Go'`),
    [reads('Copied!')],
  ),
  'a flash after a redirect': afterClick(
    {
      '/': button(`location = '/list'`),
      '/list': html('<h1>List</h1><p>Saved</p>', `setTimeout(() => $('p').remove(), 700)`),
    },
    saved,
  ),
  'a message before a redirect': afterClick(
    { '/': button(`say('Saved'); await sleep(500); location = '/list'`), '/list': html('<h1>List</h1>') },
    [...saved, { type: 'url_contains', value: '/list' }],
  ),
  'a toast that leaves while a step waits': {
    app: button(`${toast('<p>Saved</p>', 300)} await sleep(900); say('<b>Ready</b>')`),
    steps: [click('#go'), waitFor('b')],
    assertions: saved,
  },
  'a status that typing raised, just before the last click': {
    app: button(
      '',
      '<input>',
      `$('input').oninput = async () => { say('<p role="status">Saved</p>'); await sleep(700); say(''); }`,
    ),
    steps: [type('input', 'a'), click('#go')],
    assertions: saved,
  },
  'a toast that a step asks for': {
    app: button(toast('<p>Saved</p>', 300)),
    steps: [click('#go'), waitFor('p')],
    assertions: [{ type: 'selector_absent', selector: 'p' }],
  },
});

const savedCleanly = [...saved, noErrors, { type: 'no_failed_requests' }];

verdicts('healthy pages that are never quite still', {
  'late hydration': afterClick(
    {
      '/': html('<button id="go">Go</button><script async src="/app.js"></script>'),
      '/app.js': script(`setTimeout(() => { go.onclick = () => go.after('Saved'); }, 400)`, 400),
    },
    saved,
  ),
  'a clock': afterClick(
    button(`say('Saved')`, '<time></time>', `setInterval(() => { $('time').textContent = Date.now(); }, 50)`),
    saved,
    inTime,
  ),
  'long polling': afterClick(
    { '/': button(`say('Saved')`, '', `fetch('/poll')`), '/poll': never },
    savedCleanly,
    inTime,
  ),
  'a body that nobody reads': afterClick(
    saving(`await ${post}; say('Saved')`, { text: 'x'.repeat(200_000) }),
    savedCleanly,
  ),
  'an answer with no body': afterClick(saving(`await ${post}; say('Saved')`, { status: 204 }), [
    ...savedCleanly,
    { type: 'network_request_success', value: '/api/save' },
  ]),
  'a request that the page aborts': afterClick(
    saving(`await fetch('/api/save', { signal: AbortSignal.timeout(200) }).catch(() => say('Saved'))`, never),
    savedCleanly,
  ),
  'a search that waits for the typing to end': {
    app: html(
      '<input><ul><li>Old</li></ul><p></p>',
      `let timer;
       $('input').oninput = () => { clearTimeout(timer); timer = setTimeout(() => { $('li').textContent = 'New'; }, 500); };
       $('li').onclick = () => { $('p').textContent = 'Chose ' + $('li').textContent; };`,
    ),
    steps: [type('input', 'ne'), click('li')],
    assertions: [reads('Chose New')],
  },
  'a save that must end before the next page opens': {
    app: {
      '/': button(`await ${post}; localStorage.done = 'Saved'`, '', `say(localStorage.done ?? '')`),
      '/api/save': { afterMs: 600 },
    },
    steps: [click('#go'), open()],
    assertions: saved,
  },
});
