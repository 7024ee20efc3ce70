import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { cancelHere } from '../../src/queue/ending.ts';
import { makeContext } from '../support/context.js';
import { read } from '../support/files.js';
import { git } from '../support/git.js';
import { judging, scriptedModel } from '../support/model.js';
import { descendantsOf, stillAlive } from '../support/processes.js';
import { CONFIG, makeProject } from '../support/project.js';
import { done, edit, HANG, scriptedAgent, write } from './endpoints.js';
import { makePushed, PAGE, shopConfig, shopFiles } from './projects.js';

const PLAN = 'our plan.json';
const homeOnly = (more) => ({ ...shopConfig(), flows: shopConfig().flows.slice(0, 1), ...more });
const statuses = ({ lanes }) => lanes.map(({ id, status, attempts }) => `${id} ${status} ${attempts}`);

/** A shop with a plan, whose agent runs the shell script of each lane. `prompt` reads what an attempt was given. */
function makeSprint(tasks, files) {
  const shop = makePushed(shopFiles({ [CONFIG]: homeOnly(), ...files }));
  const desk = makeProject(Object.fromEntries(tasks.map(({ id, script = '' }) => [`${id}.sh`, script])));
  shop.write({ [PLAN]: { tasks: tasks.map(({ script: _, ...task }) => ({ prompt: `Do ${task.id}.`, ...task })) } });
  const agent = `cat > "${desk}/$LOOKSEE_LANE-$LOOKSEE_ATTEMPT"; sh "${desk}/$LOOKSEE_LANE.sh"`;
  return {
    ...shop,
    args: ['sprint', PLAN, '--agent', agent],
    prompt: (lane, attempt) => read(desk, `${lane}-${attempt}`),
  };
}

test('lanes pass, retry, resolve a conflict, are rescued, advance or fail, and one bootstraps', async () => {
  const footer = (name) =>
    `sed -i '/^[<=>]\\{7\\}/d' page.html; grep -q ${name} page.html || echo '<p>${name}</p>' >> page.html`;
  const tasks = [
    { id: 'left', script: footer('Left') },
    { id: 'right', script: footer('Right') },
    {
      id: 'retried',
      prompt: 'Keep $(touch pwned) as `text`.',
      script:
        'if [ $LOOKSEE_ATTEMPT = 1 ]; then sed -i s/Shop/Store/ page.html; else sed -i s/Store/Shopping/ page.html; fi',
      requires: ['left', 'right'],
    },
    { id: 'rescued', script: 'echo $LOOKSEE_ATTEMPT >> rescued.txt; [ $LOOKSEE_ATTEMPT = 4 ]' },
    { id: 'doubtful', script: 'touch doubtful.txt', criteria: ['It looks calm.'] },
    { id: 'hopeless', script: 'echo {} > looksee.accepted.json' },
    { id: 'blocked', requires: ['hopeless'] },
  ];
  const files = {
    [CONFIG]: homeOnly({ runbook: undefined }),
    'package.json': { scripts: { start: 'node server.js' } },
  };
  const shop = makeSprint(tasks, files);
  const before = shop.checkout();
  const judge = await scriptedModel({ onTestFinished }, [judging('pass', 0.3)]);

  const { exit, json } = await shop.call([...shop.args, '--concurrency', '7'], judge);
  const [left, right] = json.lanes;
  expect([left.attempts, right.attempts].sort()).toEqual([1, 2]);
  expect(statuses(json).slice(2)).toEqual([
    'retried integrated 2',
    'rescued integrated 4',
    'doubtful advanced 1',
    'hopeless failed 4',
    'blocked blocked 0',
  ]);
  expect([exit, json.verdict, json.final.verdict]).toEqual([1, 'failed', 'unverified']);
  expect(shop.prompt(left.attempts === 2 ? 'left' : 'right', 2)).toContain(
    'Merge conflict with another task in page.html',
  );
  expect(shop.prompt('retried', 2)).toMatch(/^Keep \$\(touch pwned\) as `text`.*text_mismatch in home/s);
  expect(shop.prompt('rescued', 4).match(/exited with 1/g)).toHaveLength(3);

  const page = shop.show(json.branch, 'page.html');
  for (const part of ['Shopping', '<p>Left</p>', '<p>Right</p>']) expect(page).toContain(part);
  expect(shop.show(json.branch, 'rescued.txt')).toBe('4\n');
  const changed = (...range) =>
    git(shop.cwd, 'diff', '--name-only', ...range)
      .trim()
      .split('\n');
  expect(changed('main', `${json.branch}~1`)).toEqual(['doubtful.txt', 'page.html', 'rescued.txt']);
  expect(changed(`${json.branch}~1`, json.branch)).toEqual([CONFIG]);
  expect(JSON.parse(shop.show(json.branch, CONFIG)).runbook.serve.cmd).toContain('start');
  expect(changed('main', json.lanes[5].branch)).toEqual(['looksee.accepted.json']);

  const found = (wanted) => json.findings.filter(({ code }) => code === wanted);
  expect(found('runbook_bootstrapped')).toMatchObject([{ blocking: false, lanes: [expect.any(String)] }]);
  expect(found('needs_human_review')).toMatchObject([{ blocking: false, lanes: ['doubtful'] }]);
  expect(json.lanes[4].verdict).toBe('unverified');
  expect(json.behaviors).toContainEqual(
    expect.objectContaining({ lane: 'doubtful', behavior: 'It looks calm.', verdict: 'unverified' }),
  );
  const screens = json.screens.filter(
    ({ flow, head }) => flow === 'home' && fs.existsSync(path.join(json.folder, head)),
  );
  expect(screens.map(({ lane }) => lane)).toEqual(['left', 'right', 'retried', 'rescued', 'doubtful', null]);
  expect(shop.checkout()).toEqual(before);
}, 180_000);

