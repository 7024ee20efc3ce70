import fs from 'node:fs';
import path from 'node:path';
import { APPS, installApp } from './apps.js';
import { median, report, runOnce } from './measure.js';

const SUBJECTS = [
  { app: 'Vite', file: 'Counter.jsx', rounds: 9 },
  { app: 'Next', file: 'app/page.jsx', rounds: 3 },
];

const flows = [
  {
    id: 'count',
    steps: [{ action: 'click', selector: '#more' }],
    assertions: [{ type: 'selector_visible', selector: '#count-1' }],
  },
];

/** A repository that holds one of the apps, with a flow. */
function appProject(workspace, name, app) {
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

/** What measuring adds to a repeated `verify`: an edit to a comment is not measured, and a new line that runs is. */
export async function coverage(workspace) {
  for (const { app, file, rounds } of SUBJECTS) {
    const { project } = appProject(workspace, `coverage-${app}`, app);
    const timed = async (line) => {
      fs.writeFileSync(path.join(project, file), `${APPS[app].files[file]}\n${line}\n`);
      // The flow would be skipped after a comment, which would then be quicker for that reason.
      const args = ['verify', '--require-coverage', '--play-all'];
      return (await runOnce(workspace.looksee('verify', project, { args }))).ms;
    };
    await timed('// The first run installs, and fills the cache.');
    const pairs = [];
    for (let round = 0; round < rounds; round++)
      pairs.push([await timed(`// Edit ${round}`), await timed(`globalThis.edit = ${round};`)]);
    const [plain, measured] = [0, 1].map((at) => Math.round(median(pairs.map((pair) => pair[at]))));
    console.log(`${app}, built: ${plain} ms unmeasured, ${measured} ms measured (n=${rounds})`);
    report(`${app} with coverage, against without`, median(pairs.map(([one, other]) => other / one)), 1.15);
  }
}
