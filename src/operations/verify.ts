import { verifyRequestSchema } from '../core/request.ts';
import { runOrder } from '../pipeline/jobs/requests.ts';
import { defineOperation } from './operation.ts';

/** It takes no `accept`, so that an entrance for agents cannot pass one on: only a person accepts a change. */
export const verifyOperation = defineOperation({
  name: 'verify',
  description: 'Start the app, compare the change with its base, and say what broke and what moved.',
  input: verifyRequestSchema,
  handler: (request, services) => runOrder({ kind: 'verify', request }, services),
});
