// Takes the bodies of requests, answers and downloads apart into values that can be compared one by one.
import { withoutRandomIds } from '../../core/random-ids.ts';
import { isSecretName, secretsAmong } from '../../core/secrets.ts';

export type PlacedValue = [path: string, value: unknown];

const MOST_DEPTH = 12;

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
  return /^\s*[[{]/.test(body) ? [...jsonValues(body)] : [];
}

/** A GraphQL request's name, or else the first field that it asks for. */
export function operationOf(body: string): string | undefined {
  const { operationName, query } = Object([parsed(body)].flat()[0]);
  const [, name, field] = /^\s*(?:(?:query|mutation)\b\s*(\w+)?[^{]*)?\{\s*(\w+)/.exec(query) ?? [];
  return (typeof operationName === 'string' && operationName) || name || field;
}

/** Under `session` or `auth`, a plain word such as a role is none. */
export function isSecretValue([path, value]: PlacedValue): boolean {
  if (typeof value !== 'string' || value === '') return false;
  const [own = '', outer = ''] = path
    .replace(/\[\d+\]/g, '')
    .split('.')
    .reverse();
  return (
    isSecretName(own) || (isSecretName(outer) && (/[^a-z]/i.test(value) || secretsAmong([[outer, value]]).length > 0))
  );
}
