import { z } from 'zod';
import { assertionSchema } from './assertions.ts';
import { fixSettingsSchema } from './fix-options.ts';
import { LIMITS } from './limits.ts';
import { runbookSchema } from './runbook.ts';
import { dialogAnswer, fileSafeName, milliseconds, stepSchema } from './steps.ts';
import { nonEmpty } from './target.ts';

export const modeSchema = z.enum(['strict', 'smoke', 'assisted', 'exploratory']);
export const sourcePolicySchema = z.enum(['warn', 'block', 'off']);

const assertionList = z.array(assertionSchema).max(LIMITS.stepsPerFlow.value);
export const criterion = z.string().regex(/\S/, 'must not be empty').max(2000);
const pixels = z.number().int().min(1).max(8192);

export const viewportSchema = z.object({
  name: fileSafeName.optional().describe('The name in results; `WIDTHxHEIGHT` by default.'),
  width: pixels.describe('The width, in CSS pixels.'),
  height: pixels.describe('The height, in CSS pixels.'),
  mobile: z.boolean().optional().describe('Behave as a phone: touch, and the viewport meta tag.'),
});

export const mockSchema = z.object({
  url: nonEmpty.describe("A substring of the request's address, in which `*` stands for any text."),
  method: nonEmpty.optional().describe('Only requests with this method.'),
  status: z.number().int().min(200).max(599).optional().describe('The status to answer with; 200 by default.'),
  json: z.unknown().optional().describe('A JSON value to answer with.'),
  body: z.string().optional().describe('Text to answer with.'),
  headers: z.record(z.string(), z.string()).optional().describe('Headers to answer with.'),
  delayMs: z.number().min(0).max(600_000).optional().describe('How long to hold the answer back.'),
  abort: z.boolean().optional().describe('Drop the request instead of answering it.'),
});

export const flowSchema = z.object({
  id: nonEmpty.optional().describe('What `--flow` selects the flow by.'),
  name: nonEmpty.optional().describe('What results call the flow; else `id`, else `flow_N`.'),
  description: z.string().optional().describe('A note for readers.'),
  mode: modeSchema.optional().describe("Overrides the run's mode; anything but `exploratory`."),
  steps: z.array(stepSchema).max(LIMITS.stepsPerFlow.value).optional().describe('What to do, in order.'),
  assertions: assertionList.optional().describe('What must hold once the page has come to rest.'),
  criteria: z
    .array(criterion)
    .max(LIMITS.criteria.value)
    .optional()
    .describe('Acceptance statements for a model to judge the screens by.'),
  skip: z.boolean().optional().describe('Run the flow only when `--flow` names it.'),
  skipReason: z.string().optional().describe('Why the flow is skipped.'),
  clearState: z.boolean().optional().describe('Start with no cookies and no storage, on a fresh page.'),
  useState: fileSafeName.optional().describe('Start from this saved login, if it exists.'),
  saveState: fileSafeName.optional().describe('Save the login under this name if the flow passes.'),
  refreshState: z.boolean().optional().describe('`false` keeps a passing flow from rewriting the login it restored.'),
  requires: z
    .union([nonEmpty, z.array(nonEmpty)])
    .optional()
    .describe('Ids or names of flows to run first, also under `--flow`.'),
  timeout: milliseconds.optional().describe('The limit for each step of this flow, in ms.'),
  retries: z.number().int().min(0).max(10).optional().describe('Extra attempts if it fails; a late pass is reported.'),
  dialog: dialogAnswer.optional().describe('How to answer alerts, confirms and prompts; `dismiss` by default.'),
  mocks: z.array(mockSchema).optional().describe("Mocked routes, which outrank the project's."),
  mask: z.array(nonEmpty).optional().describe("More selectors for `verify` to leave out, beside the project's."),
  viewports: z.array(viewportSchema).min(1).max(20).optional().describe("Replaces the project's `viewports`."),
});

const browserSchema = z.object({
  channel: nonEmpty.optional().describe('A Playwright channel, such as `chrome` or `msedge`.'),
  headless: z.boolean().optional().describe('`false` shows the browser. Outranks `--show-browser`.'),
});

const accountSchema = z.object({
  user: nonEmpty.describe('The user name or e-mail address.'),
  password: nonEmpty.describe('The password; best a variable, such as `${TEST_PASSWORD}`.'),
});

