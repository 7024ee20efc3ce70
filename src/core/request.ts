import { z } from 'zod';
import { criterion, modeSchema, sourcePolicySchema } from './config.ts';
import { givenPathSchema, stepsOption } from './given-steps.ts';
import { LIMITS } from './limits.ts';
import { configOption, option, switchOption } from './options.ts';
import { milliseconds } from './steps.ts';
import { nonEmpty } from './target.ts';

const AGENTS = { agents: true };
const count = (most: number) => z.number().int().min(1).max(most);

/** What to check and with which options. It is plain data, so that it can be sent or queued. */
export const runRequestSchema = z.strictObject({
  config: configOption,
  flow: option(z.union([nonEmpty, z.array(nonEmpty).min(1)]), 'Ids or names of flows to run, in order.', {
    short: 'f',
    value: '<id,id>',
    ...AGENTS,
  }),
  url: option(nonEmpty, "The app's address, in place of `baseUrl`.", { short: 'u', value: '<url>', ...AGENTS }),
  baseUrl: option(nonEmpty, 'Another name for `url`.', { value: '<url>' }),
  task: option(z.string(), 'A label for the run; in exploratory mode, the goal.', { short: 't', ...AGENTS }),
  mode: option(modeSchema, "The mode, in place of the configuration's.", { short: 'm', ...AGENTS }),
  timeout: option(milliseconds, 'The limit for each step, in ms.', AGENTS),
  retries: option(z.number().int().min(0).max(10), 'Attempts to launch the browser.'),
  repeat: option(count(LIMITS.repeat.value), 'Run everything this many times, to find flaky flows.', AGENTS),
  workers: option(count(LIMITS.workers.value), 'How many parallel flows run at once.', AGENTS),
  showBrowser: switchOption('Show the browser window.'),
  sourcePolicy: option(sourcePolicySchema, 'What a source edit between runs does.'),
  resetBaseline: switchOption("Retake the source-edit guard's baseline."),
  freshState: switchOption('Delete the saved logins that the selected flows use.'),
  criteria: option(
    z.array(criterion).max(LIMITS.criteria.value),
    'Acceptance statements for a model to judge the screens by.',
    AGENTS,
  ),
  visual: option(z.enum(['on', 'off']), 'Whether a model judges criteria, in place of `visualVerification`.'),
  write: switchOption('In assisted mode: write healed selectors into the configuration.'),
  saveFlow: option(nonEmpty, 'In exploratory mode: store the path as a strict flow.', { value: '<id>' }),
  junit: option(nonEmpty, 'Write a JUnit XML report.', { value: '<file>' }),
  skipDownload: switchOption('Never download a browser.'),
});

export type RunRequest = z.infer<typeof runRequestSchema>;

const { config, flow, timeout, workers, showBrowser, skipDownload, junit, criteria, visual } = runRequestSchema.shape;
const [REF, ADDRESS] = ['<ref>', '<url>'].map((value) => ({ value, ...AGENTS }));

export const verifyRequestSchema = z.strictObject({
  base: option(nonEmpty, 'The commit to compare with; the merge-base with the default branch by default.', REF),
  commit: option(nonEmpty, 'The commit to check; the working tree by default.', REF),
  baseUrl: option(nonEmpty, "A running app to compare with; give the head's address too.", ADDRESS),
  headUrl: option(nonEmpty, "A running app to check; give the base's address too.", ADDRESS),
  failOnChange: switchOption('Fail when text or pixels moved.', AGENTS),
  intentTranscript: option(nonEmpty, "A coding agent's transcript, or plain text, with what the user asked for.", {
    value: '<file>',
  }),
  video: switchOption('Record each flow as WebM; it needs ffmpeg.', AGENTS),
  requireCoverage: switchOption('Leave the run unverified if any changed line never ran.', AGENTS),
  reach: switchOption('Try controls that lead to changed code, on given addresses too.', {
    negated: 'Try no control that no flow asks for.',
    ...AGENTS,
  }),
  playAll: switchOption('Play every flow on the head, even those that the change cannot affect.'),
  steps: stepsOption('Steps that lead to the change, from the start page and signed out. They add to the checks.'),
  visit: option(z.array(givenPathSchema).max(LIMITS.crawledRoutes.value), 'A page to check too, such as /orders.', {
    value: '<path>',
    ...AGENTS,
  }),
  saveFlow: option(z.union([nonEmpty, z.boolean()]), 'Store the given steps, or a path that was found, as a flow.', {
    value: '[id]',
    ...AGENTS,
  }),
  ...{ config, flow, criteria, visual, timeout, workers, junit, showBrowser, skipDownload },
});

export type VerifyRequest = z.infer<typeof verifyRequestSchema>;
