import { html } from '../support/app.js';
import { click, open, reads, sees, type, verdicts } from '../support/check.js';

const GO = `<button id="go" onclick="$('#out').textContent = 'Booked'">Book</button>`;
const gap = (size) => `<div style="height: ${size}px"></div>`;
const bar = (edge, size, position = 'sticky') =>
  `<div class="bar" style="position: ${position}; ${edge}: 0; z-index: 2; width: 100%; height: ${size}px; background: #ccd"></div>`;
const pane = (inner, height = 400) =>
  `<div id="pane" style="height: ${height}px; width: 600px; overflow: auto">${inner}</div>`;
const page = (markup, script) =>
  html(`<h1>Rooms</h1><p id="out" style="position: relative; z-index: 3"></p>${markup}`, script);
const between = (top, bottom, target = GO) =>
  pane(bar('top', top) + gap(900) + target + gap(900) + bar('bottom', bottom));
const frozen = (edge, width) =>
  `<div class="bar" style="position: sticky; ${edge}: 0; width: ${width}px; height: 60px; background: #ccd"></div>`;
const row = (left, right, target = GO) =>
  `<div style="display: flex; width: max-content">${frozen('left', left)}
   <div style="padding: 0 900px">${target}</div>${frozen('right', right)}</div>`;

const pressed = (markup, script) => ({
  app: page(markup, script),
  steps: [open(), click('#go')],
  assertions: [reads('Booked')],
});
const blocked = (markup) => ({ ...pressed(markup), cause: /covered by div\.bar/ });
const watched = (markup, script) => ({ app: page(markup, script), assertions: [sees('#go'), reads('Book')] });
const unseen = (markup, script) => ({ ...watched(markup, script), cause: /covered by div\.bar/ });

verdicts('a target that can be scrolled clear of the bars', {
  'below a tall header': pressed(between(260, 70)),
  'above a tall footer': pressed(between(60, 280)),
  'taller than the room between them': pressed(between(290, 70, GO.replace('id=', 'style="height: 300px" id='))),
  'between frozen columns': pressed(pane(row(380, 120))),
  'between frozen columns, from right to left': pressed(`<div dir="rtl">${pane(row(120, 380))}</div>`),
  'under bars on all four sides': pressed(between(260, 70, row(380, 120))),
  "under a pane's bars and the page's": pressed(
    bar('top', 420, 'fixed') + gap(900) + between(230, 100) + gap(900) + bar('bottom', 120, 'fixed'),
  ),
  'under bars that lie over the pane': pressed(
    `<div style="position: relative">${pane(gap(900) + GO + gap(900))}${bar('top', 250, 'absolute')}${bar('bottom', 70, 'absolute')}</div>`,
  ),
  'a field': {
    app: page(between(260, 70, `<input id="name" oninput="$('#out').textContent = 'Hello ' + value">`)),
    steps: [open(), type('#name', 'Ada')],
    assertions: [reads('Hello Ada')],
  },
  'seen from under a header': watched(between(260, 70), "$('#pane').scrollTop = 1000"),
  'seen from under a frozen column': watched(pane(row(380, 120)), "$('#pane').scrollLeft = 1200"),
});

verdicts('a target that is covered wherever it is scrolled to', {
  'between bars that meet': blocked(between(260, 140)),
  'between frozen columns that meet': blocked(pane(row(380, 220))),
  'in the first row, under the header': blocked(
    pane(`${bar('top', 80)}<div style="margin-top: -60px">${GO}</div>${gap(900)}`),
  ),
  'not seen between bars that meet': unseen(between(260, 140), "$('#pane').scrollTop = 1000"),
  'not seen in the first row': unseen(pane(`${bar('top', 80)}<div style="margin-top: -60px">${GO}</div>${gap(900)}`)),
  'not seen under a cover of the whole pane': unseen(
    `<div style="position: relative">${pane(gap(100) + GO + gap(900))}${bar('top', 400, 'absolute')}</div>`,
  ),
});
