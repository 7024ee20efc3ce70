import { html } from '../support/app.js';
import { button, click, reads, sees, type, verdicts } from '../support/check.js';

const note = (style = '') => `<p id="note" style="${style}">Parcel sent</p>`;
const layer = (style) => `<div id="layer" style="position: fixed; inset: 0; ${style}"></div>`;
const gap = '<div style="height: 3000px"></div>';
const both = [sees('#note'), reads('Parcel sent')];
const seen = (markup, setUp) => ({ app: html(`<h1>Post</h1>${markup}`, setUp), assertions: both });
const unseen = (markup, cause, setUp) => ({
  ...seen(markup, setUp),
  cause: [/"selector_not_visible"/, /"text_mismatch"/, cause],
});
const boxed = (inner, cover) =>
  `<div style="position: relative">${inner}<div id="layer" style="position: absolute; inset: 0; ${cover}"></div></div>`;

verdicts('what a person cannot see', {
  'off-screen': unseen(note('position: absolute; left: -9999px'), /off-screen/),
  'a drawer slid out of view': unseen(note('position: fixed; right: 0; transform: translateX(100%)'), /off-screen/),
  'a collapsed panel': unseen(`<div id="panel" style="height: 0; overflow: hidden">${note()}</div>`, /div#panel/),
  'text for screen readers': unseen(
    note('position: absolute; width: 1px; height: 1px; overflow: hidden; clip: rect(0, 0, 0, 0)'),
    /clipped|no size/,
  ),
  'scaled to nothing': unseen(note('transform: scale(0)'), /no size/),
  'no height of its own': unseen(note('height: 0; overflow: hidden'), /no size|cut off/),
  'a font of no size': unseen(note('font-size: 0; padding: 8px'), /no size/),
  'closed details': unseen(`<details><summary>More</summary>${note()}</details>`, /closed details/),
  'white on white': unseen(note('color: #fff'), /colour of its background/),
  'the colour of its own background': unseen(note('color: #fff; background: #fff'), /colour of its background/),
  'a transparent ancestor': unseen(`<div id="fade" style="opacity: 0">${note()}</div>`, /div#fade has opacity 0/),
  'an opaque cover': unseen(note() + layer('background: #fff'), /covered by div#layer/),
  'a cover painted with a gradient': unseen(note() + layer('background: linear-gradient(red, blue)'), /div#layer/),
  'a cover that lets clicks through': unseen(note() + layer('background: #fff; pointer-events: none'), /div#layer/),
  'a cover below the fold': unseen(gap + boxed(note(), 'background: #eee'), /covered by div#layer/),
  'behind its own parent': unseen(
    `<div id="card" style="background: #eee">${note('position: relative; z-index: -1')}</div>`,
    /covered by div#card/,
  ),
  'behind a modal that fills the screen': unseen(
    `${note()}<dialog id="wall" style="margin: 0; width: 100vw; height: 100vh; max-width: none; max-height: none">Wait</dialog>`,
    /dialog#wall/,
    `$('#wall').showModal()`,
  ),
  'indented out of its box': unseen(note('text-indent: -9999px'), /off-screen/),
  'under a fixed header, at the top of a long page': unseen(
    note() + gap + layer('height: 200px; background: navy'),
    /div#layer/,
  ),
  'under a fixed bar, at the end of a long page': unseen(
    gap + note() + layer('top: auto; height: 99px; background: navy'),
    /div#layer/,
  ),
  'translucent white on white': unseen(note('color: #fffe'), /colour of its background/),
  blurred: unseen(note('filter: blur(9px)'), /blurred/),
  'a picture that did not load': {
    app: html('<img src="/logo.svg" width="80" height="80" alt="Logo">'),
    assertions: [sees('img')],
    cause: [/did not load/, /logo.svg answered 404/],
    mended: {
      '/logo.svg': { headers: { 'content-type': 'image/svg+xml' }, text: '<svg xmlns="http://www.w3.org/2000/svg"/>' },
    },
  },
  'text in a hidden frame': {
    app: html('<h1>Post</h1><iframe hidden srcdoc="Parcel sent"></iframe>'),
    assertions: [reads('Parcel sent')],
    cause: /is missing/,
    mended: html('<iframe srcdoc="Parcel sent"></iframe>'),
  },
  'text that only the person typed': {
    app: html('<input id="field">'),
    steps: [type('#field', 'Parcel sent')],
    assertions: [reads('Parcel sent')],
    cause: /is missing/,
  },
  'a number made of two cells': {
    app: html('<table><tr><td>4</td><td>2</td></tr></table>'),
    assertions: [reads('42')],
    cause: /is missing/,
    mended: html('<p><b style="display: inline-block">4</b><b style="display: inline-block">2</b></p>'),
  },
});

verdicts('what a person can see', {
  'through a translucent backdrop': seen(note() + layer('background: #0006')),
  'beside a modal': seen(`${note()}<dialog>Hello</dialog>`, `$('dialog').showModal()`),
  'over a background layer that lets clicks through': seen(
    layer('background: #eee; pointer-events: none') + note('position: relative'),
  ),
  'in a toast that lets clicks through': seen(
    layer('background: #eee') + note('position: fixed; pointer-events: none'),
  ),
  'at the end of a long page that leaves room for its bar': seen(
    gap + note('margin-bottom: 99px') + layer('top: auto; height: 99px; background: navy'),
  ),
  'scrolled under a fixed header': seen(
    note('margin-top: 300px') + gap + layer('height: 200px; background: navy'),
    'scrollTo(0, 300)',
  ),
  'far down a page that lies over a fixed background': seen(
    `${layer('background: linear-gradient(#eee, #ccc); z-index: 1')}<main style="position: relative; z-index: 2">${gap}${note()}</main>`,
  ),
  'far below the fold': seen(gap + note()),
  'below the fold, under a clear layer': seen(gap + boxed(note(), '')),
  'in a box that scrolls': seen(`<div style="height: 80px; overflow: auto">${gap}${note()}</div>`),
  'in a section that renders when near': seen(`${gap}<section style="content-visibility: auto">${note()}</section>`),
  'fading in once scrolled to': seen(
    gap + note('opacity: 0; transition: opacity 0.2s'),
    `new IntersectionObserver(([one]) => { if (one.isIntersecting) one.target.style.opacity = 1; }).observe($('#note'))`,
  ),
  'under a fixed bar that scrolling clears': seen(
    `${note('position: absolute; top: 660px')}${gap}<footer style="position: fixed; inset: auto 0 0; height: 90px; background: #000"></footer>`,
  ),
  'white on a gradient': seen(`<div style="background: linear-gradient(navy, teal)">${note('color: #fff')}</div>`),
  'a wrapper with no box': seen('<div id="note" style="display: contents"><b>Parcel sent</b></div>'),
  'in a shadow root': seen('<x-y></x-y>', `$('x-y').attachShadow({ mode: 'open' }).innerHTML = '${note()}'`),
  blinking: seen(`<style>@keyframes b { 50% { opacity: 0 } }</style>${note('animation: b 0.6s steps(1) infinite')}`),
});

const pressed = (style, markup = '', setUp = '') => ({
  app: button(`say('Done')`, `<style>${style}</style>${markup}`, setUp),
  steps: [click('#go')],
  assertions: [reads('Done')],
});

verdicts('what a pointer reaches', {
  'a clear layer takes the click': { ...pressed('', layer('')), cause: /covered by div#layer/ },
  'a modal shuts the page off': {
    ...pressed('', '<dialog id="terms">Terms</dialog>', `$('#terms').showModal()`),
    cause: /dialog#terms/,
  },
  'pointer-events: none': { ...pressed('#go { pointer-events: none }'), cause: /pointer-events/ },
  'a transparent button': { ...pressed('#go { opacity: 0 }'), cause: /opacity 0/ },
  'typing behind a backdrop': {
    app: html(`<input id="field">${layer('background: #0006')}`),
    steps: [type('#field', 'x')],
    cause: /div#layer/,
  },
  'a button that shows under the pointer': pressed('#go:not(:hover) { opacity: 0 }'),
  'a pulsing button': pressed('@keyframes p { to { scale: 1.2 } } #go { animation: p 0.4s infinite alternate }'),
  'a button under a sticky header': pressed(
    '#go { margin-top: 900px } header { position: fixed; inset: 0 0 auto; height: 420px; background: teal }',
    `<header></header>${gap}`,
  ),
  'a splash screen that leaves': pressed('', layer('background: #fff'), `setTimeout(() => $('#layer').remove(), 700)`),
  'a styled checkbox': {
    app: html('<label><input id="box" type="checkbox" style="display: none"><span>Gift wrap</span></label>'),
    steps: [{ action: 'check', selector: '#box' }],
    assertions: [{ type: 'selector_checked', selector: '#box' }],
  },
});
