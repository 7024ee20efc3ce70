import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { runProgram } from './programs.ts';

/** The variable that marks a family's members, so that one that leaves the group and its parent is still known. */
export const FAMILY_VARIABLE = 'LOOKSEE_FAMILY';

/** A command that we started, and everything that it started in turn. */
export interface ProcessFamily {
  group: number;
  mark: string;
  /** When it began, in the system's ticks. Nothing older can belong to it. */
  since: number;
}

export interface FamilyProcess {
  pid: number;
  parent: number;
  group: number;
  started: number;
  cpuMs: number;
}

export const HAS_PROC = fs.existsSync('/proc/self/stat');
const GRACE_MS = 2000;
const POLL_MS = 10;

/** Empty for a process that has gone, or is not ours to read. */
export function readProc(file: string): string {
  try {
    return fs.readFileSync(`/proc/${file}`, 'latin1');
  } catch {
    return '';
  }
}

function statFields(pid: number | string): string[] {
  const stat = readProc(`${pid}/stat`);
  return stat.slice(stat.lastIndexOf(')') + 2).split(' ');
}

export const startTimeOf = (pid: number): number => Number(statFields(pid)[19] ?? 0);

function procTable(): FamilyProcess[] {
  return fs.readdirSync('/proc').flatMap((name) => {
    const fields = /^\d/.test(name) ? statFields(name) : [];
    if (fields.length < 20 || fields[0] === 'Z') return [];
    const at = (index: number) => Number(fields[index]);
    return [{ pid: Number(name), parent: at(1), group: at(2), started: at(19), cpuMs: (at(11) + at(12)) * 10 }];
  });
}

/** Each process with its command line, to which `ps` adds the environment. */
async function psTable(): Promise<(FamilyProcess & { environment: string })[]> {
  const withEnvironment = process.platform === 'darwin' ? '-E' : 'e';
  const columns = ['-o', 'pid=,ppid=,pgid=,stat=,time=,command='];
  const { stdout } = await runProgram('/bin/ps', [withEnvironment, '-Aww', ...columns]);
  return stdout.split('\n').flatMap((line) => {
    const [pid, parent, group, state, time] = line.trim().split(/\s+/);
    if (!time || state?.startsWith('Z')) return [];
    const cpuMs = time.split(':').reduce((sum, part) => sum * 60 + Number.parseFloat(part), 0) * 1000;
    return [{ pid: Number(pid), parent: Number(parent), group: Number(group), started: 0, cpuMs, environment: line }];
  });
}

/** The living members. `known` ones stay members after their parents have gone. */
export async function membersOf(
  { group, mark, since }: ProcessFamily,
  known: FamilyProcess[] = [],
): Promise<FamilyProcess[]> {
  const table = (HAS_PROC ? procTable() : await psTable()).filter(({ started }) => started >= since);
  const belongs = (row: FamilyProcess & { environment?: string }) =>
    row.group === group ||
    known.some(({ pid, started }) => pid === row.pid && started === row.started) ||
    (row.environment ?? readProc(`${row.pid}/environ`)).includes(`${FAMILY_VARIABLE}=${mark}`);
  const members = new Set(table.filter(belongs));
  for (const member of members) for (const row of table) if (row.parent === member.pid) members.add(row);
  return [...members];
}

function signal(members: FamilyProcess[], name: NodeJS.Signals): void {
  for (const { pid } of members) {
    try {
      process.kill(pid, name);
    } catch {
      // It has just ended by itself.
    }
  }
}

/** Asks every member but `spared` to end, and kills those that do not. */
export async function endFamily(family: ProcessFamily, spared: number | undefined): Promise<void> {
  const living = async (known: FamilyProcess[]) => (await membersOf(family, known)).filter(({ pid }) => pid !== spared);
  let members = await living([]);
  signal(members, 'SIGTERM');
  const start = Date.now();
  while (members.length > 0 && Date.now() - start < 2 * GRACE_MS) {
    if (Date.now() - start > GRACE_MS) signal(members, 'SIGKILL');
    await sleep(POLL_MS + (Date.now() - start) / 4);
    members = await living(members);
  }
}
