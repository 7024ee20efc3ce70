import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { changedSite, edited, page } from '../coverage/support.js';
import { html } from '../support/app.js';
import { makeProject } from '../support/project.js';
import { expectResult, twoApps } from '../verify/support.js';

test('the crawl follows no link that may write, by its address, its words or its question', async () => {
  const addresses = ['/deleteItem?id=1', '/cart/clear', '/admin/reset-database', '/session/end'];
  const home = html(`${addresses.map((href) => `<a href="${href}">Here</a>`).join('')}
    <a href="/a?id=1">Remove</a> <a href="/b" onclick="return confirm('Sure?')">Tidy</a>
    <a href="/c" data-turbo-method="delete">Tidy</a> <a href="/d?id=1"><i class="icon-delete"></i></a> <a href="/about">About</a>`);
  const { verify } = await twoApps({ '/': home, '/about': 'About' }, { '/': home, '/about': 'About' });
  expect((await verify()).run.cells.map(({ flow }) => flow)).toEqual(['/', '/about']);
});

describe('the search', () => {
  const HANDLERS = {
    Tidy: "if (confirm('Delete everything?')) fetch('/api/asked')",
    Everything: "fetch('/api/items/delete?all=1')",
    Leave: "location.href = '/api/logout'",
    Approve: "fetch('/api/worded?id=1')",
    Archive: "new Image().src = '/api/pictured?id=1'",
    Publish: "location.href = '/api/opened?id=1'",
    Change: `fetch('/api/mutation', { method: 'POST', body: '{"query":"mutation { wipe }"}' })`,
    Details: "fetch('/api/details')",
    Prices: `fetch(new Request('/api/query', { method: 'POST', body: '{"query":"{ prices }"}' }))`,
  };
  const names = Object.keys(HANDLERS);

  async function sentWith(runbook) {
    const SENT = path.join(makeProject({ sent: '' }), 'sent');
    const buttons = names.map((name) => `<button id="${name}">${name}</button>`).join('');
    const script = names.map((name) => `${name}.onclick = () => {\n  window.n = «1¦2»;\n  ${HANDLERS[name]};\n};`);
    const files = {
      'public/index.html': page(buttons, 'app.js'),
      'public/app.js': edited(script.join('\n')),
      'api.js': `module.exports = ({ url }, response) => {
        require('node:fs').appendFileSync(process.env.SENT, url.split(/[/?]/)[2] + ' ');
        response.writeHead(204).end();
      };`,
    };
    expectResult(await changedSite(files, { runbook }, { SENT }).verify(), 'passed');
    return [...new Set(fs.readFileSync(SENT, 'utf8').trim().split(' '))].sort();
  }

  test("sends only reads to somebody's data", { timeout: 180_000 }, async () => {
    expect(await sentWith({ env: { DB_HOST: 'db.example.com' } })).toEqual(['details', 'query']);
  });

  test('sends anything to data of its own', { timeout: 180_000 }, async () => {
    expect(await sentWith({})).toHaveLength(names.length);
  });
});
