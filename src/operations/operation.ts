import type { z } from 'zod';
import { checkInput } from '../config/check-input.ts';
import type { Services } from '../pipeline/services.ts';

/** One thing that a user can ask for. Every entrance parses its arguments, calls one of these and presents. */
export interface Operation<Input extends z.ZodType, Output> {
  name: string;
  description: string;
  input: Input;
  /** Checks the input against its schema, then does the work. It throws a `DefectError` for what it cannot do. */
  call(input: z.input<Input>, services: Services): Promise<Output>;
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
