import { expect, test } from 'vitest';
import { describeMoved } from '../../src/core/comparison.ts';
import { html } from '../support/app.js';
import { click, open, reads } from '../support/check.js';
import { expectResult, flow, repository } from './support.js';

const STYLE_ROUTE = `module.exports = (_, response) =>
  response.setHeader('content-type', 'text/css').end(require('node:fs').readFileSync('look.css'));`;
const NO_SEARCH = { reach: false };

/** Verifies a page, with its style sheet and script, after each `[from, to]` has been replaced in them. */
async function afterEdits({ body, css = '', script = '', files, config }, edits, request = NO_SEARCH) {
  const base = {
    'index.page': html(`<link rel="stylesheet" href="/look">\n${body}\n`, script),
    'look.css': css,
    ...files,
  };
  const app = repository({ ...base, 'look.cjs': STYLE_ROUTE }, config);
  const edited = (text) => edits.reduce((result, [from, to]) => result.replace(from, to), text);
  app.write(Object.fromEntries(Object.entries(base).map(([name, text]) => [name, edited(text)])));
  const result = await app.verify(request);
  const comparisons = result.run.cells.flatMap(({ comparison }) => comparison ?? []);
  return {
    ...app,
    result,
    told: comparisons.flatMap(({ moved }) => moved.map(describeMoved)),
    states: comparisons.flatMap(({ screens }) => screens.flatMap(({ state }) => state ?? [])),
  };
}

const expectAmong = (told, ...patterns) =>
  expect(told).toEqual(expect.arrayContaining(patterns.map((pattern) => expect.stringMatching(pattern))));

function expectTold(told, ...patterns) {
  expect(told).toEqual(patterns.map((pattern) => expect.stringMatching(pattern)));
}

const rows = (count) => Array.from({ length: count }, (_, at) => `<p>Row ${at}</p>`).join('');

