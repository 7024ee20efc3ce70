import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { unzipSync } from 'fflate';
import { describe, expect, test } from 'vitest';
import { REDACTED, Redactor } from '../src/store/redactor.ts';
import { html } from './support/app.js';
import { click, noErrors, open, reads, setUp, type } from './support/check.js';

const inJson = (text) => JSON.stringify(text).slice(1, -1);
const ENCODINGS = {
  plain: (text) => text,
  url: encodeURIComponent,
  urlTwice: (text) => encodeURIComponent(encodeURIComponent(text)),
  form: (text) => new URLSearchParams({ v: text }).toString().slice(2),
  json: inJson,
  jsonTwice: (text) => inJson(inJson(text)),
  jsonInUrl: (text) => encodeURIComponent(inJson(text)),
  html: (text) => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('"', '&quot;'),
  escaped: globalThis.escape,
  hex: (text) => Buffer.from(text).toString('hex'),
};
/** The part of a base64 text that the secret alone decides, after `offset` other bytes. */
const base64Of = (text, offset) =>
  Buffer.from('?'.repeat(offset) + text)
    .toString('base64')
    .slice(4, -4);

describe('the redactor', () => {
  const unit = fc.constantFrom(...'abXY09 &<"\'\\/%+=#$.*([ä€東🎉');
  const secrets = fc.string({ unit, minLength: 8, maxLength: 20 }).map((text) => `q${text}z`);
  const quick = { seed: 1, numRuns: 100 };

  test('takes a secret out in every encoding, and leaves the rest', () => {
    const property = fc.property(secrets, (secret) => {
      const redactor = new Redactor([secret]);
      for (const encode of Object.values(ENCODINGS)) {
        const text = `~${encode(secret)}~`;
        expect(redactor.redact(text)).toBe(`~${REDACTED}~`);
        expect(redactor.redactBytes(Buffer.from(text)).toString()).toBe(`~${REDACTED}~`);
      }
      for (const offset of [0, 1, 2]) {
        const encoded = Buffer.from('?'.repeat(offset) + secret).toString('base64');
        expect(redactor.redact(encoded)).not.toContain(base64Of(secret, offset));
      }
    });
    fc.assert(property, quick);
  });

  test('knows how a page in Windows-1252 sends a form', () => {
    expect(new Redactor(['ä€東-pass']).redact('p=%E4%80%26%2326481%3B-pass')).toBe(`p=${REDACTED}`);
  });

  test('leaves no part of two secrets that overlap', () => {
    expect(new Redactor(['long-secret', 'long-secret-two']).redact('long-secret-two')).toBe(REDACTED);
    expect(new Redactor(['abcdefgh', 'efghijkl']).redact('<abcdefghijkl>')).toBe(`<${REDACTED}>`);
  });
});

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
