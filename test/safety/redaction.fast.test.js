import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { REDACTED, Redactor } from '../../src/host/redactor.ts';
import { base64Of, ENCODINGS } from './encodings.js';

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
