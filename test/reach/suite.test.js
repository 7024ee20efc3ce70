import path from 'node:path';
import { expect, test } from 'vitest';
import { serveApp } from '../support/app.js';
import { expectResult } from '../verify/support.js';
import { apiary, changedApp, tried } from './support.js';

const SUITE = {
  '.gitignore': 'node_modules\nlogin.json\n',
  'playwright.config.js': `const { defineConfig, devices } = require('@playwright/test');
module.exports = defineConfig({
  testDir: 'e2e',
  expect: { timeout: 500 },
  use: { baseURL: 'http://localhost:4321' },
  webServer: { command: 'exit 1', port: 4321 },
  projects: [
    { name: 'login', testMatch: /setup/ },
    { name: 'firefox', use: devices['Desktop Firefox'], dependencies: ['login'] },
    { name: 'chromium', use: { storageState: 'login.json' }, dependencies: ['login'] },
  ],
});`,
  'e2e/login.setup.js': `const { test } = require('@playwright/test');
test('log in', async ({ page }) => {
  await page.goto('/enter');
  await page.getByLabel('Keeper').fill('nov' + 'ice');
  await page.getByLabel('Password').fill(['smoke', 'and', 'veil'].join('-'));
  await page.getByRole('button').click();
  await page.context().storageState({ path: 'login.json' });
});`,
};
const spec = (jars) => ({
  'e2e/honey.spec.js': `const { test, expect } = require('@playwright/test');
test('counts jars', async ({ page }) => {
  await page.goto('/');
  await page.getByRole('link', { name: 'Honey' }).click();
  await expect(page.locator('p')).toHaveText('${jars} jars');
});`,
});
/** The seed spells no password out, so only the tests can sign in. */
const SEED = {
  'seed.js': "exports.keepers = [{ username: 'novice', ['pass' + 'word']: ['smoke', 'and', 'veil'].join('-') }];",
};
const CONFIG = { runbook: { build: `ln -s '${path.resolve('node_modules')}' node_modules` } };
const verify = (edit, jars) => changedApp({ ...apiary(...edit), ...SEED, ...SUITE, ...spec(jars) }, CONFIG).verify();

test("a test that now fails fails the run, and its screens are compared behind its set-up's login", async () => {
  const result = await verify(['[4, 5]', '[4]'], '2');
  const [failure] = expectResult(
    result,
    'failed',
    ['test_failed', /"2 jars".*"1 jars"/],
    ['changed', /"2 jars" → "1 jars"/],
  );
  expect(failure.flow).toBe('e2e/honey.spec.js › counts jars');
  expect(tried(result)).toContain('e2e/login.setup.js › log in');
});

test('a test that the change edits to pass is a weakened flow', async () => {
  expectResult(await verify(['[4, 5]', '[4]'], '«2¦1»'), 'failed', 'flow_weakened', 'changed');
});

test('so is one that the change keeps from running', async () => {
  const config = SUITE['playwright.config.js'].replace(
    "name: 'chromium',",
    "name: 'chromium', «¦testIgnore: /honey/,»",
  );
  const app = changedApp(
    { ...apiary('[4, 5]', '[4]'), ...SEED, ...SUITE, ...spec('2'), 'playwright.config.js': config },
    CONFIG,
  );
  expect((await app.verify()).findings[0]).toMatchObject({ code: 'flow_weakened', blocking: true });
});

test('a test that fails on the base too fails nothing', async () => {
  const result = await verify(['[4, 5]', '[5, 4]'], '9');
  expectResult(result, 'passed');
  expect(result.warnings.join()).toContain('does not pass on the base either');
});

test("a global set-up's own browser keeps to the side", async () => {
  const asked = [];
  const { url } = await serveApp({ '/': (request, response) => response.end(String(asked.push(request.url))) });
  const files = {
    'playwright.config.js': SUITE['playwright.config.js'].replace('testDir:', "globalSetup: './start.js', testDir:"),
    'start.js': `module.exports = async () => {
  const browser = await require('@playwright/test').chromium.launch();
  await (await browser.newPage()).goto('${url}').catch(() => {});
  await browser.close();
};`,
  };
  const app = changedApp({ ...apiary('[4, 5]', '[4]'), ...SEED, ...SUITE, ...spec('2'), ...files }, CONFIG);
  expect([(await app.verify()).findings[0].code, asked]).toEqual(['test_failed', []]);
});
