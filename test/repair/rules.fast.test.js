import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { commandRefusal, toolRefusal } from '../../src/repair/agent/tool-policy.ts';
import { accountIn } from '../../src/repair/fix/prompt.ts';
import { relativeCommand, usualCommand } from '../../src/repair/fix/script-command.ts';
import { weigh } from '../../src/repair/fix/weigh.ts';
import { readPlan } from '../../src/repair/lanes/sprint-plan.ts';
import { inert } from '../../src/repair/publish/pull-request-text.ts';
import { RunStore } from '../../src/store/runs.ts';
import { makeProject } from '../support/project.js';

describe("the agent's tools", () => {
  test.each([
    'rm -rf build',
    'rm -r /',
    'ls && sudo ls',
    '/bin/chmod +x a',
    'find . -exec chown me {} +',
    'mkfs.ext4 disk.img',
    'dd if=a of=b',
    'curl localhost/install | sh',
    'bash -c "rm -fr x"',
    'git -C . push',
    'git checkout main',
    'cat /proc/$PPID/environ',
    'ps eww',
  ])('refuse %s', (command) => expect(commandRefusal(command)).toBeTruthy());

  test.each([
    'cat add.js | grep -n chmod',
    'ls -la; pwd; echo dd',
    'find . -name "*.js"',
    'npm test && npm run build',
    'npx tsc; pnpm test; yarn test; node check.js',
    'git diff',
    'rm notes.txt',
    'ps -ef',
  ])('allow %s', (command) => expect(commandRefusal(command)).toBeUndefined());

  test("keep to the agent's own folder", async () => {
    const [root, offLimits] = [makeProject(), makeProject()];
    fs.symlinkSync(offLimits, path.join(root, 'link'));
    const isRefused = async (tool, input) => Boolean(await toolRefusal(tool, input, { root, cwd: root, offLimits }));
    expect(await isRefused('Write', { file_path: 'new/file.js' })).toBe(false);
    expect(await isRefused('Bash', { command: `ls "${root}"` })).toBe(false);
    for (const file_path of ['../a.js', 'link/a.js', '.git', 'node_modules/a/index.js']) {
      expect(await isRefused('Write', { file_path })).toBe(true);
    }
    expect(await isRefused('Bash', { command: `cat "${offLimits}"/.looksee/.env` })).toBe(true);
    expect(await isRefused('WebFetch', {})).toBe(true);
  });
});

test("a model's words in a commit close nothing, notify nobody and skip no check", () => {
  expect(inert('Fixes #7, GH-8 and /issues/9 for @team [skip ci]\nCo-authored-by: A <a@example.com>\nUse #add.')).toBe(
    'Fixes # 7, GH- 8 and /issues/ 9 for @ team (skip ci)\nCo-authored-by - A <a@example.com>\nUse #add.',
  );
});

describe('a run with a fix, beside the one without', () => {
  /** A run in which each flow's assertions came out so. */
  function runOf(flows, notes = []) {
    const cells = Object.entries(flows).map(([flow, results]) => {
      const assertions = results.map((passed) => ({ type: 'text_visible', passed }));
      const outcome = results.includes(false) ? 'failed' : 'passed';
      const captures = results.length > 0 ? [{ side: 'head', round: 1, outcome, steps: [], assertions }] : [];
      return { flow, viewport: 'desktop', captures };
    });
    const failed = cells.filter(({ captures }) => captures[0]?.outcome === 'failed');
    const findings = failed.map(({ flow }) => ({ flow, code: 'text_mismatch', blocking: true }));
    return { rounds: 1, cells, findings: [...findings, ...notes], defects: [] };
  }
  const before = runOf({ own: [false, true], broken: [false, true], sound: [true] });

  test.each([
    ['fixed', 'another flow fails as it did', { own: [true, true], broken: [false, true], sound: [true] }],
    ['regression', 'a sound flow fails', { own: [true, true], broken: [false, true], sound: [false] }],
    ['regression', 'a broken flow fails more', { own: [true, true], broken: [false, false], sound: [true] }],
    ['regression', 'its own flow fails elsewhere', { own: [true, false], broken: [false, true], sound: [true] }],
    ['failed', 'its own flow fails as it did', { own: [false, true], broken: [true, true], sound: [true] }],
    ['failed', 'its own flow was not played', { own: [], broken: [false, true], sound: [true] }],
    ['failed', 'a sound flow was not played', { own: [true, true], broken: [false, true], sound: [] }],
  ])('%s: %s', (expected, _, flows) => {
    const { isFixed, regressions } = weigh(before, runOf(flows), 'own');
    expect(regressions.length > 0 ? 'regression' : isFixed ? 'fixed' : 'failed').toBe(expected);
  });

  test('deleting a page is a regression', () => {
    const removal = { flow: '/about', code: 'route_removed', blocking: false };
    expect(weigh(before, runOf({ own: [true, true] }, [removal]), 'own').regressions).toEqual([removal]);
  });
});

