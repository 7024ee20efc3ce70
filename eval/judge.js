// Scores the configured model on labelled screen pairs: `npm run eval:judge [-- HOW_MANY]`.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { verify } from 'looksee';
import { PAIRS } from './pairs.js';

const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'looksee-eval-'));
const servers = [];

async function serveShop(side) {
  const cwd = path.join(folder, side);
  fs.cpSync(new URL('../example', import.meta.url), cwd, { recursive: true });
  servers.push(spawn(process.execPath, ['server.js'], { cwd, env: { ...process.env, PORT: '0' } }));
  return String(await once(servers.at(-1).stdout, 'data')).trim();
}

function gradeOf(label, { verdict }) {
  if (verdict === 'unverified') return 'left to a person';
  if ((verdict === 'passed') === (label === 'pass')) return 'right';
  return verdict === 'passed' ? 'false passes' : 'false alarms';
}

try {
  const [baseUrl, headUrl] = [await serveShop('base'), await serveShop('head')];
  const styleFile = path.join(folder, 'head/public/style.css');
  const style = fs.readFileSync(styleFile, 'utf8');
  const pairs = PAIRS.slice(0, Number(process.argv[2]) || undefined);
  const grades = { right: 0, 'false passes': 0, 'false alarms': 0, 'left to a person': 0 };
  let tokens = 0;
  for (const { name, criterion, label, css } of pairs) {
    fs.writeFileSync(styleFile, style + css);
    const result = await verify({ cwd: folder, baseUrl, headUrl, criteria: [criterion] });
    const defect = result.defects.find(({ code }) => code !== 'needs_human_review');
    if (defect) throw new Error(`${defect.message} ${defect.hint}`);
    if (!result.findings.some(({ code }) => code === 'changed')) throw new Error(`The pair "${name}" shows no change.`);
    grades[gradeOf(label, result)]++;
    tokens += result.ai_usage.input_tokens + result.ai_usage.output_tokens;
    console.log(`${name}: labelled ${label}, judged ${result.criteria[0].verdict} at ${result.criteria[0].confidence}`);
  }
  const tally = Object.entries(grades).map(([grade, count]) => `${count} ${grade}`);
  console.log(`\n${pairs.length} pairs: ${tally.join(', ')}; ${tokens} tokens`);
} catch (error) {
  console.error(error.message);
  process.exitCode = 2;
} finally {
  for (const server of servers) server.kill();
  fs.rmSync(folder, { recursive: true, force: true });
}
