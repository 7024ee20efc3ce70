import fs from 'node:fs';
import path from 'node:path';
import { expect } from 'vitest';
import { diffOperation } from '../../src/operations/diff.ts';
import { verifyOperation } from '../../src/operations/verify.ts';
import { runOrder } from '../../src/pipeline/jobs/requests.ts';
import { verifyResult } from '../../src/report/verify-result.ts';
import { routesOf, serveApp } from '../support/app.js';
import { browsers } from '../support/check.js';
import { makeContext } from '../support/context.js';
import { CONFIG, makeProject, writeFiles } from '../support/project.js';
import { makeRepository } from '../support/starting.js';

export const flow = (id, steps, ...assertions) => ({ id, steps, assertions });

function checker(cwd, env, always) {
  const services = { ...makeContext(cwd, env), browsers };
  const through = (operation) => async (request) => {
    const stored = await operation.call({ ...always, ...request }, services);
    return Object.defineProperty(verifyResult(stored), 'run', { value: stored.run });
  };
  return {
    cwd,
    services,
    verify: through(verifyOperation),
    accept: through({ call: (request) => runOrder({ kind: 'verify', request, accept: true }, services) }),
    diff: (id) => diffOperation.call({ id }, services),
    write: (files) => writeFiles(cwd, files),
  };
}

/** Two running apps, each a page or a table of routes. */
export async function twoApps(base, head, config, env) {
  const [baseUrl, headUrl] = [(await serveApp(routesOf(base))).url, (await serveApp(routesOf(head))).url];
  return checker(makeProject(config && { [CONFIG]: config }), env, { baseUrl, headUrl });
}

/** Serves `NAME.page` at `/NAME`, and answers there with `NAME.cjs` if that exists. */
const SERVER = `
const fs = require('node:fs');
require('node:http').createServer((request, response) => {
  const name = request.url.split('?')[0].slice(1) || 'index';
  response.setHeader('content-type', 'text/html; charset=utf-8');
  try {
    if (fs.existsSync(name + '.cjs')) return require('./' + name + '.cjs')(request, response);
    if (fs.existsSync(name + '.page')) return response.end(fs.readFileSync(name + '.page'));
    response.writeHead(404).end('No such route');
  } catch (error) {
    console.error(error);
    response.writeHead(500).end('Internal Server Error');
  }
}).listen(process.env.PORT, '127.0.0.1');
`;

/** A committed app with a run-book. `configure` replaces all of the configuration but that. */
export function repository(files, { runbook: more, ...config } = {}, env = {}) {
  const runbook = { serve: { cmd: 'node server.js' }, ...more };
  const configured = (rest) => ({ [CONFIG]: { runbook, timeout: 3000, ...rest } });
  const app = checker(makeRepository({ 'server.js': SERVER, ...configured(config), ...files }), env);
  return {
    ...app,
    configure: (rest) => app.write(configured(rest)),
    remove: (name) => fs.rmSync(path.join(app.cwd, name)),
  };
}

const aboutTheChange = ({ findings }) => findings.filter(({ code }) => code !== 'runbook_bootstrapped');

/** The verdict, and exactly these findings: each a code, or a code and what its summary must match. */
export function expectResult(result, verdict, ...expected) {
  const [findings, told] = [aboutTheChange(result), JSON.stringify(result)];
  const wanted = expected.map((one) => [one].flat());
  expect([result.verdict, ...findings.map(({ code }) => code)], told).toEqual([
    verdict,
    ...wanted.map(([code]) => code),
  ]);
  for (const [index, [, summary = /./]] of wanted.entries()) expect(findings[index].summary).toMatch(summary);
  return findings;
}