export const configSchema = z.object({
  $schema: z.string().optional().describe('The JSON Schema, for editors.'),
  baseUrl: nonEmpty.optional().describe('Where the app is served. `--url` overrides it.'),
  url: nonEmpty.optional().describe('Another name for `baseUrl`.'),
  mode: modeSchema.optional().describe('`strict` by default.'),
  task: z.string().optional().describe('A label for the run; in exploratory mode, the goal.'),
  timeout: milliseconds.optional().describe('The limit for each step, in ms; 15000 by default.'),
  settleTimeout: milliseconds
    .optional()
    .describe('How long a busy page gets to come to rest before assertions that hold pass, in ms; 5000 by default.'),
  parallel: z.boolean().optional().describe('Give each flow its own session, and run flows side by side.'),
  earlyFailure: z.boolean().optional().describe('`false` waits out every timeout, even on a page that can do no more.'),
  retries: z.number().int().min(0).max(10).optional().describe('Attempts to launch the browser; 2 by default.'),
  selectors: z.record(z.string(), nonEmpty).optional().describe('Aliases for selectors.'),
  flows: z.array(flowSchema).max(LIMITS.flows.value).optional().describe('The flows, in order.'),
  assertions: assertionList.optional().describe('Checked after all flows, over all their logs; not under `--flow`.'),
  sourceCodePolicy: sourcePolicySchema.optional().describe('What a source edit between runs does; `warn` by default.'),
  viewports: z.array(viewportSchema).min(1).max(20).optional().describe('Each flow runs at each; 1280×720 by default.'),
  mocks: z.array(mockSchema).optional().describe('Mocked routes for every flow. The first match answers.'),
  mask: z.array(nonEmpty).optional().describe('Selectors of elements whose pixels and text `verify` leaves out.'),
  outsideApp: z
    .array(nonEmpty)
    .optional()
    .describe(
      "Globs of paths that are no part of the running app, so `verify` need not see them run. The base's list counts.",
    ),
  locale: nonEmpty.optional().describe("The browser's locale; `en-US` by default."),
  timezone: nonEmpty.optional().describe("An IANA time zone, such as `Europe/Berlin`; the machine's by default."),
  colorScheme: z.enum(['light', 'dark']).optional().describe('The preferred colour scheme; `light` by default.'),
  headers: z.record(z.string(), z.string()).optional().describe("Extra headers for requests to the app's origin."),
  basicAuth: z
    .object({ username: z.string().describe('The user name.'), password: z.string().describe('The password.') })
    .optional()
    .describe("HTTP basic authentication for the app's origin."),
  signIn: z
    .union([accountSchema, z.array(accountSchema).max(10)])
    .optional()
    .describe('The account with which `verify` signs in, or a list with one for each role.'),
  ignoreHTTPSErrors: z.boolean().optional().describe('Accept self-signed certificates.'),
  browser: browserSchema.optional().describe('Which browser to use, and how.'),
  visualVerification: z.boolean().optional().describe('Have a model judge `criteria`; off by default.'),
  runbook: runbookSchema.optional().describe('How to install, build and serve the project.'),
  runbookBootstrap: z
    .boolean()
    .optional()
    .describe('Let `verify` prove or derive a run-book by itself; on by default.'),
  ai: z
    .object({
      provider: z.string().optional().describe('The provider.'),
      model: z.string().optional().describe('The model.'),
    })
    .optional()
    .describe('The model to use where `AI_PROVIDER` and `AI_MODEL` do not say.'),
  fix: fixSettingsSchema.optional().describe('Settings of `looksee fix`.'),
  metadata: z.record(z.string(), z.unknown()).optional().describe('Anything you like. Runs do not read it.'),
});

export type Config = z.infer<typeof configSchema>;
export type Flow = z.infer<typeof flowSchema>;
export type Mock = z.infer<typeof mockSchema>;
export type Mode = z.infer<typeof modeSchema>;
export type SourcePolicy = z.infer<typeof sourcePolicySchema>;
export type Viewport = z.infer<typeof viewportSchema> & { name: string };

export function flowLabel(flow: Flow, index: number): string {
  return flow.name ?? flow.id ?? `flow_${index + 1}`;
}
