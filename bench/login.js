// One login flow, written for each contender. Each keeps a trace with DOM snapshots and a last screenshot, but for the
// bare script, which keeps nothing.
import path from 'node:path';
import { ROOT } from './workspace.js';

const EMAIL = 'demo@example.com';
const PASSWORD = 'fern-and-moss';

export function loginProject(workspace, count) {
  const flows = Array.from({ length: count }, (_, index) => ({
    id: `login-${index}`,
    steps: [
      { action: 'navigate', url: '/' },
      { action: 'type', selector: '#email', value: EMAIL },
      { action: 'type', selector: '#password', value: PASSWORD },
      { action: 'click', selector: '#submit' },
    ],
    assertions: [{ type: 'text_visible', value: 'Welcome, demo' }],
  }));
  return workspace.project(`looksee-${count}`, {
    'looksee.config.json': { baseUrl: workspace.shopUrl, parallel: true, flows },
  });
}

const playwrightSteps = ({ shopUrl }) => `
  await page.goto('${shopUrl}');
  await page.fill('#email', '${EMAIL}');
  await page.fill('#password', '${PASSWORD}');
  await page.click('#submit');`;

export function playwrightConfig(workspace, more, moreUse) {
  const use = {
    ...moreUse,
    launchOptions: { executablePath: workspace.browser },
    screenshot: 'on',
    trace: { mode: 'on', screenshots: false, sources: false },
  };
  return `export default ${JSON.stringify({ fullyParallel: true, reporter: 'json', use, ...more })};`;
}

export function playwrightRun(cwd, workers) {
  const args = [path.join(ROOT, 'node_modules/@playwright/test/cli.js'), 'test', `--workers=${workers}`];
  return { name: `Playwright Test, workers=${workers}`, args, cwd };
}

export function playwrightTest(workspace, count, workers) {
  const cwd = workspace.project(`playwright-${count}`, {
    'playwright.config.mjs': playwrightConfig(workspace),
    'login.spec.mjs': `import { expect, test } from '@playwright/test';
      for (let index = 0; index < ${count}; index++) test('login ' + index, async ({ page }) => {
        ${playwrightSteps(workspace)}
        await expect(page.getByText('Welcome, demo')).toBeVisible();
      });`,
  });
  return playwrightRun(cwd, workers);
}

export function bareScript(workspace) {
  const cwd = workspace.project('bare', {
    'login.mjs': `import { chromium } from 'playwright-core';
      const browser = await chromium.launch({ executablePath: ${JSON.stringify(workspace.browser)} });
      const page = await browser.newPage();
      ${playwrightSteps(workspace)}
      await page.getByText('Welcome, demo').waitFor();
      await browser.close();`,
  });
  return { name: 'bare Playwright script', args: ['login.mjs'], cwd };
}
