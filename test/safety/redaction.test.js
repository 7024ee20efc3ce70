import fs from 'node:fs';
import path from 'node:path';
import { unzipSync } from 'fflate';
import { describe, expect, test } from 'vitest';
import { html } from '../support/app.js';
import { click, noErrors, open, reads, setUp, type } from '../support/check.js';
import { base64Of, ENCODINGS } from './encodings.js';

/** Every file under a folder, and every entry of the archives among them. */
function contentsOf(folder) {
  const files = fs.readdirSync(folder, { recursive: true }).map((name) => path.join(folder, name));
  return files
    .filter((file) => fs.statSync(file).isFile())
    .flatMap((file) => {
      const bytes = fs.readFileSync(file);
      return file.endsWith('.zip') ? Object.entries(unzipSync(bytes)) : [[file, bytes]];
    })
    .map(([name, bytes]) => ({ name, text: Buffer.from(bytes).toString() }));
}

const leakyApp = {
  '/': html(
    '<form method="post" action="/echo"><input name="p" type="password"><button>Send</button></form>',
    `$('form').onsubmit = async (event) => {
       event.preventDefault();
       const { value } = $('input');
       const bodies = [JSON.stringify({ value }), new FormData($('form')), new URLSearchParams({ value })];
       const authorization = 'Basic ' + btoa(unescape(encodeURIComponent('ada:' + value)));
       document.cookie = 'p=' + encodeURIComponent(value);
       for (const body of bodies) await (await fetch('/echo?p=' + encodeURIComponent(value), { method: 'POST', body, headers: { authorization } })).text();
       console.error('Refused ' + value, { value });
       document.body.append((document.title = value));
     }`,
  ),
  '/echo': (request, response) => request.pipe(response.writeHead(403)),
};
const signsIn = { app: leakyApp, assertions: [reads('Welcome'), noErrors] };
const steps = [type('input', '$' + '{PHRASE}'), click('button')];

describe.concurrent('a variable that is typed into a password field', () => {
  test('appears nowhere, even where an earlier step used it', async (context) => {
    const secret = 'Zoë & "東京" <9+1>/x';
    const given = { ...signsIn, steps: [open('/?hint=$' + '{PHRASE}'), ...steps], env: { PHRASE: secret } };
    const { run, cwd, events } = await setUp(context, given);
    const result = await run();
    expect(result.verdict).toBe('failed');
    const outlets = [{ name: 'output', text: JSON.stringify([result, events]) }, ...contentsOf(cwd)];
    const spellings = [
      ...Object.values(ENCODINGS).map((encode) => encode(secret)),
      ...[0, 1, 2].map((offset) => base64Of(secret, offset)),
      'Zo%C3%AB',
      'Zoë',
    ];
    expect(outlets.map(({ name }) => name)).toContain('trace.network');
    expect(outlets.filter(({ text }) => spellings.some((one) => text.includes(one))).map(({ name }) => name)).toEqual(
      [],
    );
  });

  for (const secret of ['12', 'type']) {
    test(`leaves the trace whole when it is "${secret}"`, async (context) => {
      const { run, cwd } = await setUp(context, { ...signsIn, steps, env: { PHRASE: secret } });
      await run();
      const contents = contentsOf(cwd);
      const logs = contents.filter(({ name }) => /^trace\.(?:trace|network)$/.test(name));
      const events = logs.flatMap(({ text }) => text.trim().split('\n')).map((line) => JSON.parse(line));
      expect(events.every(({ type }) => /^[a-z-]+$/.test(type))).toBe(true);
      const bodies = events.flatMap(
        ({ snapshot }) => snapshot?.response?.content._file ?? snapshot?.response?.content._sha1 ?? [],
      );
      expect(bodies.length).toBeGreaterThan(0);
      expect(bodies.filter((body) => !contents.some(({ name }) => name.endsWith(body)))).toEqual([]);
      expect(logs.map(({ text }) => text).join()).not.toContain(`Refused ${secret}`);
    });
  }
});

test('a login that the app issues is in no trace', async (context) => {
  const app = {
    '/': (_, response) => {
      response.writeHead(200, { 'content-type': 'text/html', 'set-cookie': 'sid=issued-session; HttpOnly' });
      response.end(`<script>fetch('/me', { headers: { authorization: 'Bearer issued-' + 'bearer' } })</script>Welcome`);
    },
    '/me': (_, response) => response.end(),
  };
  const { run, cwd } = await setUp(context, { app, steps: [open('/')], assertions: [reads('Welcome')] });
  expect((await run()).verdict).toBe('passed');
  const files = contentsOf(cwd);
  expect(files.find(({ name }) => name === 'trace.network').text).toMatch(/"name":"cookie","value":"\[redacted]"/i);
  expect(files.filter(({ text }) => /issued-(?:session|bearer)/.test(text)).map(({ name }) => name)).toEqual([]);
});
