import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { chromium } from 'playwright-core';
import { memoryOf, runOnce } from './measure.js';
import { ROOT } from './workspace.js';

/** A project whose history is one real `verify`, stored over and over. */
async function projectWith(workspace, count) {
  const cwd = workspace.shop(`dashboard-${count}`);
  fs.appendFileSync(path.join(cwd, 'public/app.js'), '// Changed.\n');
  await runOnce(workspace.looksee('verify', cwd, { args: ['verify'] }));
  const runs = path.join(cwd, '.looksee/runs');
  const [id] = fs.readdirSync(runs).sort();
  const run = JSON.parse(fs.readFileSync(path.join(runs, id, 'run.json'), 'utf8'));
  for (let age = 1; age < count; age++) {
    const copy = `exec_${Date.parse(run.createdAt) - age * 60_000}_copied`;
    fs.mkdirSync(path.join(runs, copy));
    const task = age === count - 1 ? 'The oldest' : run.task;
    fs.writeFileSync(path.join(runs, copy, 'run.json'), JSON.stringify({ ...run, id: copy, task }));
  }
  return cwd;
}

async function timed(action) {
  const startedAt = performance.now();
  await action();
  return `${Math.round(performance.now() - startedAt)} ms`;
}

/** What a person waits for in a dashboard that has just started, with few runs and with many. */
export async function dashboard(workspace) {
  const browser = await chromium.launch({ executablePath: workspace.browser });
  try {
    for (const count of [100, 10_000]) {
      const cwd = await projectWith(workspace, count);
      const { env } = workspace.looksee('ui', cwd);
      const ui = workspace.start([path.join(ROOT, 'bin/looksee.js'), 'ui', '--no-open', '--json'], { cwd, env });
      const { url } = JSON.parse(await once(ui.stdout, 'data'));
      const page = await browser.newPage();
      const open = () => page.goto(url).then(() => page.locator('a.row').first().waitFor());
      const search = () =>
        page
          .getByRole('searchbox')
          .fill('The oldest')
          .then(() => page.getByRole('link', { name: 'The oldest' }).waitFor({ timeout: 120_000 }));
      const times = [await timed(open), await timed(search), await timed(open), await timed(search)];
      console.log(
        `${count} runs: first page ${times[0]}, finding the oldest ${times[1]}; again ${times[2]} and ${times[3]}; ` +
          `${Math.round(memoryOf(ui.pid))} MB`,
      );
      await page.close();
      workspace.stop(ui);
    }
  } finally {
    await browser.close();
  }
}
