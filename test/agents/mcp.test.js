import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { describe, expect, onTestFinished, test } from 'vitest';
import { verdictOfCell } from '../../src/core/run.ts';
import { bounded } from '../../src/mcp/bounded.ts';
import { sameness } from '../../src/mcp/sameness.ts';
import { partsOf } from '../../src/operations/artifact.ts';
import { importPeer } from '../support/peers.js';
import { BIN, looksee } from '../support/project.js';
import { shopRepository } from '../support/shop.js';

const first = {
  ...(await importPeer('@modelcontextprotocol/sdk/client/index.js')),
  ...(await importPeer('@modelcontextprotocol/sdk/client/stdio.js')),
};
const CLIENTS = {
  1: {
    ...first,
    args: ['verify', 'mcp'],
    call: (client, params, options) => client.callTool(params, undefined, options),
  },
  2: {
    Client,
    StdioClientTransport,
    args: ['mcp'],
    call: (client, params, options) => client.callTool(params, options),
  },
};

async function connect(version, { cwd, env }) {
  const sdk = CLIENTS[version];
  const client = new sdk.Client({ name: 'test', version: '1' });
  const faults = [];
  client.onerror = (error) => faults.push(error);
  await client.connect(new sdk.StdioClientTransport({ command: process.execPath, args: [BIN, ...sdk.args], cwd, env }));
  onTestFinished(() => client.close());
  const call = async (name, input = {}, options = {}) => {
    const { content, isError } = await sdk.call(client, { name, arguments: input }, options);
    expect(Buffer.byteLength(content[0].text)).toBeLessThan(8000);
    return { ...JSON.parse(content[0].text), isError, image: content[1] };
  };
  const verdictOf = async (run_id, options) => {
    const answer = await call('verify_wait', { run_id }, options);
    return answer.status === 'running' ? verdictOf(run_id, options) : answer;
  };
  return { client, call, verdictOf, faults };
}

describe.each([1, 2])('the official client, version %d', (version) => {
  test('goes from a red verdict through the diff, an image and a universe to green', { timeout: 240_000 }, async () => {
    const shop = shopRepository();
    shop.edit('public/app.js', 'item.price', 'item.plant.price');
    const starter = await connect(version, shop);
    const { run_id } = await starter.call('verify_start', { flow: 'basket' });
    expect(await starter.call('verify_wait', { run_id, seconds: 0 })).toMatchObject({
      status: 'running',
      next: expect.stringContaining('call again'),
    });
    await starter.client.close();

    const { call, verdictOf, faults } = await connect(version, shop);
    const stages = [];
    const red = await verdictOf(run_id, { onprogress: ({ message }) => stages.push(message) });
    expect([red.verdict, red.findings[0].summary]).toEqual(['failed', expect.stringContaining('app.js:10')]);
    expect(stages).not.toEqual([]);
    expect((await call('verify_findings', { run_id })).findings).toEqual(red.findings);
    expect((await call('verify_cell', { run_id })).console[0]).toContain('TypeError');

    const [changed] = (await call('verify_diff', { run_id })).steps;
    const { image } = await call('verify_artifact', { run_id, path: changed.screens.head });
    expect([changed.identical, image.mimeType, image.data.slice(0, 5)]).toEqual([false, 'image/png', 'iVBOR']);
    for (const path of ['../../../server.js', `${shop.cwd}/server.js`]) {
      expect(await call('verify_artifact', { run_id, path })).toMatchObject({
        isError: true,
        error: 'artifact_not_found',
      });
    }

    const { url } = await call('verify_universe', { run_id, flow: 'basket' });
    expect(await call('verify_status', { run_id })).toMatchObject({
      counts: { failed: 1 },
      universes: [{ side: 'head' }],
    });
    expect(await call('look', { url, image: true })).toMatchObject({ title: 'Plant shop', image: { type: 'image' } });
    expect((await call('run_flows', { url, flow: 'basket' })).failures[0].type).toBe('text_mismatch');

    shop.edit('public/app.js', 'item.plant.price', 'Number(item.price)');
    expect((await verdictOf((await call('verify_start', { flow: 'basket' })).run_id)).verdict).toBe('passed');
    expect((await call('verify_list')).runs.map(({ verdict }) => verdict)).toEqual(['passed', 'failed']);
    expect((await looksee(shop.cwd, ['status', run_id, '--json'], shop.env)).json.verdict).toBe('failed');
    expect(faults).toEqual([]);
  });

  test('gets a short tool list, and a tool error that says what to send for every bad input', async () => {
    const { client, call } = await connect(version, shopRepository());
    const { tools } = await client.listTools();
    expect([tools.length, JSON.stringify(tools).length < 8000]).toEqual([11, true]);
    expect(client.getInstructions()).toContain('never poll');
    for (const { name, inputSchema } of tools) {
      expect(await call(name, { accept: true }), name).toMatchObject({
        isError: true,
        hint: expect.stringMatching(/^Send /),
      });
      if (!inputSchema.required) continue;
      expect((await call(name)).hint).toContain('"run_id"');
      expect(await call(name, { run_id: '../exec_1_a' })).toMatchObject({
        isError: true,
        hint: expect.stringContaining('verify_list'),
      });
    }
    for (const input of [{ visual: 'off' }, { config: 'other.json' }]) {
      expect(await call('verify_start', input)).toMatchObject({ isError: true, hint: expect.stringMatching(/^Send /) });
    }
    expect((await call('verify_start', { base_url: 'http://127.0.0.1:1' })).message).toContain('"head_url"');
    expect(await call('verify_start', { base: 'no-such-branch' })).toMatchObject({
      isError: true,
      message: expect.stringContaining('no-such-branch'),
    });
  });
});

