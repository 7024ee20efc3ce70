import { html } from '../support/app.js';
import { button, click, open, reads, sees, type, verdicts, waitFor } from '../support/check.js';

const holds = (selector, value) => ({ type: 'selector_value', selector, value });
const echo = (field, event) =>
  html(
    `${field}<p></p>`,
    `$('#field').on${event} = ({ target }) => { $('p').textContent = '[' + (target.value ?? target.textContent) + ']'; }`,
  );
const typed = (field, value, shown = value, event = 'keyup') => ({
  app: echo(field, event),
  steps: [type('#field', value)],
  assertions: [reads(`[${shown}]`)],
});

verdicts('typing', {
  'a search that listens to keyup': typed('<input id="field" value="old">', 'lamp'),
  'letters of any script': typed('<input id="field">', 'Grüße 東京 🎉'),
  'no more than maxlength': typed('<input id="field" maxlength="3">', 'abcdef', 'abc'),
  'an editable element': typed('<div id="field" contenteditable>old <b>text</b></div>', 'new'),
  'a number': typed('<input id="field" type="number" value="7">', '-1.5'),
  'a date': typed('<input id="field" type="date">', '2030-01-31', '2030-01-31', 'change'),
  'nothing, to clear a field': typed('<input id="field" value="old">', ''),
  'several lines': {
    app: html('<textarea>old</textarea>'),
    steps: [type('textarea', 'one\ntwo')],
    assertions: [holds('textarea', 'one\ntwo')],
  },
  'a field that swallows keys': {
    ...typed('<input id="field" onkeydown="return false">', 'lamp'),
    cause: /text_mismatch/,
  },
  'a field that loses the focus at each key': {
    app: html('<div><input></div>', `$('div').oninput = ({ target }) => target.replaceWith(target.cloneNode())`),
    steps: [type('input', 'lamp')],
    assertions: [holds('input', 'lamp')],
    cause: /holds \\"l\\"/,
  },
  'a read-only field': { ...typed('<input id="field" readonly>', 'x'), cause: /read-only/ },
  'a disabled fieldset': { ...typed('<fieldset id="all" disabled><input id="field"></fieldset>', 'x'), cause: /#all/ },
  'suggestions that close when the focus leaves': {
    app: html(
      '<input><p hidden>Lisbon</p>',
      `$('input').oninput = () => { $('p').hidden = false; }; $('input').onblur = () => { $('p').hidden = true; }`,
    ),
    steps: [type('input', 'Lis')],
    assertions: [reads('Lisbon')],
  },
  'a key, with and without a target': {
    app: html('<input><p></p>', `onkeydown = ({ key, ctrlKey }) => { $('p').textContent += ctrlKey + key; }`),
    steps: [
      { action: 'press', key: 'Escape' },
      { action: 'press', selector: 'input', value: 'Control+k' },
    ],
    assertions: [reads('falseEscape'), reads('truek')],
  },
});

const menu = (options) => html(`<select>${options}</select>`);
const choose = (value) => ({ action: 'select_option', selector: 'select', value });
const board = (setUp) =>
  html('<p id="card" draggable="true">Card</p><div id="bin" style="height: 90px; background: #eee"></div>', setUp);
const dragged = { steps: [{ action: 'drag', selector: '#card', to: '#bin' }], assertions: [sees('#bin #card')] };
const asks = button(`say(confirm('Delete it?') ? 'Deleted' : 'Kept')`);
const opensTab = { '/': button(`open('/help')`), '/help': html('<h1>Help</h1><a href="javascript:close()">Close</a>') };
const exports = (text) => ({
  '/': html('<a id="go" href="/export">Export</a>'),
  '/export': { text, headers: { 'content-disposition': 'attachment; filename=rows.csv' } },
});

verdicts('other steps', {
  'an option that arrives late': {
    app: html(
      '<select></select>',
      `setTimeout(() => { $('select').innerHTML = '<option>A<option value="b">Bee'; }, 400)`,
    ),
    steps: [choose('Bee')],
    assertions: [holds('select', 'b')],
  },
  'an option that is not offered': { app: menu('<option>Ant'), steps: [choose('Bee')], cause: /offers: Ant/ },
  'a disabled option': { app: menu('<option>Ant<option disabled>Bee'), steps: [choose('Bee')], cause: /is disabled/ },
  'a box that will not be ticked': {
    app: html('<input type="checkbox" onclick="return false">'),
    steps: [{ action: 'check', selector: 'input' }],
    cause: /left input unchecked/,
    mended: html('<input type="checkbox">'),
  },
  'uncheck, twice': {
    app: html('<input type="checkbox" checked>'),
    steps: Array(2).fill({ action: 'uncheck', selector: 'input' }),
    assertions: [{ type: 'selector_checked', selector: 'input', checked: false }],
  },
  'double click, right click and hover': {
    app: button(
      '',
      '',
      `for (const name of ['dblclick', 'contextmenu', 'mouseenter']) $('#go').addEventListener(name, () => $('#out').append(name))`,
    ),
    steps: ['hover', 'double_click', 'right_click'].map((action) => ({ action, selector: '#go' })),
    assertions: [reads('mouseenterdblclickcontextmenu')],
  },
  'a drop that the target refuses': {
    app: board(''),
    ...dragged,
    cause: /#bin #card/,
    mended: board(`$('#bin').ondragover = () => false; $('#bin').ondrop = () => $('#bin').append($('#card'))`),
  },
  'an upload through a button': {
    app: button(
      `$('input').click()`,
      '<input type="file" hidden>',
      `$('input').onchange = async ({ target }) => say(await target.files[0].text())`,
    ),
    steps: [
      { action: 'upload_file', selector: '#go', file: { name: 'a.txt', content: 'aGVsbG8=', encoding: 'base64' } },
    ],
    assertions: [reads('hello')],
  },
  'a confirm that nobody accepts': {
    app: asks,
    steps: [click('#go')],
    assertions: [reads('Deleted')],
    cause: /Delete it/,
  },
  'an accepted confirm': { app: asks, steps: [click('#go', { dialog: 'accept' })], assertions: [reads('Deleted')] },
  'an answered prompt': {
    app: button(`say('Hello ' + prompt('Name?'))`),
    steps: [click('#go', { promptText: 'Ada' })],
    assertions: [reads('Hello Ada')],
  },
  'a pop-up that closes itself': {
    app: opensTab,
    steps: [click('#go'), { action: 'switch_tab' }, click('a')],
    assertions: [sees('#go')],
  },
  'a tab that the flow closes': {
    app: opensTab,
    steps: [click('#go'), { action: 'switch_tab', value: '/help' }, waitFor('h1'), { action: 'close_tab' }],
    assertions: [sees('#go')],
  },
  'text that is in another tab': {
    app: opensTab,
    steps: [click('#go')],
    assertions: [reads('Help')],
    cause: /switch_tab/,
  },
  'a tab that never opens': { app: button(''), steps: [click('#go'), { action: 'switch_tab' }], cause: /No other tab/ },
  'a download that lacks its rows': {
    app: exports('name'),
    steps: [click('#go')],
    assertions: [{ type: 'file_downloaded', value: '.csv', contains: 'Ada' }, { type: 'no_failed_requests' }],
    cause: /rows.csv lacks/,
    mended: exports('name\nAda'),
  },
  'an address that never comes': {
    app: button(''),
    steps: [click('#go'), { action: 'wait_for_url', value: '/next' }, { action: 'wait_for_network_idle' }],
    cause: /lacks \\"\/next/,
    mended: button(`await sleep(300); history.pushState(0, '', '/next')`),
  },
  'a network that never goes idle': {
    app: { '/': html('Hello', `fetch('/slow')`), '/slow': () => {} },
    steps: [open(), { action: 'wait_for_network_idle', timeout: 1800 }],
    cause: /\/slow is still open/,
  },
  'a sign-in that the page refuses': {
    app: button(`say('Incorrect password')`),
    steps: [click('#go'), { action: 'wait_for_url', value: '/home' }],
    cause: /Incorrect password/,
  },
  'an address that is a download': {
    app: exports('name'),
    steps: [open(), open('/export')],
    assertions: [{ type: 'file_downloaded' }],
  },
  'a button that is drawn anew all the time': {
    app: html(
      '<div></div><p></p>',
      `setInterval(() => { $('div').innerHTML = '<button>Go</button>'; }, 150); $('div').onclick = () => { $('p').textContent = 'Done'; }`,
    ),
    steps: [click('button')],
    assertions: [reads('Done')],
  },
  'a redirect loop': {
    app: { '/': html('Hello'), '/loop': { status: 302, headers: { location: '/loop' } } },
    steps: [open('/loop')],
    cause: /TOO_MANY_REDIRECTS/,
  },
  'a form that the browser refuses to send': {
    app: html('<form action="/sent"><input id="mail" required><button>Send</button></form>'),
    steps: [click('button')],
    assertions: [{ type: 'url_contains', value: '/sent' }],
    cause: /input#mail/,
  },
});

const buttons = (...names) =>
  html(
    `${names.map((name) => `<button>${name}</button>`).join('')}<p></p>`,
    `onclick = ({ target }) => { $('p').textContent = '[' + target.textContent + ']'; }`,
  );
const clicks = (target, name) => ({ steps: [{ action: 'click', ...target }], assertions: [reads(`[${name}]`)] });
const save = { role: 'button', name: 'save' };

verdicts('targets', {
  'a whole name before a longer one': { app: buttons('Save draft', 'Save'), ...clicks(save, 'Save') },
  'a name that only holds the word': {
    app: buttons('Cannot save'),
    ...clicks(save, 'Cannot save'),
    cause: /not_found/,
  },
  'a whole text before a longer one': {
    app: buttons('Unsubscribe', 'Subscribe'),
    ...clicks({ text: 'Subscribe' }, 'Subscribe'),
  },
  'a button before a heading': {
    app: buttons('Sign in').replace('<button>', '<h1>Sign in</h1><button>'),
    steps: [{ action: 'click', text: 'sign in' }],
    assertions: [sees('button:focus')],
  },
  'a label, and a test id': {
    app: html('<label>Email backup <input></label><label>Email * <input data-testid="mail"></label>'),
    steps: [{ action: 'type', label: 'email', value: 'a@b.c' }],
    assertions: [{ type: 'selector_value', testId: 'mail', value: 'a@b.c' }],
  },
  'an element inside a frame': {
    app: { '/': html('<iframe src="/inner"></iframe>'), '/inner': button(`say('Paid')`) },
    steps: [click('#go', { frame: 'iframe' })],
    assertions: [reads('Paid', { frame: 'iframe' })],
  },
  'a frame that the step does not name': {
    app: { '/': html('<iframe src="/inner"></iframe>'), '/inner': button('') },
    steps: [click('#go')],
    cause: /inside an iframe/,
  },
  'a role whose only match is hidden': {
    app: html('Shop<nav id="menu" hidden><button>Save</button></nav>'),
    steps: [{ action: 'click', ...save }],
    cause: /nav#menu has the hidden attribute/,
  },
  'a renamed test id': {
    app: html('<button data-testid="submit-order">Order</button>'),
    steps: [{ action: 'click', testId: 'submitOrderBtn' }],
    cause: /submit-order/,
  },
});
