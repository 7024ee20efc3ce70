import type { WorkReport } from '../protocol.ts';
import { now, table } from './natives.ts';

export const moments = {
  pulse: 0,
  lastInputAt: -1,
  lastExpiryAt: -1,
  expiryDoneAt: -1,
  lastMessageAt: -1,
  rejectedWith: '',
  hotReload: false,
  countsRounds: false,
};

const open = table<WorkReport & { until: number }>();
let nextId = 0;

/** Notes work in progress and returns the function that ends it. With `lastsMs`, it also ends by itself. */
export function begin(label: string, kind: WorkReport['kind'] = 'task', lastsMs = Infinity): () => void {
  const id = nextId++;
  const startedAt = now();
  moments.pulse++;
  open[id] = { label, kind, startedAt, until: startedAt + lastsMs };
  return () => {
    moments.pulse++;
    delete open[id];
  };
}

export function openWork(): WorkReport[] {
  const list: WorkReport[] = [];
  for (const id in open) {
    const work = open[id];
    if (work && work.until > now()) list[list.length] = work;
    else {
      // What it stood for may end a moment later, so the stillness is timed from here.
      moments.pulse++;
      delete open[id];
    }
  }
  return list;
}