test('one build break is one finding, and a sprint has four rescues', async () => {
  const script = 'printf "$(seq -s "\\n" ${#LOOKSEE_LANE})\\nlet let;" > broken.js';
  const idle = ['a', 'b', 'c', 'd', 'e'].map((id) => ({ id }));
  const runbook = { build: 'node broken.js', ...shopConfig().runbook };
  const shop = makeSprint([{ id: 'one', script }, { id: 'other', script }, ...idle], {
    [CONFIG]: homeOnly({ runbook }),
    'broken.js': '',
  });
  const { exit, json } = await shop.call([...shop.args, '--concurrency', '7']);
  expect([exit, json.final, json.lanes.filter(({ rescued }) => rescued).length]).toEqual([1, null, 4]);
  expect(statuses(json).slice(0, 2)).toEqual(['one failed 3', 'other failed 3']);
  expect(json.findings.filter(({ code }) => code === 'build_failed')).toMatchObject([
    { blocking: true, lanes: ['one', 'other'], summary: expect.stringContaining('SyntaxError') },
  ]);
});

test('lanes that pass alone and fail together fail the sprint, and a check that times out is no pass', async () => {
  const tasks = [
    { id: 'top', script: "sed -i '1s/Shop/Top/' page.html" },
    { id: 'bottom', script: "sed -i '$s/Shop/Bottom/' page.html" },
  ];
  const shop = makeSprint(tasks, { 'page.html': `${PAGE}<p>Shop</p>\n` });
  const { exit, json } = await shop.call(shop.args);
  expect([exit, json.final.verdict, ...statuses(json)]).toEqual([
    1,
    'failed',
    'top integrated 1',
    'bottom integrated 1',
  ]);
  expect(json.findings).toContainEqual(expect.objectContaining({ code: 'text_mismatch', blocking: true, lanes: [] }));

  const late = await shop.call([...shop.args, '--fresh', '--deadline', '1']);
  expect([late.exit, late.json.branch, ...statuses(late.json)]).toEqual([
    2,
    `${json.branch}-2`,
    'top advanced 1',
    'bottom advanced 1',
  ]);
  expect(late.json.findings).toMatchObject([{ code: 'timed_out', blocking: false, lanes: ['top', 'bottom'] }]);
});

