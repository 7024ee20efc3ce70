// Takes the bodies of requests, answers and downloads apart into values that can be compared one by one.

import { nameWords } from '../../core/names.ts';
import { withoutRandomIds } from '../../core/random-ids.ts';
import { isSecretName, secretsAmong, settingsIn } from '../../core/secrets.ts';

export type PlacedValue = [path: string, value: unknown];

const MOST_DEPTH = 12;
const OPERATION = /^\s*(?:(?:query|mutation)\b\s*(\w+\b)?[^{]{0,1000})?\{\s*(\w+)/;
/** Under `key` or `tokens`, a number is an id or a count. */
const SECRET_NUMBER = /\b(?:pin|cv[cv]|t?otp|ssn|passcode)$/;
const SPARE_CODES = /(?:recovery|backup)_codes/;

function* valuesIn(value: unknown, path = '', depth = 0): Generator<PlacedValue> {
  if (typeof value !== 'object' || value === null) return yield [path || 'the top', value];
  if (depth === MOST_DEPTH) return;
  const dotted = (key: string) => (path ? `${path}.${key}` : key);
  if (Array.isArray(value)) yield [dotted('length'), value.length];
  for (const [key, inner] of Object.entries(value))
    yield* valuesIn(inner, Array.isArray(value) ? `${path}[${key}]` : dotted(withoutRandomIds(key)), depth + 1);
}

function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** The values in JSON, each with its path. A list has its length too. */
export function jsonValues(text: string): Iterable<PlacedValue> {
  const json = parsed(text);
  return json === undefined ? [] : valuesIn(json);
}

/** The values of a multipart form are not read. */
export function sentValues(body: string, type: string): PlacedValue[] {
  if (type.includes('multipart'))
    return [...body.matchAll(/form-data; name="([^"]*)"/g)].map(([, name = '']) => [name, undefined]);
  if (type.includes('urlencoded')) return [...new URLSearchParams(body)];
  const values = /^\s*[[{]/.test(body) ? [...jsonValues(body)] : [];
  // A GraphQL request's text is code.
  return operationOf(body) ? values.map(([path, value]) => [path, /\bquery$/.test(path) ? undefined : value]) : values;
}

/** A GraphQL request's name, or else the first field that it asks for. */
export function operationOf(body: string): string | undefined {
  const { operationName, query } = Object([parsed(body)].flat()[0]);
  const [, name, field] = OPERATION.exec(String(query).slice(0, 2000)) ?? [];
  return (typeof operationName === 'string' && operationName) || name || field;
}

/** A file of keys is not read, nor is a line that sets one. */
export function lineValues(name: string, text: string, most: number): PlacedValue[] {
  const lines = text.split(/\r?\n/, most);
  const titles = [name, ...(lines[0] ?? '').split(/[,;\t]/, most)].map((title) => nameWords(title).join('_'));
  if (titles.some((title) => isSecretName(title) || SPARE_CODES.test(title))) return [];
  return lines.flatMap((line, at) => (secretsAmong(settingsIn(line)).length > 0 ? [] : [[`line ${at + 1}`, line]]));
}

/** Under `session` or `auth`, a plain word such as a role is none. */
export function isSecretValue([path, value]: PlacedValue): boolean {
  const [own = '', outer = ''] = path
    .split(/[.[\]]/)
    .filter((part) => /\D/.test(part))
    .reverse();
  if (typeof value === 'number') return SECRET_NUMBER.test(nameWords(own).join(' '));
  if (typeof value !== 'string' || value === '') return false;
  const isMoreThanAWord = () => /[^a-z]/i.test(value) || secretsAmong([[outer, value]]).length > 0;
  return isSecretName(own) || (isSecretName(outer) && isMoreThanAWord());
}
