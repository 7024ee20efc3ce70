// A repository with one of the apps, and the same journeys as flows and as Playwright tests.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import readline from 'node:readline';
import { freePort, installApp } from '../apps.js';
import { playwrightConfig, playwrightRun } from '../login.js';
import { EDITED, JOURNEY_APPS, topicsOf } from './apps.js';

const journeysOf = (topics) =>
  topics.flatMap((topic) => [
    { id: `count-${topic}`, url: `/${topic}`, button: '#more', shows: 'Count: 1' },
    { id: `save-${topic}`, url: `/${topic}`, note: 'Hello', button: '#save', shows: 'Saved: Hello' },
  ]);

const asFlow = ({ id, url, note, button, shows }) => ({
  id,
  steps: [
    { action: 'navigate', url },
    ...(note ? [{ action: 'type', selector: '#note', value: note }] : []),
    { action: 'click', selector: button },
  ],
  assertions: [{ type: 'text_visible', value: shows }],
});

const asTest = ({ id, url, note, button, shows }) => `test('${id}', async ({ page }) => {
  await page.goto('${url}');
  ${note ? `await page.fill('#note', '${note}');` : ''}
  await page.click('${button}');
  await expect(page.getByText('${shows}')).toBeVisible();
});`;

/** The peer's database is running before it is timed, as a developer's is. It ends when its input does. */
async function startPostgres() {
  const script = 'echo "postgres://$PGUSER:$PGPASSWORD@127.0.0.1:$PGPORT/postgres"; cat';
  const child = spawn('pg_virtualenv', ['-t', 'sh', '-c', script], { stdio: ['pipe', 'pipe', 'inherit'] });
  await once(child, 'spawn');
  for await (const url of readline.createInterface(child.stdout))
    if (url.startsWith('postgres://')) return { url, stop: () => once(child.stdin.end() && child, 'exit') };
  throw new Error('PostgreSQL did not start.');
}

export class JourneyProject {
  #editions = 0;
  #database;

  constructor(workspace, name, { pages = 10, hasFlows = true } = {}) {
    this.workspace = workspace;
    this.name = name;
    this.topics = topicsOf(pages);
    this.app = JOURNEY_APPS[name](this.topics);
    this.installed = installApp(`journeys-${name}`, this.app);
    const manifests = ['package.json', 'package-lock.json'].map((file) => [
      file,
      fs.readFileSync(path.join(this.installed, file), 'utf8'),
    ]);
    const flows = journeysOf(this.topics).map(asFlow);
    this.folder = workspace.project(`journeys-${name}-${pages}-${hasFlows}`, {
      ...this.app.files,
      ...Object.fromEntries(manifests),
      '.gitignore': 'node_modules\ndist\n.next\n.env\n',
      ...(hasFlows && { 'looksee.config.json': { parallel: true, flows } }),
    });
    workspace.commit(this.folder);
  }

  /** Takes the last edit back, and changes one line of each file, for Looksee and for the peer. */
  edit(files, change = (text) => text.replace(EDITED, `edition ${this.#editions}`)) {
    this.#editions++;
    for (const [file, text] of Object.entries(this.app.files)) {
      const wanted = files.includes(file) ? change(text) : text;
      for (const copy of [this.folder, this.installed].map((folder) => path.join(folder, file)))
        if (fs.readFileSync(copy, 'utf8') !== wanted) fs.writeFileSync(copy, wanted);
    }
  }

  verify(name, { args = [], exit } = {}) {
    return this.workspace.looksee(`${this.name}, ${name}`, this.folder, { args: ['verify', ...args], exit });
  }

  /** Playwright Test, with a `webServer` that builds and starts the head. */
  async peer(workers) {
    const port = await freePort();
    const url = `http://127.0.0.1:${port}`;
    this.#database = this.app.needsDatabase ? await startPostgres() : undefined;
    const env = { NEXT_TELEMETRY_DISABLED: '1', DATABASE_URL: this.#database?.url };
    const webServer = { command: this.app.start(port), cwd: this.installed, url, env };
    const cwd = this.workspace.project(`peer-${this.name}`, {
      'playwright.config.mjs': playwrightConfig(this.workspace, { webServer }, { baseURL: url }),
      'journeys.spec.mjs': `import { expect, test } from '@playwright/test';\n${journeysOf(this.topics).map(asTest).join('\n')}`,
    });
    return { ...playwrightRun(cwd, workers), name: `${this.name}, Playwright Test` };
  }

  /** Only Next keeps something for its next build. */
  forgetPeersBuild() {
    fs.rmSync(path.join(this.installed, '.next'), { recursive: true, force: true });
  }

  async close() {
    await this.#database?.stop();
  }
}
