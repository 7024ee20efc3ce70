// The bytes that an agent sends and reads in one red-to-green loop on the example shop's basket.
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { ROOT } from './workspace.js';

async function measure(name, server, check, setBroken) {
  const client = new Client({ name: 'bench', version: '1' });
  await client.connect(new StdioClientTransport({ command: process.execPath, ...server }));
  const bytesOf = (value) => Buffer.byteLength(typeof value === 'string' ? value : JSON.stringify(value));
  const tools = bytesOf((await client.listTools()).tools) + bytesOf(client.getInstructions() ?? '');
  let [calls, loop] = [0, 0];
  const call = async (tool, input = {}) => {
    const { content, isError } = await client.callTool({ name: tool, arguments: input });
    const text = content.map((block) => block.text ?? '').join('');
    if (isError) throw new Error(`${tool}: ${text}`);
    calls++;
    loop += bytesOf(tool) + bytesOf(input) + bytesOf(text);
    return text;
  };
  try {
    for (const broken of [true, false]) {
      setBroken(broken);
      const seen = await check(call);
      if (seen.includes('Cannot read properties') !== broken) throw new Error(`${name} saw the wrong thing: ${seen}`);
    }
  } finally {
    await client.close();
  }
  console.log(`${name.padEnd(28)} tool list ${tools} B; loop ${loop} B in ${calls} calls`);
}

export async function agentCost(workspace) {
  const cwd = workspace.project('agent-cost', { '.gitignore': '' });
  fs.cpSync(path.join(ROOT, 'example'), cwd, { recursive: true });
  workspace.commit(cwd);
  const script = path.join(cwd, 'public/app.js');
  const original = fs.readFileSync(script, 'utf8');
  const setBroken = (broken) =>
    fs.writeFileSync(script, original.replace('item.price', broken ? 'item.plant.price' : 'Number(item.price)'));
  const shop = workspace.start(['server.js'], { cwd, env: { PORT: '0' } });
  const url = String(await once(shop.stdout, 'data')).trim();

  const { args, env } = workspace.looksee('mcp', cwd, { args: ['mcp'] });
  const ours = { args, cwd, env: { ...process.env, ...env } };
  const verifying = async (call) =>
    call('verify_wait', { run_id: JSON.parse(await call('verify_start', { flow: 'basket' })).run_id });
  await measure('Looksee, verify', ours, verifying, setBroken);
  await measure('Looksee, run_flows', ours, (call) => call('run_flows', { url, flow: 'basket' }), setBroken);

  const flags = ['--headless', '--isolated', '--no-sandbox', '--executable-path', workspace.browser];
  const theirs = {
    args: [path.join(ROOT, 'test/peers/node_modules/@playwright/mcp/cli.js'), ...flags],
    cwd: workspace.folder,
  };
  const browsing = async (call) => {
    await call('browser_navigate', { url });
    const [, ref] = /Add Moon cactus" \[ref=(\w+)/.exec(await call('browser_snapshot'));
    await call('browser_click', { element: 'Add Moon cactus', target: ref });
    return (await call('browser_snapshot')) + (await call('browser_console_messages', { level: 'error' }));
  };
  await measure('@playwright/mcp', theirs, browsing, setBroken);
}
