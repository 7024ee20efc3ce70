import { runRequestSchema } from '../core/request.ts';
import { runOrder } from '../pipeline/jobs/requests.ts';
import { defineOperation } from './operation.ts';

export const runOperation = defineOperation({
  name: 'run',
  description: 'Run the flows against the running app, and give the verdict with its cause.',
  input: runRequestSchema,
  handler: (request, services) => runOrder({ kind: 'run', request }, services),
});
