import { z } from 'zod';
import { serveTrace } from '../browser/capture/trace-viewer.ts';
import { nonEmpty } from '../core/target.ts';
import { defineOperation } from './operation.ts';

export const viewTrace = defineOperation({
  name: 'show',
  description: "Opens a trace in Playwright's viewer, and serves it until it is interrupted.",
  input: z.strictObject({ trace: nonEmpty.describe('The trace file.') }),
  handler: ({ trace }, services) => serveTrace(services, trace),
});