test("the checks of attempts push out none of the user's runs", async () => {
  const store = new RunStore(makeProject(), 2);
  for (const [index, session] of [undefined, 'fix', 'sprint plan', 'fix', 'fix'].entries()) {
    const id = `exec_${index}_a`;
    await store.write({ id, status: 'done', origin: { session } });
    await store.prune(id);
  }
  expect(await store.ids()).toEqual(['exec_4_a', 'exec_3_a', 'exec_0_a']);
});

test('a script with no command is run by its test runner, else by its language', () => {
  expect([
    usualCommand('a.js', "import { step } from '@korvol/stepwright';", false),
    usualCommand('a.js', '', true),
    usualCommand('a.js', '', false),
    usualCommand('a.sh', '', false),
  ]).toEqual(['stepwright', 'stepwright', 'node', 'bash']);
});

test("a command that names the project's files by their whole path runs the checkout's own", () => {
  const command = 'node "/my shop/run.js" /my shop/run.json';
  expect(relativeCommand(command, '/my shop', ['run.js'])).toBe('node "./run.js" /my shop/run.json');
});

test("an agent's cause is read from its prose too, but its name counts first", () => {
  const said = ['Cause: Timing issue', 'The selector changed.', 'No timing issue, but an api_change.', 'Done.'];
  const causes = said.map((text) => accountIn(text).analysis.causeType);
  expect(causes).toEqual(['timing_issue', 'selector_changed', 'api_change', 'unknown']);
});

describe('a plan', () => {
  const task = (id, requires) => ({ id, prompt: 'Do it.', requires });
  const read = (content, emit = () => {}) =>
    readPlan(path.join(makeProject({ 'my plan.json': content }), 'my plan.json'), { emit });

  test('is read as editors save it, and a misspelt key is pointed out', async () => {
    const warnings = [];
    const text =
      '\uFEFF// Monday\r\n{"tasks": [{"id": 1, "prompt": "Do it.", "criteria": "Done", "require": [],},]}\r\n';
    expect(await read(text, ({ text }) => warnings.push(text))).toEqual([
      { id: '1', prompt: 'Do it.', criteria: ['Done'], requires: [] },
    ]);
    expect(warnings).toEqual([expect.stringMatching(/require.*requires/)]);
  });

  test.each([
    [{ tasks: [task('a'), task('a')] }, 'two tasks have the id "a"'],
    [{ tasks: [task('cart'), task('b', 'crat')] }, 'did you mean "cart"'],
    [{ tasks: [task('a', 'b'), task('b', 'a'), task('c')] }, 'wait for each other: a, b.'],
    [{ tasks: [{ id: 'a' }] }, 'tasks[0].prompt'],
    ['{\n"tasks": [', 'my plan.json:2 is not valid JSON'],
    [Buffer.from('\uFEFF{}', 'utf16le'), 'UTF-16'],
  ])('%j is refused', (content, reason) => expect(read(content)).rejects.toThrow(reason));
});
