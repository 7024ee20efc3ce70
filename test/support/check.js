import { afterAll, describe, expect, test } from 'vitest';
import { BrowserPool } from '../../src/browser/launch/pool.ts';
import { runOperation } from '../../src/operations/run.ts';
import { runResult } from '../../src/report/run-result.ts';
import { html, routesOf, serveApp } from './app.js';
import { makeContext } from './context.js';
import { CONFIG, makeProject } from './project.js';

export const browsers = new BrowserPool({ keepWarm: true });
afterAll(() => browsers[Symbol.asyncDispose]());

export const open = (url = '/') => ({ action: 'navigate', url });
export const click = (selector, more) => ({ action: 'click', selector, ...more });
export const type = (selector, value) => ({ action: 'type', selector, value });
export const waitFor = (selector, more) => ({ action: 'wait_for_selector', selector, ...more });
export const sees = (selector, more) => ({ type: 'selector_visible', selector, ...more });
export const reads = (value, more) => ({ type: 'text_visible', value, ...more });
export const noErrors = { type: 'no_console_errors' };
export const script = (text, afterMs) => ({ text, afterMs, headers: { 'content-type': 'text/javascript' } });

/** A page whose `#go` button runs `onClick`. `say(text)` writes to `#out`, and `sleep(ms)` waits. */
export function button(onClick, markup = '', setUp = '') {
  return html(
    `<button id="go">Go</button><div id="out"></div>${markup}`,
    `const say = (text) => { $('#out').innerHTML = text; };
     const sleep = (ms) => new Promise((wake) => setTimeout(wake, ms));
     $('#go').onclick = async () => { ${onClick} }; ${setUp}`,
  );
}

/** Serves an app and makes a project for it, for as long as the test lasts. `run` checks it in this process. */
export async function setUp({ onTestFinished }, { app, steps = [open()], assertions, flow, config, files, env }) {
  const routes = { ...routesOf(app) };
  const { url, server } = await serveApp(routes, onTestFinished);
  const flows = [{ id: 'main', steps, assertions, ...flow }];
  const cwd = makeProject({ [CONFIG]: { baseUrl: url, flows, ...config }, ...files }, onTestFinished);
  const services = { ...makeContext(cwd, env), browsers };
  const run = async (request = {}) => runResult(await runOperation.call(request, services));
  return { url, server, routes, cwd, events: services.events, services, run };
}

export function expectPass(result) {
  expect(result.verdict, JSON.stringify([result.failures, result.defects])).toBe('passed');
}

/** The run is red, and what it says matches every pattern. */
export function expectFailure(result, causes) {
  expect(result.verdict, JSON.stringify(result.defects)).toBe('failed');
  for (const cause of [causes].flat()) expect(JSON.stringify(result.failures)).toMatch(cause);
}

/**
 * One test for each case. With `cause` the app must fail and that be named; without, it must pass.
 * `mended` holds the routes that repair it, after which it must pass.
 */
export function verdicts(title, cases) {
  describe.concurrent(title, () => {
    for (const [name, { cause, mended, ...given }] of Object.entries(cases)) {
      test(`${cause ? 'fails' : 'passes'}: ${name}`, async (context) => {
        const { run, routes } = await setUp(context, given);
        if (!cause) return expectPass(await run());
        expectFailure(await run(), cause);
        if (!mended) return;
        Object.assign(routes, routesOf(mended));
        expectPass(await run());
      });
    }
  });
}
