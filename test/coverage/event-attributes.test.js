// A framework in the page reads these attributes, so no script's counts tell whether they ran.
import { expect, test } from 'vitest';
import { changedApp, FRAME } from '../reach/support.js';

/** Like AngularJS, it says nothing of a function that it does not know. */
const FRAMEWORK = `const actions = { fold: () => note.remove(), close: () => note.remove() };
for (const one of document.querySelectorAll('button'))
  one.addEventListener('click', () => actions[one.getAttribute('ng-click')]?.());`;

const notes = (button) =>
  changedApp({
    'frame.js': FRAME,
    'page.html': `<p id="note">Water the ferns</p>\n${button}\n<script>${FRAMEWORK}</script>`,
    'server.js': `require('./frame.js')({ 'GET /': () => require('node:fs').readFileSync('page.html', 'utf8') });`,
  });

test('the search sets off a misspelt one, and the page that stays as it was is a change', async () => {
  const { findings, coverage } = await notes('<button ng-click="«fold¦foldd»">Fold away</button>').verify();
  expect(findings.map(({ code }) => code)).toContain('changed');
  expect(coverage).toMatchObject({ changed_lines: 1, executed_lines: 1 });
});

test('one that does the same as before passes once it has run', async () => {
  const { verdict, findings } = await notes('<button ng-click="«fold¦close»">Fold away</button>').verify();
  expect([verdict, findings.filter(({ code }) => code === 'changed')]).toEqual(['passed', []]);
});

test('one that no event came to is unseen', async () => {
  const { verdict, defects } = await notes('<button hidden ng-click="«fold¦foldd»">Fold away</button>').verify();
  expect([verdict, defects.map(({ code }) => code)]).toEqual(['unverified', ['change_unseen']]);
});