test('pseudo-classes are forced, on the element or on the one that its rule names', async () => {
  const { result, told } = await afterEdits(
    {
      body: `<nav><b>Menu</b><ul><li id="item">Seeds</li></ul></nav><button id="pay">Pay</button>
        <input type="checkbox"><label id="gift">Gift</label><input id="mail" type="email">`,
      css: `nav ul { display: none } nav:hover ul { display: block } #item { color: teal }
        #pay:active { color: olive } :checked + label { color: navy } #mail:invalid { background: pink }`,
    },
    ['teal', 'olive', 'navy', 'pink'].map((colour) => [colour, 'maroon']),
  );
  expectAmong(told, /#pay.* while pressed$/, /#mail.* when invalid$/, /#gift.* when checked$/, /#item.* on hover$/);
  expect(result).toMatchObject({ verdict: 'passed', coverage: { unexercised: [] } });
});

test("the visitor's settings, a container's width and a closed popover are looked at", async () => {
  const { told } = await afterEdits(
    {
      body: `<p id="sum">Total</p><p id="busy">Busy</p><p id="note">Note</p><p id="night">Night</p>
        <aside><p id="card">Card</p></aside><div popover><i id="hint">Hint</i></div>`,
      css: `@keyframes turn { to { rotate: 1turn } } #busy { animation: turn 1s infinite }
        @media (prefers-reduced-motion) { #busy { animation: none } }
        @media print { #sum { color: teal } } [data-theme=dark] #night { color: olive }
        #note { padding-inline-start: 30px } #hint { color: purple }
        aside { container-type: inline-size } @container (width < 300px) { #card { color: navy } }`,
    },
    [
      ...['teal', 'olive', 'navy', 'purple'].map((colour) => [colour, 'maroon']),
      ['animation: none', 'animation-duration: 1s'],
      ['padding-inline-start', 'padding-left'],
    ],
  );
  expectAmong(
    told,
    /#hint.* with pop-up 1 open$/,
    /#card.* in a container of 299 px$/,
    /#night.* in the dark scheme$/,
    /#note.* right to left$/,
    /#sum.* in print$/,
    /^style of p "Busy": absent → animation: 1s × infinite running with reduced motion$/,
  );
});

test('a variable is followed to the rules that use it, in a shadow root too', async () => {
  const { told } = await afterEdits(
    {
      body: '<h1>Shop</h1><div id="host"></div>',
      css: ':root { --brand: teal; --lit: var(--brand) }',
      script: `host.attachShadow({ mode: 'open' }).innerHTML = '<style>button:hover { color: var(--lit) }</style><button>Buy</button>';`,
    },
    [['teal', 'maroon']],
  );
  expectTold(told, /button "Buy" on hover$/);
});

test('a style that is written another way is no change in any state', async () => {
  const { result, states } = await afterEdits(
    {
      body: `<a class="old" href="#">Buy</a><main>${rows(30)}</main>`,
      css: `main { height: 300px; overflow: scroll } .old { margin: 0 0 0 0; cursor: help } .old:hover { color: #f00 }
        @media (max-width: 500px) { .old { color: #00f } }`,
    },
    [
      [/old/g, 'buy'],
      ['0 0 0 0', '0'],
      ['#f00', 'red'],
      ['#00f', 'blue'],
      ['scroll', 'auto'],
    ],
  );
  expectResult(result, 'passed');
  expect(states).toEqual(
    expect.arrayContaining(['on hover', 'at 500 px', 'at 501 px', 'at 390 px', 'with main scrolled to its end']),
  );
});

test('a change of wording pays for no state, and is still read in a fold, a list of choices and a frame', async () => {
  const { told, states } = await afterEdits(
    {
      body: `<details><summary>More</summary>Sent in 2 days</details>\n<select aria-label="Size"><option>S<option value="m">M</select>
        <iframe src="/terms"></iframe><main>${rows(60)}</main>`,
      css: 'a:hover { color: red } main { height: 200px; overflow: auto }',
      files: { 'terms.page': html(`${rows(30)}<p>Fee: 4</p>`) },
    },
    [
      ['2 days', '20 days'],
      ['"m"', '"l"'],
      ['Fee: 4', 'Fee: 5'],
    ],
  );
  expectTold(told, /"Fee: 4" → "Fee: 5"/, /2 days.*20 days/, /S, M \(m\) → .*S, M \(l\)/);
  expect(states).toEqual([]);
});

test('a pane is scrolled across, a frame down, and a pane that no longer scrolls is told', async () => {
  const { told } = await afterEdits(
    {
      body: `<div id="wide"><p style="padding-left: 900px"><b id="far">Far</b></p></div><iframe src="/terms"></iframe><ul>${rows(9)}</ul><nav>${rows(40)}</nav>`,
      css: '#wide { width: 400px; overflow-x: auto } #far { color: teal } ul { height: 99px; overflow-y: scroll } nav { position: fixed; inset: 0 100% 0 -200px; overflow: auto }',
      files: { 'terms.page': html(`<style>u { color: olive }</style>\n${rows(8)}<u>Last</u>`) },
    },
    [
      ['teal', 'maroon'],
      ['olive', 'maroon'],
      ['overflow-y: scroll', 'overflow-y: hidden'],
    ],
  );
  expectTold(
    told,
    /^style of ul: scrolls down → absent$/,
    /#far.* with div#wide scrolled to its end$/,
    /iframe with iframe scrolled to its end$/,
  );
});

const FEED = {
  body: '<main></main><hr id="end">',
  css: 'p { height: 400px }',
  script: `let page = 0;
    new IntersectionObserver(async ([{ isIntersecting }]) => {
      if (!isIntersecting) return;
      if (page > 0) navigator.sendBeacon('/depth');
      const rows = await (await fetch('/rows?page=' + page++)).json();
      for (const row of rows) document.querySelector('main').appendChild(document.createElement('p')).append(row.trim());
    }).observe(end);`,
  files: {
    'rows.cjs': `module.exports = (request, response) => {
      const page = Number(request.url.split('=')[1]);
      response.end(JSON.stringify(['a', 'b', 'c'].map((letter) => page === 2 ? 'Late ' + letter : letter + page)));
    };`,
  },
};

test('what is loaded by scrolling is compared, up to a bound that is told', async () => {
  const { result, told } = await afterEdits(FEED, [['Late', 'Later']]);
  expect(told[0]).toMatch(/"Late a" → "Later a" with the page scrolled/);
  expect(result.warnings).toEqual([
    expect.stringMatching(/^Not compared: the page beyond \d+ px down, what POST \/depth/),
  ]);
});

test('an error that only scrolling brings about fails the run', async () => {
  const { result } = await afterEdits(FEED, [["'Late ' + letter", 'null']]);
  expect(result.verdict).toBe('failed');
  expect(result.findings[0]).toMatchObject({ code: 'new_error', summary: expect.stringContaining('trim') });
});

test('what a script shows on hover and on focus is compared', async () => {
  const { told } = await afterEdits(
    {
      body: '<span id="help">?</span><input id="code" aria-label="Code"><output></output>',
      script: `const TIPS = ['Free returns', 'Six digits'];
        const show = (at) => () => (document.querySelector('output').value = TIPS[at]);
        help.addEventListener('mouseenter', show(0));
        code.addEventListener('focus', show(1));`,
    },
    [
      ['Free', 'Paid'],
      ['Six', 'Ten'],
    ],
  );
  expectTold(
    told.filter((one) => one.startsWith('text')),
    /Paid returns" on hover of span "\?"$/,
    /Ten digits" on focus of input "Code"$/,
  );
});

test('overlays are refused or hidden after they are compared, and nothing is written on the way', async () => {
  const { told, result } = await afterEdits(
    {
      body: `<h1>Offer</h1><div class="chat-bubble">Hello</div>
        <div id="wall">We use cookies. <button onclick="document.title = 'Tracked'">Accept</button><button id="no">Reject all</button></div>`,
      css: `h1 { color: teal } #wall, .chat-bubble { position: fixed; inset: 0; background: white } #wall { color: olive }`,
      script: `no.onclick = () => (wall.replaceWith('Declined'), fetch('/choice', { method: 'POST' }));`,
      files: { 'choice.cjs': 'module.exports = () => process.exit(1);' },
    },
    [
      ['teal', 'maroon'],
      ['olive', 'maroon'],
      ['Declined', 'Refused'],
    ],
  );
  expectTold(
    told,
    /div#wall "We use cookies."$/,
    /"Declined" → "Refused" with overlays closed$/,
    /^pixels of h1 "Offer".* with overlays closed$/,
  );
  expect(result.verdict).toBe('passed');
});

test('a screen in the middle of a flow gets the states that leave the next step undisturbed', async () => {
  const flows = [
    flow('ask', [open(), click('#ask'), click('#fine'), click('#ask')], reads('Sure?')),
    flow('go on', [click('#fine')], reads('Resized 0 times')),
  ];
  const { result, told } = await afterEdits(
    {
      body: '<button id="ask">Ask</button><p id="box" hidden>Sure? <button id="fine">Fine</button></p><output></output>',
      css: '#fine:hover { color: teal } #box { margin: 0 } @media (prefers-color-scheme: dark) { #box { color: olive } }',
      script: `let resizes = 0;
        onresize = () => (resizes += Number(innerWidth < 500 && innerWidth > 300));
        ask.onclick = () => (box.hidden = false);
        fine.onclick = () => { box.hidden = true; document.querySelector('output').value = 'Resized ' + resizes + ' times'; };`,
      config: { flows },
    },
    [
      ['teal', 'maroon'],
      ['olive', 'maroon'],
      ['margin: 0', 'margin: 0px'],
    ],
  );
  expect(result.verdict).toBe('passed');
  expectAmong(told, /#fine.* on hover$/, /#box.* in the dark scheme$/);
  expect(result.warnings).toEqual([expect.stringContaining('other widths of')]);
});

test('the search finds the place where a hover rule holds', async () => {
  const { result, told } = await afterEdits(
    {
      body: '<button id="more">More</button>',
      css: '.extra:hover { color: teal }',
      script: `more.onclick = () => more.insertAdjacentHTML('afterend', '<p class="extra">Extra</p>');`,
    },
    [['teal', 'maroon']],
    {},
  );
  expect(result.verdict).toBe('passed');
  expectTold(told, /p\.extra "Extra" on hover$/);
});

test('a drawing that grows into place is pictured once it has', async () => {
  const { result } = await afterEdits(
    {
      body: '<canvas id="chart"></canvas>',
      script: `const began = Date.now();
        requestAnimationFrame(function grow() {
          const share = Math.min(1, (Date.now() - began) / 1200);
          chart.getContext('2d').fillRect(0, 0, Math.round(share * 280), 40);
          if (share < 1) requestAnimationFrame(grow);
        });`,
    },
    [['280', '279']],
  );
  expectResult(result, 'passed', ['changed', /canvas#chart/]);
});

test('what a wide rule overrides, what a pointer query holds and what a lost class hid are compared', async () => {
  const { told } = await afterEdits(
    {
      body: '<p id="card">Card</p>\n<button id="buy">Buy</button>\n<aside class="advert screen-only">Advert</aside>',
      css: `#card { color: teal } @media (min-width: 700px) { #card { color: blue } }
        @media (hover: hover) { #buy:hover { color: olive } } @media print { .screen-only { display: none } }`,
    },
    [
      ['teal', 'maroon'],
      ['olive', 'maroon'],
      ['advert screen-only', 'advert'],
    ],
  );
  expectAmong(told, /#card.* at (?:390|699) px$/, /#buy.* on hover$/, /^new text "Advert" in print$/);
});

test('a tooltip that no longer answers the pointer is told', async () => {
  const { told } = await afterEdits(
    {
      body: '<span id="help">?</span><br><output></output>',
      script: `help.addEventListener('mouseenter', () => (document.querySelector('output').value = 'Free returns'));`,
    },
    [['mouseenter', 'mousedown']],
  );
  expectTold(told, /^text "Free returns" gone on hover of span "\?"$/);
});

test('an old fault in a state that only the head enters is not new', async () => {
  const { result } = await afterEdits(
    {
      body: '<h1>Shop</h1>',
      css: '/* Badge */',
      script: `matchMedia('(max-width: 400px)').onchange = () => innerWidth === 390 && missing();`,
    },
    [
      ['/* Badge */', 'mark { margin: 4px }'],
      ['</h1>', '<mark>New</mark></h1>'],
    ],
  );
  expectResult(result, 'passed', 'changed');
});

test("the app's own question is not answered, and a state leaves nothing for the next flow", async () => {
  const flows = [flow('first', [open()], reads('Join')), flow('second', [open()], reads('Menu: open'))];
  const { result, told } = await afterEdits(
    {
      body: '<h1>Team</h1><output></output><dialog>Join us? <button onclick="declined()">Decline</button></dialog>',
      css: 'h1 { padding: 1px }',
      script: `document.querySelector('dialog').showModal();
        document.querySelector('dialog').append(document.querySelector('output'));
        document.querySelector('output').value = 'Menu: ' + (localStorage.menu ?? 'open');
        const declined = () => document.querySelector('h1').append(' has lost you');
        onresize = () => innerWidth === 390 && ((localStorage.menu = 'shut'), fetch('/prefs', { method: 'PUT' }));`,
      files: { 'prefs.cjs': 'module.exports = () => process.exit(1);' },
      config: { flows },
    },
    [
      ['1px', '2px'],
      ['lost you', 'lost me'],
    ],
  );
  expect(result.findings.filter(({ blocking }) => blocking)).toEqual([]);
  expectAmong(told, /^pixels of h1 "Team"/);
  expect(told.join()).not.toContain('lost');
});
