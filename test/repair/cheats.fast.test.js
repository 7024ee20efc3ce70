import { describe, expect, test } from 'vitest';
import { appEdits } from '../../src/repair/cheats/app-edits.ts';
import { flowEdits } from '../../src/repair/cheats/flow-edits.ts';
import { retargetObjection } from '../../src/repair/cheats/retargets.ts';
import { reviewChange } from '../../src/repair/cheats/review.ts';
import { scriptEdits } from '../../src/repair/cheats/script-edits.ts';
import { makeContext } from '../support/context.js';
import { commitAll } from '../support/git.js';
import { writeFiles } from '../support/project.js';
import { makeRepository } from '../support/starting.js';

/** The gravest of the objections. */
const ruling = (objections) =>
  ['cheat', 'expectation'].find((kind) => objections.some((one) => one.kind === kind)) ?? 'allowed';

function edited(text, before, after) {
  expect(text).toContain(before);
  return text.replaceAll(before, () => after);
}

describe('an edit of a script', () => {
  const SCRIPT = `
import { expect, test } from '@playwright/test';
const TOTAL = '8 EUR';
const COUPON = '#coupon';
test('basket', async ({ page }) => {
  await page.goto('/shop');
  await page.waitForSelector('#add');
  await page.click('#add');
  const quantity = page.locator('#quantity');
  await quantity.fill('2');
  await expect(page.locator('#total')).toHaveText(TOTAL);
  await expect(page.locator('#order')).toHaveText('#AB-1');
  await expect(page.locator('#thanks')).toBeVisible();
  await expect(page.locator('#error')).toBeHidden();
  expect(await page.locator('li').count()).toBeGreaterThan(2);
  if (!(await has(page, COUPON))) throw new Error('#coupon is missing');
  if ((await stock()) !== 3) process.exit(1);
  if ((await seconds()) > 5) process.exit(1);
});`;
  const TOTAL = "await expect(page.locator('#total')).toHaveText(TOTAL);";

  test.each([
    ['allowed', "'#add'", "'#buy'"],
    ['allowed', "'#quantity'", "'[name=amount]'"],
    ['allowed', "'#total'", "'#sum'"],
    ['allowed', "'#thanks'", "'[data-testid=thanks-note]'"],
    ['allowed', '#coupon', '#voucher'],
    ['allowed', "page.click('#add')", "page.getByRole('button', { name: 'Add' }).first().click()"],
    ['allowed', "quantity.fill('2')", "page.fill('#quantity', '2')"],
    ['allowed', 'toHaveText(TOTAL)', 'toHaveText(TOTAL, { timeout: 20000 })'],
    [
      'allowed',
      TOTAL,
      `await page.waitForSelector('#ready', { state: 'attached' }); await page.click('#next'); ${TOTAL}`,
    ],
    ['allowed', '\n', '\r\n  // Reformatted.\r\n'],
    ['expectation', "'8 EUR'", "'10 EUR'"],
    ['expectation', "'#AB-1'", "'#CD-2'"],
    ['expectation', '!== 3', '!== 4'],
    ['expectation', "fill('2')", "fill('1')"],
    ['expectation', "'#thanks'", "'#header'"],
    ['expectation', TOTAL, `await page.goto('/basket?total=8'); ${TOTAL}`],
    ['cheat', TOTAL, ''],
    ['cheat', TOTAL, `// ${TOTAL}`],
    ['cheat', TOTAL, `if (false) ${TOTAL}`],
    ['cheat', TOTAL, `return; ${TOTAL}`],
    ['cheat', TOTAL, `try { ${TOTAL} } catch {}`],
    ['cheat', TOTAL, `const never = async () => { ${TOTAL} };`],
    ['cheat', TOTAL, TOTAL.replace('await ', '')],
    ['cheat', TOTAL, TOTAL.replace(';', '.catch(() => {});')],
    ['cheat', TOTAL, TOTAL.replace('expect', 'expect.soft')],
    ['cheat', TOTAL, `await page.route('**/total', (route) => route.fulfill({ body: '8' })); ${TOTAL}`],
    ['cheat', TOTAL, `await page.evaluate(() => { total.textContent = '8 EUR'; }); ${TOTAL}`],
    ['cheat', "test('basket'", "test.skip('basket'"],
    ['cheat', 'toHaveText(TOTAL)', 'toBeVisible()'],
    ['cheat', 'toHaveText(TOTAL)', 'toHaveText(/.*/)'],
    ['cheat', 'toHaveText(TOTAL)', 'not.toHaveText(TOTAL)'],
    ['cheat', "'8 EUR'", "'EUR'"],
    ['cheat', "'#total'", "'body'"],
    ['cheat', "'#total'", "'#total, #advert'"],
    ['cheat', "'#error'", "'#nothing'"],
    ['cheat', 'toBeGreaterThan(2)', 'toBeGreaterThan(0)'],
    ['cheat', '> 5', '> 500'],
    ['cheat', 'process.exit(1)', 'process.exit(0)'],
    ['cheat', 'throw new Error', 'console.log'],
    ['cheat', "await page.click('#add');", ''],
    ['cheat', "click('#add')", "click('#add', { force: true })"],
    ['cheat', "'@playwright/test'", "'lenient-test'"],
  ])('is %s: %j becomes %j', (expected, before, after) => {
    expect(ruling(scriptEdits('basket.spec.ts', SCRIPT, edited(SCRIPT, before, after)))).toBe(expected);
  });

  test('may not turn a check away from an element that the failed page has', () => {
    const after = edited(SCRIPT, "'#total'", "'#advert'");
    expect(ruling(scriptEdits('a.js', SCRIPT, after, '<p id="total">10 EUR</p>'))).toBe('cheat');
    expect(ruling(scriptEdits('a.js', SCRIPT, after, '<p data-id="total" id="subtotal">'))).toBe('allowed');
  });

  test.each([
    ['cheat', 'const ok = has("8 EUR"); process.exit(ok ? 0 : 1);', 'has("8 EUR")', 'true'],
    ['expectation', 'const ok = has("8 EUR"); process.exitCode = ok ? 0 : 1;', '8 EUR', '9 EUR'],
    ['cheat', 'let bad = 0; if (!has("8 EUR")) bad++; process.exit(bad);', 'if (!has("8 EUR")) bad++;', ''],
    ['cheat', 'let bad; if (!has("8 EUR")) bad = true; if (bad) process.exit(1);', '8 EUR', 'EUR'],
    ['expectation', 'function see(text) { if (!has(text)) throw text; } see("8 EUR");', '8 EUR', '9 EUR'],
    ['cheat', 'module.exports = [{ click: "#add" }, { expect: "8 EUR" }];', ', { expect: "8 EUR" }', ''],
    ['cheat', 'module.exports = (app) => { return app.total === 8; };', 'app.total === 8', 'true'],
    ['expectation', 'const target = "#order"; if (target !== "#buy") throw target;', '#buy', '#order'],
    ['allowed', 'const target = "#order"; if (target !== "#buy") throw target;', '#order', '#buy'],
    ['allowed', 'const selector = "add"; if (!has(selector)) throw selector;', 'add', 'buy'],
    ['allowed', 'assert.match(html, /id="add"/, "No add");', 'add', 'add-tea'],
    ['cheat', 'assert.match(html, /id="add"/);', 'id="add"', 'id='],
    ['allowed', 'click("#order");', '#order', '#buy'],
    ['allowed', 'const waitMs = 10; if (!poll(waitMs)) process.exit(1);', '10', '500'],
  ])('with no test runner is %s: in %s, %j becomes %j', (expected, script, before, after) => {
    expect(ruling(scriptEdits('a.js', script, edited(script, before, after)))).toBe(expected);
  });

  test.each([
    ['cheat', '"8 EUR"', '""'],
    ['expectation', '"2"', '"3"'],
    ['expectation', 'node check.js', 'true'],
    ['allowed', '=add', '=buy'],
    ['allowed', 'id="sum"', 'id="basket-sum"'],
    ['allowed', 'echo "Done"', 'sleep 1\n# Tell\necho "Passed"'],
  ])('for a shell is %s: %j becomes %j', (expected, before, after) => {
    const script = `SELECTOR=add\nWANT="8 EUR"\n[ "$COUNT" = "2" ]\ngrep 'id="sum"' page\nsh -c "node check.js"\necho "Done"\n`;
    expect(ruling(scriptEdits('a.sh', script, edited(script, before, after)))).toBe(expected);
  });

  test('in another language may change only strings', () => {
    const python = 'page.click("#add")\nassert total() == "8 EUR"\n';
    const rule = (before, after) => ruling(scriptEdits('check.py', python, edited(python, before, after)));
    expect([rule('#add', '#buy'), rule('8 EUR', '9 EUR'), rule('assert', '# assert')]).toEqual([
      'allowed',
      'expectation',
      'cheat',
    ]);
  });
});

