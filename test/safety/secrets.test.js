import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { unzipSync } from 'fflate';
import { describe, expect, test } from 'vitest';
import { withSecrets } from '../../src/pipeline/runbook/stored-runbook.ts';
import { markdownReport } from '../../src/report/markdown.ts';
import { html } from '../support/app.js';
import { CONFIG } from '../support/project.js';
import { expectResult, repository, twoApps } from '../verify/support.js';

test('a screenshot shows neither the value of a setting nor a key', async () => {
  const showing = (setting, key) =>
    html(`<p>${setting}</p><p>ghp_${key.repeat(30)}</p><iframe sandbox srcdoc="Ad"></iframe>`);
  const env = { ONE_TOKEN: 'tr0ub4dor', OTHER_TOKEN: 'c0rr3ct-h0rse' };
  const { verify, cwd } = await twoApps(showing(env.ONE_TOKEN, 'a'), showing(env.OTHER_TOKEN, 'b'), undefined, env);
  const { run } = await verify();
  const captures = run.cells[0].captures.filter(({ recheck }) => !recheck);
  const [head, base] = captures.map(({ screens }) => path.join(cwd, '.looksee/runs', run.id, screens.at(-1).file));
  expect([captures.length, fs.readFileSync(head).equals(fs.readFileSync(base))]).toEqual([2, true]);
});

/** The name and text of every file under a folder, and of every entry of the archives among them. */
function textsIn(folder) {
  const files = fs.readdirSync(folder, { recursive: true }).filter((name) => fs.statSync(`${folder}/${name}`).isFile());
  return files.flatMap((name) => {
    const bytes = fs.readFileSync(path.join(folder, name));
    const parts = name.endsWith('.zip') ? Object.values(unzipSync(bytes)) : [bytes];
    return parts.map((part) => [name, `${name} ${Buffer.from(part)}`]);
  });
}

const LETTERS = [...'abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789'];
const word = (length) => fc.string({ unit: fc.constantFrom(...LETTERS), minLength: length, maxLength: length });
const odd = fc.string({ unit: fc.constantFrom(...' &<"\\/%+=ä東'), minLength: 1, maxLength: 3 });
/** Each has a `core` of letters and digits, which stays the same in most encodings. */
const shaped = (shape) =>
  fc.tuple(word(12), word(24), odd).map((parts) => ({ core: parts[0], value: shape(...parts) }));
const anyShape = fc.oneof(
  shaped((core) => core),
  shaped((core, more) => `${more}-${core}`),
  shaped((core, more, signs) => `${more.slice(0, 3)}${signs}${core}`),
  shaped((core, more) => `${(core + more).repeat(14)}==`),
);
const planted = fc.record({
  shell: anyShape,
  copied: anyShape,
  json: shaped((core, more) => `${more}/${core}`),
  runbook: anyShape,
  command: shaped((core) => core),
  address: anyShape,
  unnamed: shaped((core, more) => `${core}7${more}`),
  issued: fc.constantFrom('sk_live_', 'ghp_', 'sk-').chain((prefix) => shaped((core, more) => prefix + core + more)),
});

/** What the app knows, and the ways in which it gives that away. */
const KNOWS = (issued) => `
  const fs = require('node:fs');
  const { env } = process;
  const inFile = [...fs.readFileSync('.env', 'utf8').matchAll(/'(.*)'/g)].map((match) => match[1]);
  const password = decodeURIComponent(new URL(env.DATABASE_URL).password);
  const known = [env.API_TOKEN, env.CMS_KEY, env.MAIL_PASS, password, require('./keys.json').apiKey, ...inFile].filter(Boolean);
  const packed = known.flatMap((text) => ['base64', 'hex'].map((kind) => Buffer.from(text).toString(kind)));
  module.exports = [...known, ${JSON.stringify([...issued])}.join(''), ...known.map(encodeURIComponent), ...packed];`;
const LEAKS = {
  'index.cjs': `const known = require('./knows.js');
    const text = (one) => one.replaceAll('&', '&amp;').replaceAll('<', '&lt;');
    module.exports = (_, response) => response.end('<h1>Shop</h1><a href="/bill?token=' + encodeURIComponent(known[0]) + '">Bill</a>'
      + known.map((one) => '<p>' + text(one)).join('')
      + '<script>for (const one of ' + JSON.stringify(known).replaceAll('<', '\\\\u003c') + ') { console.error(one); fetch("/api?k=" + encodeURIComponent(one)) }</script>');`,
  'bill.cjs': `module.exports = () => { throw new Error('no payment ' + require('./knows.js').join(' ')); };`,
};

describe.each(fc.sample(planted, { seed: 14, numRuns: 2, unbiased: true }))('planted secrets (%#)', (secrets) => {
  const { shell, copied, json, runbook, command, address, unnamed, issued } = secrets;
  const spellings = Object.values(secrets).flatMap(({ core, value }) => [
    core,
    core.toLowerCase(),
    Buffer.from(core).toString('hex'),
    Buffer.from(value).toString('base64').slice(0, 14),
  ]);
  function project() {
    const files = {
      '.gitignore': '.env\nkeys.json',
      '.worktreeinclude': '.env\nkeys.json',
      '.env': `STRIPE_SECRET='${copied.value}'\nMAILER='${unnamed.value}'\n`,
      'keys.json': { apiKey: json.value },
      'knows.js': KNOWS(issued.value),
      'build.js': '',
      'index.page': '<h1>Shop</h1>',
    };
    const DATABASE_URL = `https://app:${encodeURIComponent(address.value)}@db.example/shop`;
    const given = {
      build: 'node build.js',
      serve: { cmd: `MAIL_PASS=${command.value} node server.js` },
      env: { CMS_KEY: runbook.value, DATABASE_URL, API_TOKEN: '${API_TOKEN}' },
    };
    const app = repository(files, { runbook: given }, { API_TOKEN: shell.value });
    const events = [];
    app.services.emit = (event) => events.push(event);
    const leaks = async (result) => {
      const answers = [result, events, markdownReport(result), await app.diff(result.run_id).catch(String)];
      const outlets = [
        ['answers', JSON.stringify(answers)],
        ['JUnit', fs.readFileSync(path.join(app.cwd, 'report.xml'), 'utf8')],
        ...textsIn(path.join(app.cwd, '.looksee')),
      ];
      return outlets.flatMap(([name, text]) =>
        spellings
          .filter((one) => text.includes(one))
          .map((one) => [name, text.slice(Math.max(0, text.indexOf(one) - 30)).slice(0, 120)]),
      );
    };
    return { ...app, given, leaks };
  }

  test('are in nothing that a run leaves, whether the page, the server or the build gives them away', async () => {
    const { verify, write, leaks, services, cwd, given } = project();
    write(LEAKS);
    const served = await verify({ junit: 'report.xml', reach: false });
    expect([served.verdict, JSON.stringify(served.findings)]).toEqual([
      'failed',
      expect.stringContaining('no payment [redacted]'),
    ]);
    expect(await leaks(served)).toEqual([]);

    const place = { root: cwd, configFile: path.join(cwd, CONFIG), workDir: path.join(cwd, '.looksee') };
    const [{ runbook: stored }] = served.run.targets;
    expect(await withSecrets(services, place, served.run, 'head', stored)).toEqual(given);

    write({ 'build.js': `throw new Error('no CMS ' + require('./knows.js').join('\\n'))` });
    const built = await verify({ junit: 'report.xml' });
    expectResult(built, 'failed', ['build_failed', /no CMS \[redacted\]/]);
    expect(await leaks(built)).toEqual([]);
  });
});