test('a sprint on the Agent SDK goes on after a kill, with its merged lanes and its edits', async () => {
  const shop = makeSprint([{ id: 'first' }, { id: 'second', requires: 'first' }]);
  const agent = await scriptedAgent(
    [edit('page.html', 'Empty', 'Nothing yet'), done()],
    [write('half.txt', 'Before the kill'), HANG],
    [write('rest.txt', 'After the kill'), done()],
  );
  const { child, finished } = shop.start(['sprint', PLAN], agent);
  await agent.hung;
  const family = descendantsOf(child.pid);
  child.kill('SIGKILL');
  await finished;
  await vi.waitFor(() => expect(stillAlive(family)).toEqual([]), { timeout: 30_000, interval: 100 });

  const { exit, json } = await shop.call(['sprint', PLAN], agent);
  expect([exit, json.verdict, ...statuses(json)]).toEqual([0, 'passed', 'first integrated 1', 'second integrated 1']);
  expect(git(shop.cwd, 'log', '--format=%s', '--name-only', `main..${json.branch}`).split(/\n+/)).toEqual([
    'second: Do second.',
    'half.txt',
    'rest.txt',
    'first: Do first.',
    'page.html',
    '',
  ]);
  expect((await shop.call(['sprint', PLAN], agent)).json).toEqual(json);
  expect(agent.conversations).toHaveLength(3);
});

test('a lane that adds a flow advances when no judge can be had, and its agent need not be committed', async () => {
  const shop = makeSprint([{ id: 'basket', criteria: ['It looks calm.'] }]);
  const config = homeOnly();
  config.flows.push({ ...config.flows[0], id: 'again' });
  shop.write({ 'agent.sh': `echo '${JSON.stringify(config)}' > ${CONFIG}` });
  const { json } = await shop.call(['sprint', PLAN, '--agent', 'sh agent.sh']);
  expect(statuses(json)).toEqual(['basket advanced 1']);
});

test('verify --lane counts the attempts of each lane, and says what comes next', async () => {
  const shop = makePushed(shopFiles({ [CONFIG]: homeOnly() }));
  const next = async (lane, ...more) => {
    const { exit, json } = await shop.call(['verify', '--lane', lane, ...more]);
    return `${exit} ${json.attempt} ${json.next}`;
  };
  shop.write({ 'server.js': 'let let;' });
  expect([await next('cart'), await next('other', '--deadline', '1'), await next('cart'), await next('cart')]).toEqual([
    '1 1 retry',
    '2 1 advance',
    '1 2 retry',
    '1 3 escalate',
  ]);
  shop.write(shopFiles({ [CONFIG]: homeOnly() }));
  expect(await next('cart')).toBe('0 4 integrate');

  expect(await next('cart', '--base', 'nowhere')).toBe('2 1 escalate');
  shop.write({ [CONFIG]: '{ "flows": 7 }' });
  expect([await next('cart'), await next('cart')]).toEqual(['2 1 retry', '2 2 retry']);
});

test('a lane whose check is cancelled is checked again, and not merged unseen', async () => {
  const shop = makeSprint([{ id: 'broken', script: 'sed -i s/Shop/Store/ page.html' }]);
  const { finished } = shop.start([...shop.args, '--no-rescue']);
  const firstRun = () =>
    fs
      .readdirSync(path.join(shop.cwd, '.looksee/runs'))
      .join()
      .match(/exec_\w+/)[0];
  const id = await vi.waitFor(firstRun, { timeout: 60_000, interval: 20 });
  await vi.waitFor(() => read(shop.cwd, `.looksee/runs/${id}/run.json`), { timeout: 60_000, interval: 20 });
  expect(await cancelHere(id, makeContext(shop.cwd))).toBe(true);
  const { json } = await finished;
  expect([statuses(json), shop.prompt('broken', 2)]).toEqual([['broken failed 3'], expect.stringContaining('text_')]);
});