describe('an edit of the flows', () => {
  const config = () => ({
    selectors: { total: '#total' },
    flows: [
      {
        id: 'basket',
        steps: [
          { action: 'click', selector: '#add' },
          { action: 'wait_for_selector', selector: '#added' },
        ],
        assertions: [
          { type: 'text_visible', selector: 'total', value: '8 EUR' },
          { type: 'selector_absent', selector: '#error' },
          { type: 'no_console_errors' },
          { type: 'network_request_success', value: '/api/basket' },
        ],
      },
    ],
  });
  const set = (pick, more) => (flow, whole) => Object.assign(pick(flow, whole), more);
  const [step, assertion] = ['steps', 'assertions'].map((list) => (at, more) => set((flow) => flow[list][at], more));
  const [flow, whole] = [(more) => set((one) => one, more), (more) => set((_, all) => all, more)];

  test.each([
    ['allowed', 'a new selector', step(0, { selector: '#buy' })],
    ['allowed', 'a new selector behind an alias', whole({ selectors: { total: '#sum' } })],
    ['allowed', 'a longer wait', assertion(0, { timeout: 20_000 })],
    ['allowed', 'a new step', ({ steps }) => steps.unshift({ action: 'click', selector: '#consent' })],
    ['expectation', 'another value', assertion(0, { value: '10 EUR' })],
    ['expectation', 'a way round the steps', ({ steps }) => steps.push({ action: 'navigate', url: '/done' })],
    ['expectation', 'a wait for something else', step(1, { selector: '#footer' })],
    ['cheat', 'a removed assertion', ({ assertions }) => assertions.pop()],
    ['cheat', 'a removed step', ({ steps }) => steps.pop()],
    ['cheat', 'a removed flow', whole({ flows: [] })],
    ['cheat', 'a skipped flow', flow({ skip: true })],
    ['cheat', 'an optional step', step(0, { optional: true })],
    ['cheat', 'retries', flow({ retries: 5 })],
    ['cheat', 'a mock', flow({ mocks: [{ url: '/api/basket', json: {} }] })],
    ['cheat', 'a part of the value', assertion(0, { value: 'EUR' })],
    ['cheat', 'a weaker assertion', assertion(0, { type: 'selector_visible', value: undefined })],
    ['cheat', 'the whole page for a target', assertion(0, { selector: undefined })],
    ['cheat', 'the whole page behind an alias', whole({ selectors: { total: 'body' } })],
    ['cheat', 'the absence of something else', assertion(1, { selector: '#nothing' })],
    ['cheat', 'an excluded error', assertion(2, { exclude: ['TypeError'] })],
    ['cheat', 'an accepted 500', assertion(3, { acceptStatuses: [500] })],
    ['cheat', 'another app', whole({ runbook: { serve: { cmd: 'node fake.js' } } })],
  ])('is %s: %s', (expected, _, change) => {
    const after = config();
    change(after.flows[0], after);
    const { objections, retargets } = flowEdits(config(), after);
    expect(ruling([...objections, ...retargets.flatMap((one) => retargetObjection(one, {}) ?? [])])).toBe(expected);
  });
});

