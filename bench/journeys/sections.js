import os from 'node:os';
import { compare, report, runOnce } from '../measure.js';
import { JOURNEY_APPS } from './apps.js';
import { JourneyProject } from './project.js';

const ROUNDS = 2;
const LONG = { long: true };

async function againstPeer(workspace, name) {
  const project = new JourneyProject(workspace, name);
  const { app, topics } = project;
  const after = (label, file) => ({ ...project.verify(label), prepare: () => project.edit([file(topics[0])]) });
  const page = after('page edited', app.page);
  const first = {
    ...after('first verify', app.page),
    async prepare() {
      await workspace.forgetAllButInstalls(project.folder);
      page.prepare();
    },
    daemonPid: undefined,
  };
  try {
    const peer = { ...(await project.peer(os.availableParallelism())), prepare: page.prepare };
    const firstOfPeer = {
      ...peer,
      name: `${peer.name}, first`,
      prepare() {
        project.forgetPeersBuild();
        page.prepare();
      },
    };
    // It installs the app's packages.
    await runOnce(page);
    const contenders = [firstOfPeer, first, peer, page, ...(app.handler ? [after('server edited', app.handler)] : [])];
    const [theirsCold, cold, theirs, warm, server] = await compare(contenders, ROUNDS, LONG);
    report(`${name}, first verify`, cold.ms / theirsCold.ms, 2);
    report(`${name}, after an edit of a page`, warm.ms / theirs.ms, 0.3);
    if (server) report(`${name}, after an edit of the server`, server.ms / theirs.ms, 0.5);
  } finally {
    await project.close();
  }
}

/** `verify` on four apps with 20 journeys each, beside Playwright Test on the head alone. */
export async function verify(workspace) {
  for (const name of Object.keys(JOURNEY_APPS)) await againstPeer(workspace, name);
}

/** The new line is in a branch that no input takes. */
export async function search(workspace) {
  const project = new JourneyProject(workspace, 'Vite', { hasFlows: false });
  const unreachable = (text) =>
    text.replace('event.preventDefault();', '$&\n    if (count < 0) {\n      setCount(0);\n    }');
  project.edit([project.app.page(project.topics[0])], unreachable);
  const contenders = [
    project.verify('no search', { args: ['--no-reach'], exit: 2 }),
    project.verify('in vain', { exit: [0, 2] }),
  ];
  await runOnce(contenders[0]);
  const [without, inVain] = await compare(contenders, ROUNDS, LONG);
  report('a search in vain, against none', inVain.ms / without.ms, 2);
}

/** A first `verify` with ten times the routes, flows and changed files at once. */
export async function verifyScale(workspace) {
  const results = [];
  for (const pages of [3, 30]) {
    const project = new JourneyProject(workspace, 'Vite', { pages });
    project.edit(project.topics.map(project.app.page));
    await workspace.forgetAllButInstalls(project.folder);
    results.push(...(await compare([project.verify(`${pages} changed pages`)], 1, LONG)));
  }
  report('time, 30 pages against 3', results[1].ms / results[0].ms, 11);
  report('memory, 30 pages against 3', results[1].mb / results[0].mb, 1.5);
}
