import { spawn } from 'node:child_process';
import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

/** The time that an agent would take to edit, in which the machine goes quiet and the daemon gets ready. */
const REST_MS = 700;
const SAMPLE_MS = 200;
const TICKS_PER_SECOND = 100;

const read = (file) => {
  try {
    return fs.readFileSync(file, 'utf8');
  } catch {
    // The process has ended, or this is not Linux.
    return '';
  }
};

function family(pid) {
  let tasks = [];
  try {
    tasks = fs.readdirSync(`/proc/${pid}/task`);
  } catch {
    // It has just ended.
  }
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

/** The processor time, in seconds, of processes and their descendants, those that have ended included. */
export function cpuOf(...pids) {
  const ticks = pids.flatMap(family).flatMap((pid) => {
    const stat = read(`/proc/${pid}/stat`);
    return stat
      .slice(stat.lastIndexOf(')') + 2)
      .split(' ')
      .slice(11, 15);
  });
  return ticks.reduce((sum, count) => sum + Number(count), 0) / TICKS_PER_SECOND;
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
      if ([exit].flat().includes(code)) resolve({ ms: performance.now() - startedAt, output });
      else reject(new Error(`${name} exited with ${code}, not ${exit}:\n${output}`));
    });
  });
}

async function runWatched(contender, everyMs) {
  const helpers = contender.daemonPid ? [await contender.daemonPid()] : [];
  let mb = 0;
  let timer;
  const { ms } = await runOnce(contender, ({ pid }) => {
    timer = setInterval(() => (mb = Math.max(mb, memoryOf(pid, ...helpers))), everyMs);
  }).finally(() => clearInterval(timer));
  return { ms, mb };
}

export function median(values) {
  const sorted = values.toSorted((one, other) => one - other);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/**
 * Runs the contenders in turn, `rounds` times. Short ones first get a run that warms up and measures memory, because
 * sampling would show in their time. Long ones are sampled once a second as they are timed.
 */
export async function compare(contenders, rounds, { long = false } = {}) {
  const results = [];
  for (const one of contenders)
    results.push({ name: one.name, mb: long ? 0 : (await runWatched(one, SAMPLE_MS)).mb, times: [] });
  for (let round = 0; round < rounds; round++) {
    for (const [index, contender] of contenders.entries()) {
      await contender.prepare?.();
      await sleep(REST_MS);
      const { ms, mb = 0 } = await (long ? runWatched(contender, 1000) : runOnce(contender));
      results[index].times.push(ms);
      results[index].mb = Math.max(results[index].mb, mb);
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
