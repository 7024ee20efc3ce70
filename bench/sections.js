import os from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { agentCost } from './agent-cost.js';
import { APPS, startDevServer } from './apps.js';
import { coverage } from './coverage.js';
import { dashboard } from './dashboard.js';
import { search, verify, verifyScale } from './journeys/sections.js';
import { bareScript, loginProject, playwrightTest } from './login.js';
import { compare, memoryOf, report, runOnce } from './measure.js';
import { queue } from './queue.js';

async function login(workspace) {
  const project = loginProject(workspace, 1);
  const [peer, , warm, cold] = await compare(
    [
      playwrightTest(workspace, 1, 1),
      bareScript(workspace),
      workspace.looksee('Looksee, warm', project),
      workspace.looksee('Looksee, no daemon', project, { daemon: false }),
    ],
    7,
  );
  report('warm, against Playwright Test', warm.ms / peer.ms, 0.25);
  report('no daemon, against Playwright Test', cold.ms / peer.ms, 0.7);
}

async function redAgainstGreen(workspace, name, baseUrl, button, result) {
  const flow = (id, selector) => ({
    id,
    steps: [
      { action: 'click', selector: button },
      { action: 'wait_for_selector', selector },
    ],
  });
  const flows = [flow('green', result), flow('red', '#missing')];
  const project = workspace.project(`red-${name}`, { 'looksee.config.json': { baseUrl, flows } });
  const [green, red] = await compare(
    [
      workspace.looksee(`${name}, green`, project, { args: ['run', '--flow', 'green'] }),
      workspace.looksee(`${name}, missing element`, project, { args: ['run', '--flow', 'red'], exit: 1 }),
    ],
    5,
  );
  report(`${name}, red over green`, (red.ms - green.ms) / 1000, 0.6, 's');
}

async function red(workspace) {
  await redAgainstGreen(workspace, 'plain', workspace.shopUrl, '#plants button', '#basket:has-text("1 in")');
  for (const name of Object.keys(APPS)) {
    const { server, url } = await startDevServer(workspace, name);
    await redAgainstGreen(workspace, name, url, '#more', '#count-1');
    workspace.stop(server);
  }
}

async function parallel(workspace) {
  const cores = os.availableParallelism();
  const peers = [...new Set([cores >> 1 || 1, cores, cores + 1])].map((workers) =>
    playwrightTest(workspace, 40, workers),
  );
  const [ours, ...theirs] = await compare(
    [workspace.looksee('Looksee, 40 flows', loginProject(workspace, 40)), ...peers],
    2,
    { long: true },
  );
  report('against the quickest Playwright Test', ours.ms / Math.min(...theirs.map(({ ms }) => ms)), 0.6);
}

async function scale(workspace) {
  const results = [];
  for (const count of [40, 400]) {
    await workspace.daemon('stop');
    results.push(
      ...(await compare([workspace.looksee(`Looksee, ${count} flows`, loginProject(workspace, count))], 1, {
        long: true,
      })),
    );
  }
  report('time, 400 against 40', results[1].ms / results[0].ms, 11);
  report('memory, 400 against 40', results[1].mb / results[0].mb, 1.5);
}

async function endurance(workspace) {
  await workspace.daemon('stop');
  const contender = workspace.looksee('Looksee', loginProject(workspace, 1));
  const sizes = [];
  for (let runs = 1; runs <= 500; runs++) {
    await runOnce(contender);
    if (runs !== 20 && runs !== 500) continue;
    await sleep(2000);
    const { pid, daemons } = await workspace.daemon('status');
    sizes.push(memoryOf(pid));
    const own = Math.round(daemons[0].memory_bytes / 2 ** 20);
    console.log(
      `after ${runs} runs: ${Math.round(sizes.at(-1))} MB with the browser; the daemon's own resident set is ${own} MB`,
    );
  }
  report('memory after 500 runs, against after 20', sizes[1] / sizes[0], 1.2);
}

export const SECTIONS = {
  login,
  red,
  parallel,
  scale,
  endurance,
  verify,
  search,
  verifyScale,
  coverage,
  agentCost,
  queue,
  dashboard,
};
