import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { APPS, freePort, installApp, untilServed } from './apps.js';
import { median, report, runOnce } from './measure.js';

const ROUNDS = 5;
const flows = [
  {
    id: 'count',
    steps: [{ action: 'click', selector: '#more' }],
    assertions: [{ type: 'selector_visible', selector: '#count-1' }],
  },
];

/** What the user would do without `verify`: build, start the server, and `run` against it. */
async function byHand(workspace, installed, project) {
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const startedAt = performance.now();
  execFileSync('npm', ['run', 'build'], { cwd: installed, stdio: 'ignore' });
  const [vite, ...flags] = APPS.Vite.serve;
  const server = workspace.start([vite, 'preview', ...flags, String(port)], { cwd: installed });
  await untilServed(url, 10);
  const start = performance.now() - startedAt;
  const { ms: run } = await runOnce(workspace.looksee('run', project, { args: ['run', '--url', url] }));
  workspace.stop(server);
  return { start, run };
}

/** A repository that holds one of the apps, with a flow. */
export function appProject(workspace, name, app) {
  const installed = installApp(app);
  const copied = ['package.json', 'package-lock.json'].map((name) => [
    name,
    fs.readFileSync(path.join(installed, name), 'utf8'),
  ]);
  const config = { '.gitignore': 'node_modules\ndist\n.next\n', 'looksee.config.json': { flows } };
  const project = workspace.project(name, { ...APPS[app].files, ...Object.fromEntries(copied), ...config });
  workspace.commit(project);
  return { installed, project };
}

/** A repeated `verify` of the Vite app, each time after another edit to a comment. */
export async function verify(workspace) {
  const { installed, project } = appProject(workspace, 'verify', 'Vite');
  const times = [];
  for (let round = 0; round <= ROUNDS; round++) {
    fs.appendFileSync(path.join(project, 'Counter.jsx'), `\n// Edit ${round}`);
    await sleep(700);
    const { ms } = await runOnce(workspace.looksee('verify', project, { args: ['verify'] }));
    await sleep(700);
    times.push({ verify: ms, ...(await byHand(workspace, installed, project)) });
  }
  const [verified, start, run] = ['verify', 'start', 'run'].map((name) =>
    median(times.slice(1).map((one) => one[name])),
  );
  console.log(`first verify, with the install: ${Math.round(times[0].verify)} ms`);
  console.log(
    `repeated verify ${Math.round(verified)} ms; build and start ${Math.round(start)} ms; run ${Math.round(run)} ms (n=${ROUNDS})`,
  );
  report('verify less one run, against build and start', (verified - run) / start, 1.5);
}