test('a cancelled wait leaves the run going', async () => {
  const { call, verdictOf } = await connect(2, shopRepository());
  const { run_id } = await call('verify_start', { flow: 'basket' });
  const canceller = new AbortController();
  await expect(
    call('verify_wait', { run_id }, { signal: canceller.signal, onprogress: () => canceller.abort() }),
  ).rejects.toThrow();
  expect((await verdictOf(run_id)).verdict).toBe('passed');
});

test('a long result is cut, and says what was left out', () => {
  const result = bounded({ verdict: 'failed', findings: Array(900).fill({ summary: 'é'.repeat(40) }) }, 'Ask again.');
  expect(Buffer.byteLength(JSON.stringify(result))).toBeLessThan(8000);
  expect([result.verdict, result.findings.length + result.left_out.findings, result.left_out.how]).toEqual([
    'failed',
    900,
    'Ask again.',
  ]);
});

test('a cut result names the next offset only for the list that it counts in, and keeps its verdict', () => {
  const [many, page] = [Array(900).fill('x'.repeat(40)), { list: 'findings', offset: 10 }];
  const paged = bounded({ findings: many }, 'Read the record.', page);
  expect(paged.left_out.how).toBe(`Call again with "offset": ${10 + paged.findings.length} for more findings.`);
  expect(bounded({ findings: ['one'], criteria: many }, 'Read the record.', page).left_out.how).toBe(
    'Read the record.',
  );
  expect(bounded({ verdict: 'failed', intent: { many } }, 'Read the record.')).toEqual({
    verdict: 'failed',
    left_out: { intent: 1, how: 'Read the record.' },
  });
});

test('the parts of a text fit a result and lose nothing', () => {
  const text = `${'\u001b"'.repeat(4000)}a${'🌵'.repeat(9000)}`;
  const parts = partsOf(text);
  expect(parts.map((part) => Buffer.from(part).toString()).join('')).toBe(text);
  expect(Math.max(...parts.map((part) => Buffer.byteLength(JSON.stringify(part))))).toBeLessThanOrEqual(6000);
});

test('screens that were not compared are not called identical', () => {
  const [same, changed] = [true, false].map((identical) => ({ comparison: { screens: [{ identical }] } }));
  const runs = [[same], [same, changed], [same, {}], [changed, {}], []];
  expect(runs.map((cells) => sameness({ cells }).identical)).toEqual([true, false, null, false, null]);
});

test('a flow is not called passed beside a blocking finding, an unchecked base or an interruption', () => {
  const head = { side: 'head', round: 1, outcome: 'passed' };
  const verdictWith = (run, ...more) =>
    verdictOfCell(
      { status: 'done', rounds: 1, findings: [], ...run },
      { flow: 'a', viewport: 'wide', captures: [head, ...more] },
    );
  expect([
    verdictWith({ findings: [{ blocking: true, flow: 'a', viewport: 'narrow' }] }),
    verdictWith({ findings: [{ blocking: true, flow: 'a', viewport: 'wide' }] }),
    verdictWith({}, { ...head, side: 'base', outcome: 'unverified' }),
    verdictWith({ status: 'interrupted' }),
  ]).toEqual(['passed', 'failed', 'unverified', 'unverified']);
});
