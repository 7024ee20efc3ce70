import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { zipSync } from 'fflate';
import { describe, expect, onTestFinished, test } from 'vitest';
import { packagePath } from '../../src/host/installation.ts';
import { fakePrograms, read } from '../support/files.js';
import { looksee, makeProject } from '../support/project.js';

const SUDO = '[ "$1" = -n ] && shift && exec "$@"';
const RECORD = 'echo "${0##*/} $*" >> calls; echo noise';
const providing = (name) => `case "$*" in *" ${name}") /bin/cp "$PATH/browser" "$PATH/${name}";; *) exit 1;; esac`;

/** A machine with only these programs, whose Playwright downloads from a server that has `archive` or nothing. */
async function machine(programs, archive) {
  const server = http.createServer((_, response) => response.writeHead(archive ? 200 : 404).end(archive));
  onTestFinished(() => server.close());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const root = makeProject({ calls: '' });
  const env = {
    PATH: fakePrograms({ browser: 'echo Chromium', sudo: SUDO, ...programs }),
    LOOKSEE_BROWSER: '',
    no_proxy: '127.0.0.1',
    NO_PROXY: '127.0.0.1',
    PLAYWRIGHT_BROWSERS_PATH: path.join(root, 'browsers'),
    PLAYWRIGHT_DOWNLOAD_HOST: `http://127.0.0.1:${server.address().port}`,
    PLAYWRIGHT_CHROMIUM_DOWNLOAD_HOST: undefined,
  };
  return {
    call: (...args) => looksee(root, [...args, '--json'], env),
    calls: () => read(root, 'calls').split('\n').filter(Boolean),
  };
}

// Elsewhere, a browser is found outside PATH.
describe.runIf(process.platform === 'linux')('install', () => {
  test('uses an installed browser and changes nothing', async () => {
    const { call, calls } = await machine({ chromium: 'echo Chromium', 'apt-get': RECORD });
    const { json, stderr } = await call('install');
    expect([json, stderr, calls()]).toEqual([
      expect.objectContaining({ installed: true, browser: 'chromium' }),
      '',
      [],
    ]);
  });

  test('goes on from a browser that does not start to the next', async () => {
    const { call } = await machine({
      'chromium-browser': 'echo needs the snap; exit 1',
      'google-chrome': 'echo Chrome',
    });
    expect(path.basename((await call('install')).json.executable)).toBe('google-chrome');
  });

  test("takes Playwright's download before the system's package", async () => {
    const names = ['chrome-linux64/chrome', 'chrome-linux/chrome', 'chrome-linux-arm64/chrome', 'ffmpeg-linux'];
    const archive = zipSync(Object.fromEntries(names.map((name) => [name, Buffer.from('#!/bin/sh\n')])));
    const { call, calls } = await machine({ 'apt-get': RECORD }, archive);
    expect((await call('install')).json.executable).toMatch(/browsers\/chromium-\d+\//);
    expect(calls()).toEqual([]);
  });

  test('falls back from the headless package to the full one, with progress on stderr', async () => {
    const { call, calls } = await machine({ 'apt-get': `${RECORD}; ${providing('chromium')}` });
    const { json, stderr } = await call('install');
    expect(path.basename(json.executable)).toBe('chromium');
    expect(calls().map((line) => line.split(' ').at(-1))).toEqual(['update', 'chromium-headless-shell', 'chromium']);
    expect(stderr).toMatch(/Playwright's download[\s\S]*apt-get/);
  });

  test('uses whichever package manager there is', async () => {
    const { call, calls } = await machine({ apk: `${RECORD}; ${providing('chromium')}` });
    expect([(await call('install')).exit, calls()]).toEqual([0, ['apk add --no-cache chromium']]);
  });

  test('says what failed and what to run', async () => {
    const { call } = await machine({ chromium: 'echo no libnss3 >&2; exit 1', dnf: 'echo "Error: no match"; exit 1' });
    const { exit, json } = await call('install');
    expect([exit, json.error]).toEqual([2, 'install_failed']);
    expect(json.message).toMatch(
      /does not start: no libnss3; Playwright's download failed.*dnf failed: Error: no match/,
    );
    expect(json.hint).toContain('dnf install --assumeyes chromium');
  });

  test("no other command uses the system's package manager", async () => {
    const { call, calls } = await machine({ 'apt-get': RECORD });
    expect((await call('init')).json.warnings[0]).toContain('Run `looksee install`');
    expect(calls()).toEqual([]);
  });
});

describe('scripts/setup.js', () => {
  const recording = (name) => `require('node:fs').appendFileSync('calls', '${name}\\n');`;
  const installed = (version) => ({
    'node_modules/.package-lock.json': {},
    'node_modules/a/package.json': { version },
  });

  function setUp(files, npm = 'echo "npm $1" >> calls') {
    const root = makeProject({
      'package-lock.json': {
        packages: { '': {}, 'node_modules/a': { version: '2' }, 'node_modules/b': { optional: true } },
      },
      'scripts/setup.mjs': fs.readFileSync(packagePath('scripts/setup.js')),
      'scripts/build.js': recording('build'),
      'bin/looksee.js': recording('install'),
      calls: '',
      ...files,
    });
    const env = { PATH: fakePrograms({ npm }) };
    const { status } = spawnSync(process.execPath, [path.join(root, 'scripts/setup.mjs')], { env });
    return [status, read(root, 'calls')];
  }

  test('installs dependencies only when they are missing or stale', () => {
    expect(setUp({})).toEqual([0, 'npm ci\nbuild\ninstall\n']);
    expect(setUp(installed('1'))).toEqual([0, 'npm ci\nbuild\ninstall\n']);
    expect(setUp(installed('2'))).toEqual([0, 'build\ninstall\n']);
  });

  test('stops at a step that fails', () => {
    expect(setUp({}, 'exit 7')).toEqual([7, '']);
  });
});
