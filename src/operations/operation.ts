import type { z } from 'zod';
import { explainIssue, placeName } from '../config/problems.ts';
import { DefectError } from '../core/defect.ts';
import type { Services } from '../pipeline/services.ts';

/** One thing that a user can ask for. Every entrance parses its arguments, calls one of these and presents. */
export interface Operation<Input extends z.ZodType, Output> {
  name: string;
  description: string;
  input: Input;
  /** Checks the input against its schema, then does the work. It throws a `DefectError` for what it cannot do. */
  call(input: z.input<Input>, services: Services): Promise<Output>;
}

export function checkInput<Input extends z.ZodType>(name: string, schema: Input, input: unknown): z.output<Input> {
  const parsed = schema.safeParse(input, { reportInput: true });
  if (parsed.success) return parsed.data;
  const problems = parsed.error.issues.map(explainIssue);
  throw new DefectError(
    'invalid_arguments',
    problems.map(({ path, message }) => `${path.length ? placeName(path) : 'The input'} ${message}`).join('; '),
    `\`looksee ${name} --help\` lists the options.`,
  );
}

export function defineOperation<Input extends z.ZodType, Output>(definition: {
  name: string;
  description: string;
  input: Input;
  handler(input: z.output<Input>, services: Services): Promise<Output>;
}): Operation<Input, Output> {
  const { handler, ...about } = definition;
  return {
    ...about,
    async call(input, services) {
      return handler(checkInput(about.name, about.input, input), services);
    },
  };
}
