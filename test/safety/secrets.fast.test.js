import fs from 'node:fs';
import path from 'node:path';
import zlib from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { secretsAmong } from '../../src/core/secrets.ts';
import { clip } from '../../src/core/text.ts';
import { environmentRedactor, Redactor } from '../../src/host/redactor.ts';
import { copyRedacted } from '../../src/store/artifacts.ts';
import { makeProject } from '../support/project.js';

describe('the policy', () => {
  test('keeps what gives nothing away', () => {
    const env = {
      USE_AUTH: 'true',
      TOKEN_TTL: '86400000',
      AUTH_PROVIDER: 'github',
      DB_PASSWORD: 'postgres',
      DATABASE_URL: 'postgres://app@127.0.0.1:3000/app',
      CACHE_URL: 'redis://app:app@localhost/0',
      SSH_AUTH_SOCK: '/tmp/agent.1',
      PWD: '/home/ada',
      SESSION_SECRET: 'development-secret-key',
    };
    const { SESSION_SECRET: _, ...harmless } = env;
    const report = `${Object.values(harmless).join(' ')} The app is in development. <i class="sk-fading-circle">`;
    expect(environmentRedactor(env).redact(report)).toBe(report);
  });

  test.each([
    ['MYSQL_PWD', 'tr0ub4dor', 'tr0ub4dor'],
    ['DATABASE_URL', 'postgres://app:p%40ss-w0rd@db/shop', 'p@ss-w0rd'],
    ['CONNECTION', 'Server=db;User=sa;Password=tr0ub4dor;', 'tr0ub4dor'],
    ['FEED_URL', 'https://feed.example/all?api_key=tr0ub4dor&page=1', 'tr0ub4dor'],
  ])('finds the secret in %s', (name, value, secret) => {
    expect(secretsAmong([[name, value]])).toContain(secret);
  });

  test('leaves nothing of a secret that a message has cut short, in any form', () => {
    const secret = Array.from({ length: 150 }, (_, index) => `k${index}Z`).join('');
    const redactor = new Redactor([secret]);
    for (const form of ['utf8', 'hex', 'base64'].map((kind) => Buffer.from(secret).toString(kind))) {
      for (const length of [40, 500]) expect(redactor.redact(clip(form, length))).toMatch(/^(?:\[redacted\].{0,4})+…$/);
    }
  });

  test('searches within packed files, and keeps them usable', async () => {
    const [from, to] = [makeProject({ 'a.gz': zlib.gzipSync('is tr0ub4dor') }), makeProject()];
    await copyRedacted(['a.gz'], from, to, new Redactor(['tr0ub4dor']));
    expect(zlib.gunzipSync(fs.readFileSync(path.join(to, 'a.gz'))).toString()).toBe('is [redacted]');
  });
});
