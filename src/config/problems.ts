import { z } from 'zod';
import { clip, nearest } from '../core/text.ts';

export type JsonPath = (string | number)[];

export interface ConfigProblem {
  path: JsonPath;
  message: string;
}

export function placeName(path: JsonPath): string {
  const name = path.map((part) => (typeof part === 'number' ? `[${part}]` : `.${clip(part, 60)}`)).join('');
  return name.replace(/^\./, '') || 'the configuration';
}

const shown = (value: unknown): string => clip(JSON.stringify(value) ?? 'nothing', 60);

function notOneOf(value: unknown, known: string[]): string {
  if (value === undefined) return `is missing: use one of ${known.join(', ')}`;
  const rest = known.length <= 6 ? ` (known: ${known.join(', ')})` : '';
  return `is ${shown(value)}, which is unknown: did you mean "${nearest(String(value), known)}"?${rest}`;
}

/** A schema's complaint, in words that say what to write instead. It needs `reportInput`. */
export function explainIssue(issue: z.core.$ZodIssue): ConfigProblem {
  const path = issue.path as JsonPath;
  const say = (message: string): ConfigProblem => ({ path, message });
  switch (issue.code) {
    case 'invalid_union': {
      if (issue.discriminator && 'options' in issue) {
        const given = (issue.input as Record<string, unknown>)[issue.discriminator];
        return say(notOneOf(given, (issue.options ?? []).map(String)));
      }
      // The branch that got past the type check is the one that the author meant.
      const meant = issue.errors.flat().find((inner) => inner.code !== 'invalid_type' || inner.path.length > 0);
      if (meant) return explainIssue({ ...meant, path: [...path, ...meant.path] });
      return say(issue.input === undefined ? 'is missing' : `cannot be ${shown(issue.input)}`);
    }
    case 'invalid_value':
      return say(notOneOf(issue.input, issue.values.map(String)));
    case 'invalid_type': {
      const expected = { record: 'object', int: 'whole number' }[issue.expected as string] ?? issue.expected;
      const article = /^[aeiou]/.test(expected) ? 'an' : 'a';
      return say(
        issue.input === undefined ? 'is missing' : `must be ${article} ${expected}, not ${shown(issue.input)}`,
      );
    }
    case 'too_big':
      return say(`is over the limit of ${issue.maximum}`);
    case 'too_small':
      if (issue.origin !== 'number') return say('must not be empty');
      return say(`must be ${issue.inclusive ? 'at least' : 'more than'} ${issue.minimum}`);
    case 'unrecognized_keys':
      return say(`has unknown keys: ${issue.keys.join(', ')}`);
    default:
      return say(issue.message);
  }
}

/** Keys that the schema does not know, each with the nearest one that it does. */
export function unknownKeys(schema: z.core.$ZodType, value: unknown, path: JsonPath = []): ConfigProblem[] {
  if (typeof value !== 'object' || value === null) return [];
  if (schema instanceof z.ZodOptional) return unknownKeys(schema.unwrap(), value, path);
  if (schema instanceof z.ZodArray) {
    const items = Array.isArray(value) ? value : [];
    return items.flatMap((item, index) => unknownKeys(schema.element, item, [...path, index]));
  }
  const fields = value as Record<string, unknown>;
  if (schema instanceof z.ZodUnion) {
    const tag = schema instanceof z.ZodDiscriminatedUnion ? schema.def.discriminator : undefined;
    const branch = schema.options.find(
      (option) => option instanceof z.ZodObject && (!tag || option.shape[tag].value === fields[tag]),
    );
    return branch ? unknownKeys(branch, value, path) : [];
  }
  if (!(schema instanceof z.ZodObject) || Array.isArray(value)) return [];
  return Object.entries(fields).flatMap(([key, field]) => {
    if (Object.hasOwn(schema.shape, key)) return unknownKeys(schema.shape[key], field, [...path, key]);
    const message = `is unknown and was ignored: did you mean "${nearest(key, Object.keys(schema.shape))}"?`;
    return [{ path: [...path, key], message }];
  });
}
