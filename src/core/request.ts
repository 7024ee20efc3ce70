import { z } from 'zod';
import { criterion, modeSchema, sourcePolicySchema } from './config.ts';
import { LIMITS } from './limits.ts';
import { milliseconds } from './steps.ts';
import { nonEmpty } from './target.ts';

/** What to check and with which options. It is plain data, so that it can be sent or queued. */
export const runRequestSchema = z.strictObject({
  config: nonEmpty.optional().describe('The configuration file.'),
  flow: z
    .union([nonEmpty, z.array(nonEmpty).min(1)])
    .optional()
    .describe('Ids or names of flows to run, in order.'),
  url: nonEmpty.optional().describe("The app's address, in place of `baseUrl`."),
  baseUrl: nonEmpty.optional().describe('Another name for `url`.'),
  task: z.string().optional().describe('A label for the run.'),
  mode: modeSchema.optional().describe("The mode, in place of the configuration's."),
  timeout: milliseconds.optional().describe('The limit for each step, in ms.'),
  retries: z.number().int().min(0).max(10).optional().describe('Attempts to launch the browser.'),
  repeat: z.number().int().min(1).max(LIMITS.repeat.value).optional().describe('Run everything this many times.'),
  workers: z
    .number()
    .int()
    .min(1)
    .max(LIMITS.workers.value)
    .optional()
    .describe('How many parallel flows run at once.'),
  showBrowser: z.boolean().optional().describe('Show the browser window.'),
  sourcePolicy: sourcePolicySchema.optional().describe('What a source edit between runs does.'),
  resetBaseline: z.boolean().optional().describe("Retake the source-edit guard's baseline."),
  freshState: z.boolean().optional().describe('Delete the saved logins that the selected flows use.'),
  criteria: z
    .array(criterion)
    .max(LIMITS.criteria.value)
    .optional()
    .describe('Acceptance statements for a model to judge the screens by.'),
  visual: z
    .enum(['on', 'off'])
    .optional()
    .describe('Whether a model judges criteria, in place of `visualVerification`.'),
  write: z.boolean().optional().describe('Write healed selectors into the configuration.'),
  saveFlow: nonEmpty.optional().describe('In exploratory mode: store the path as a strict flow with this id.'),
  junit: nonEmpty.optional().describe('Write a JUnit XML report to this file.'),
  skipDownload: z.boolean().optional().describe('Never download a browser.'),
});

export type RunRequest = z.infer<typeof runRequestSchema>;

export const verifyRequestSchema = runRequestSchema
  .pick({
    config: true,
    flow: true,
    timeout: true,
    workers: true,
    showBrowser: true,
    skipDownload: true,
    junit: true,
    criteria: true,
    visual: true,
  })
  .extend({
    base: nonEmpty
      .optional()
      .describe('The commit to compare with; the merge-base with the default branch by default.'),
    commit: nonEmpty.optional().describe('The commit to check; the working tree by default.'),
    baseUrl: nonEmpty.optional().describe('With `headUrl`: a running app to compare with.'),
    headUrl: nonEmpty.optional().describe('With `baseUrl`: a running app to check.'),
    intentTranscript: nonEmpty.optional().describe('A transcript, or plain text, that says what the user asked for.'),
    failOnChange: z.boolean().optional().describe('Fail when text or pixels moved.'),
    video: z.boolean().optional().describe('Record each flow as WebM; it needs ffmpeg.'),
    requireCoverage: z.boolean().optional().describe('Leave the run unverified if changed code never ran.'),
    reach: z
      .boolean()
      .optional()
      .describe('Whether to try controls that lead to changed code; on by default, and off for given addresses.'),
    saveFlow: z
      .union([nonEmpty, z.boolean()])
      .optional()
      .describe('Store a path that found something as a flow: its id, or true to have one made up.'),
  });

export type VerifyRequest = z.infer<typeof verifyRequestSchema>;
