import type { z } from 'zod';
import { DefectError } from '../core/defect.ts';
import { explainIssue, placeName } from './problems.ts';

/** The input as its schema reads it, or a defect that names each field at fault. */
export function parseInput<Schema extends z.ZodType>(schema: Schema, input: unknown, hint: string): z.output<Schema> {
  const parsed = schema.safeParse(input, { reportInput: true });
  if (parsed.success) return parsed.data;
  const problems = parsed.error.issues
    .map(explainIssue)
    .map(({ path, message }) => `${path.length ? placeName(path) : 'The input'} ${message}`);
  throw new DefectError('invalid_arguments', problems.join('; '), hint);
}

/** The same for the options of a command. */
export function checkInput<Schema extends z.ZodType>(
  command: string,
  schema: Schema,
  input: unknown,
): z.output<Schema> {
  return parseInput(schema, input, `\`looksee ${command} --help\` lists the options.`);
}
