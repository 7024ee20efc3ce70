// Changes that move no pixel.
import { expect, test } from 'vitest';
import { html } from '../support/app.js';
import { click, open, reads } from '../support/check.js';
import { flow, twoApps } from '../verify/support.js';

const page = ({ route, alt, tip, warning, hidden }) =>
  html(`<h1>Shop</h1><a href="#/${route}">Orders</a>
    <img alt="${alt}" src="data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg' width='9' height='9'/>">
    <button title="${tip}" onclick="alert('${warning}')">Pay</button><p hidden title="${hidden}">Later</p>`);

test("a link's fragment, a picture's text, a tooltip and a dialog are compared, and hidden parts are not", async () => {
  const { verify } = await twoApps(
    page({ route: 'orders', alt: 'Logo', tip: 'By card', warning: 'Paid', hidden: 'One' }),
    page({ route: 'odrers', alt: 'Lgo', tip: 'By car', warning: 'Pad', hidden: 'Two' }),
    { flows: [flow('pay', [open(), click('button')], reads('Shop'))] },
  );
  const { run, findings } = await verify();
  expect(findings.map(({ code }) => code)).toEqual(['changed']);
  expect(run.cells[0].comparison.moved.map(({ before, after }) => [before, after])).toEqual([
    ['[alt] Logo', '[alt] Lgo'],
    ['[title] By card', '[title] By car'],
    ['link "Orders" to /#/orders', 'link "Orders" to /#/odrers'],
    ['[alert] Paid', '[alert] Pad'],
  ]);
});
