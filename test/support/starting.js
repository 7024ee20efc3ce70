import { onTestFinished } from 'vitest';
import { resolveChange } from '../../src/app/change.ts';
import { checkOut } from '../../src/app/checkout.ts';
import { deploy } from '../../src/app/deploy.ts';
import { openLoopback } from '../../src/host/ports.ts';
import { commitAll, git } from './git.js';
import { makeProject } from './project.js';

/** A repository on `main`, with these files in its first commit. */
export function makeRepository(files = {}, ...initOptions) {
  const folder = makeProject(files);
  git(folder, 'init', '--initial-branch=main', ...initOptions);
  commitAll(folder);
  return folder;
}

/** A server that answers with the value of a JavaScript expression. */
export const serverOf = (expression, listen = 'process.env.PORT') => `
  const fs = require('node:fs');
  require('node:http').createServer((request, response) => response.end(String(${expression}))).listen(${listen});`;

export const SERVE = { serve: { cmd: 'node server.js' } };

/** An address as a page of the app would write it, at the real port behind it. */
export async function realAddress(app, address) {
  const url = new URL(address, app.url);
  url.port = new Map(await app.servers.ports()).get(Number(url.port)) ?? url.port;
  if ((await openLoopback(Number(url.port))) === '::1') url.hostname = '[::1]';
  return url;
}

/** Checks the working tree out and deploys it. `stop` ends both, at the latest with the test. */
export async function startHead(context, runbook, options = {}) {
  const change = await resolveChange(context, {});
  const checkout = await checkOut(context, change, change.head);
  const deployment = await deploy(context, checkout, runbook, { label: 'head', ...options });
  const stop = async () => {
    await deployment.app?.[Symbol.asyncDispose]();
    await checkout[Symbol.asyncDispose]();
  };
  onTestFinished(stop);
  const real = async (address) => {
    if (deployment.failure) throw new Error(`${deployment.buildLog}\n${deployment.failure.lines.join('\n')}`);
    return realAddress(deployment.app, address);
  };
  const get = async (route = '/', init) => (await fetch(await real(route), init)).text();
  return { ...deployment, checkout, stop, get, real };
}

/** A program that writes its ids to `$PIDS`. It ignores SIGTERM, and leaves an orphan outside its process group. */
export const STUBBORN = `process.on('SIGTERM', () => {});
  const script = "const child = child_process.spawn('sleep', ['600'], {detached: true, stdio: 'ignore'}); child.unref(); child.pid";
  const orphan = Number(require('node:child_process').execFileSync(process.execPath, ['-p', script]));
  require('node:fs').writeFileSync(process.env.PIDS, JSON.stringify([process.pid, orphan]));
  setInterval(() => {}, 1000);`;
