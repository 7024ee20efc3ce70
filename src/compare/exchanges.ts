import type { ChangedValue, Exchanges } from '../core/comparison.ts';
import { withoutRandomIds } from '../core/random-ids.ts';
import { isNoise, isSpelledOut } from './noise.ts';
import type { ScreenshotPair } from './screens.ts';

const MOST_OF_AN_ANSWER = 10;
/** The base's captures are reused for an hour. */
const CAPTURES_APART_MS = 65 * 60_000;
const MINUTE_MS = 60_000;
const YEAR_MS = 365 * 24 * 60 * MINUTE_MS;
const INSTANT = /^"(?:\d{4}-\d\d-\d\d[T ]\d\d:\d\d[^"]*|\w{3}, \d\d \w{3} \d{4} [\d:]+ GMT)"$/;
const TOKEN = /^"(?=.*\d)(?=.*[a-z])[\w$./+=-]{16,}"$/i;
const OF_THE_PROCESS =
  /(?:^|\.)(?:took|elapsed\w*|uptime\w*|latency\w*|(?:response|processing|execution)_?time\w*|pid)$/i;

function instantOf(value: string): number {
  if (INSTANT.test(value)) return Date.parse(value.slice(1, -1));
  const near = [Number(value), Number(value) * 1000].find((ms) => Math.abs(ms - Date.now()) < YEAR_MS);
  return near ?? Number.NaN;
}

/** Two random tokens have little in common, where an order's number or an account's has much. */
function areTokens(one: string, other: string): boolean {
  const alike = [...one].filter((sign, at) => sign === other[at]).length;
  return one.length === other.length && TOKEN.test(one) && TOKEN.test(other) && alike < one.length / 2;
}

/** Whether two values differ as those of any two starts of one app do. */
function differByChance(before = '', after = ''): boolean {
  const apart = Math.abs(instantOf(before) - instantOf(after));
  if (Number.isNaN(apart)) return areTokens(before, after) || withoutRandomIds(before) === withoutRandomIds(after);
  const isRecent = Math.abs(instantOf(before) - Date.now()) < CAPTURES_APART_MS;
  return apart > 0 && apart < CAPTURES_APART_MS && (isRecent || apart % MINUTE_MS !== 0);
}

type Values = Record<string, string>;

function movedValues(kind: 'answer' | 'write', request: string, old: Values, now: Values): ChangedValue[] {
  return Object.keys({ ...old, ...now }).flatMap((path) => {
    const [before, after] = [old[path], now[path]];
    if (before === after || differByChance(before, after) || OF_THE_PROCESS.test(path)) return [];
    return [{ kind, where: `${request} at ${path}`, before, after }];
  });
}

function movedAnswers(base: Exchanges, head: Exchanges): ChangedValue[] {
  return Object.entries(base.answers).flatMap(([request, old]) => {
    const now = head.answers[request];
    return now ? movedValues('answer', request, old, now) : [];
  });
}

function movedWrites(base: Exchanges, head: Exchanges): ChangedValue[] {
  const times = (count = 0) => ['not sent', 'sent once'][count] ?? `sent ${count} times`;
  return Object.keys({ ...base.writes, ...head.writes }).flatMap((where): ChangedValue[] => {
    const [old, now] = [base.writes[where], head.writes[where]];
    if (!old || old.count !== now?.count)
      return [{ kind: 'write', where, before: times(old?.count), after: times(now?.count) }];
    const only = (one: string[], other: string[]) => one.filter((field) => !other.includes(field));
    const fields = [
      ...only(old.fields, now.fields).map((field) => ({ where: `${where} field ${field}`, before: 'sent' })),
      ...only(now.fields, old.fields).map((field) => ({ where: `${where} field ${field}`, after: 'sent' })),
    ].map((change): ChangedValue => ({ kind: 'write', ...change }));
    const values = movedValues('write', where, old.values ?? {}, now.values ?? {});
    return [...fields, ...values.filter(({ before, after }) => before !== undefined && after !== undefined)];
  });
}

function differences(one?: Exchanges, other?: Exchanges): ChangedValue[] {
  return one && other ? [...movedWrites(one, other), ...movedAnswers(one, other)] : [];
}

/** What the pages sent and got on one side only, less what also differs between two captures of a side. */
export function compareExchanges({ base, head, repeats, explanations }: ScreenshotPair, step: number): ChangedValue[] {
  const placeOf = ({ where = '' }: ChangedValue) => where.replace(/\[\d+\]/g, '[]');
  const noise = repeats.flatMap(([first, second]) => differences(first.survey.exchanges, second.survey.exchanges));
  const places = new Set(noise.map(placeOf));
  const varies = (one: ChangedValue) => {
    // A sentence may hold a real change beside its time or id. In a shuffled list, only its place says anything.
    const isSentence = /^".* .*"$/.test(one.before ?? '') && !one.where?.includes('[');
    const own = noise.filter(({ where }) => where === one.where);
    return (
      isNoise(one, own, explanations) || (!isSentence && places.has(placeOf(one)) && !isSpelledOut(one, explanations))
    );
  };
  const counts = new Map<string, number>();
  const hasRoom = ({ where = '' }: ChangedValue) => {
    const [request = ''] = where.split(' at ');
    return (counts.set(request, (counts.get(request) ?? 0) + 1).get(request) as number) <= MOST_OF_AN_ANSWER;
  };
  return differences(base.survey.exchanges, head.survey.exchanges)
    .filter((one) => !varies(one) && hasRoom(one))
    .map((one) => ({ ...one, step }));
}
