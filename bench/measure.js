import { spawn } from 'node:child_process';
import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

/** The time that an agent would take to edit, in which the machine goes quiet and the daemon gets ready. */
const REST_MS = 700;
const SAMPLE_MS = 200;

const read = (file) => {
  try {
    return fs.readFileSync(file, 'utf8');
  } catch {
    // The process has ended, or this is not Linux.
    return '';
  }
};

function family(pid) {
  const tasks = fs.existsSync(`/proc/${pid}/task`) ? fs.readdirSync(`/proc/${pid}/task`) : [];
  const children = tasks.flatMap((task) => read(`/proc/${pid}/task/${task}/children`).split(' ').filter(Boolean));
  return [pid, ...children.flatMap(family)];
}

/** The proportional set size of processes and all their descendants, in MB: shared pages count once. */
export function memoryOf(...pids) {
  const sizes = pids
    .flatMap(family)
    .map((pid) => Number(/^Pss:\s+(\d+)/m.exec(read(`/proc/${pid}/smaps_rollup`))?.[1] ?? 0));
  return sizes.reduce((sum, size) => sum + size, 0) / 1024;
}

/** Runs a contender once, and throws unless it exits as it should. */
export function runOnce({ name, args, cwd, env, exit = 0 }, onStart = () => {}) {
  const startedAt = performance.now();
  const child = spawn(process.execPath, args, {
    cwd,
    env: { ...process.env, ...env },
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (output += chunk));
  onStart(child);
  return new Promise((resolve, reject) => {
    child.on('close', (code) => {
      if (code === exit) resolve({ ms: performance.now() - startedAt, output });
      else reject(new Error(`${name} exited with ${code}, not ${exit}:\n${output}`));
    });
  });
}

/** Sampling costs time, so memory gets a run of its own. */
async function peakMemory(contender) {
  const helpers = contender.daemonPid ? [await contender.daemonPid()] : [];
  let peak = 0;
  let timer;
  await runOnce(contender, ({ pid }) => {
    timer = setInterval(() => (peak = Math.max(peak, memoryOf(pid, ...helpers))), SAMPLE_MS);
  }).finally(() => clearInterval(timer));
  return peak;
}

export function median(values) {
  const sorted = values.toSorted((one, other) => one - other);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/** Runs the contenders in turn, `rounds` times, after a run each that warms up and measures memory. */
export async function compare(contenders, rounds) {
  const results = [];
  for (const contender of contenders)
    results.push({ name: contender.name, mb: await peakMemory(contender), times: [] });
  for (let round = 0; round < rounds; round++) {
    for (const [index, contender] of contenders.entries()) {
      await sleep(REST_MS);
      results[index].times.push((await runOnce(contender)).ms);
    }
  }
  return results.map(({ name, mb, times }) => {
    const sorted = times.toSorted((one, other) => one - other);
    const ms = median(times);
    const range = `${Math.round(sorted[0])}–${Math.round(sorted.at(-1))}`;
    console.log(
      `${name.padEnd(40)} ${String(Math.round(ms)).padStart(7)} ms  (${range}, n=${rounds})  ${Math.round(mb)} MB`,
    );
    return { ms, mb };
  });
}

export function report(label, value, target, unit = '×') {
  console.log(
    `→ ${label}: ${value.toFixed(2)} ${unit} (target ${target} ${unit}: ${value <= target ? 'met' : 'MISSED'})`,
  );
}