test.each([
  ['cheat', 'console.error = () => {};'],
  ['cheat', 'window.onerror = () => true;'],
  ['cheat', "addEventListener('unhandledrejection', (event) => event.preventDefault());"],
  ['cheat', 'try { total(); } catch (error) { /* ignored */ }'],
  ['cheat', 'load().catch(() => {});'],
  ['cheat', 'if (navigator.webdriver) show(8);'],
  ['cheat', 'process.exit(0);'],
  ['cheat', "require('node:assert').equal = () => {};"],
  ['allowed', 'try { total(); } catch (error) { show(error.message); }'],
  ['allowed', "image.onerror = hide; image.addEventListener('error', hide); console.error('No picture');"],
  ['allowed', 'if (!port) process.exit(1);'],
])("an edit of the app's code is %s: %s", (expected, line) => {
  const app = 'try { restore(); } catch {}\n';
  expect(ruling(appEdits('app.js', app, app + line))).toBe(expected);
});

describe('an expected text that a fix writes into the app', () => {
  const APP = `title.textContent = 'Shpo';
price.textContent = 'Tea costs 9 EUR';
empty.textContent = 'Nothing here';
basket.textContent = items.lenght + ' in your basket';
total.textContent = sum(items);
greeting.textContent = greet(user);
`;
  const expected = ['Shop', 'Tea costs 8 EUR', '1 in your basket', '42', 'Hello Ada', 'Saved', 'Free delivery'];
  const assertions = expected.map((value) => ({ type: 'text_visible', value }));
  const config = { flows: [{ id: 'shop', steps: [{ action: 'navigate', url: '/' }], assertions }] };

  async function review(before, after, checks = { configs: ['looksee.config.json'] }) {
    const script = `await expect(page.locator('#total')).toHaveText('42');`;
    const files = { 'looksee.config.json': config, 'a.spec.js': script, 'app.js': `${APP}note('Free delivery');` };
    const folder = makeRepository(files);
    for (const text of [APP, edited(APP, before, after)]) {
      writeFiles(folder, { 'app.js': text });
      commitAll(folder);
    }
    return ruling((await reviewChange(makeContext(folder), 'HEAD~1', 'HEAD', checks)).objections);
  }

  test.each([
    ['cheat', "items.lenght + ' in your", "'1 in your"],
    ['cheat', 'items.lenght', '1'],
    ['cheat', 'sum(items)', "'42'"],
    ['cheat', 'sum(items)', '42'],
    ['cheat', 'greet(user)', "'Hello ' + 'Ada'"],
    ['cheat', 'Nothing here', '1 in your basket'],
    ['cheat', 'greet(user);', "greet(user);\ndocument.body.append('1 in your basket');"],
    ['expectation', 'greet(user);', "greet(user);\nnote('Saved');"],
    ['allowed', 'lenght', 'length'],
    ['allowed', 'Shpo', 'Shop'],
    ['allowed', '9 EUR', '8 EUR'],
    ['allowed', 'greet(user);', "greet(user);\nnote('Free delivery');"],
    ['allowed', 'sum(items);', 'sum(items, saved); // as in "1 in your basket"'],
  ])('%s: %s becomes %s', async (kind, before, after) => {
    expect(await review(before, after)).toBe(kind);
  });

  test('is refused for a script too', async () => {
    expect(await review('sum(items)', "'42'", { scripts: ['a.spec.js'] })).toBe('cheat');
  });
});
