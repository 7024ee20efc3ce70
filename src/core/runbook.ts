import { z } from 'zod';
import { fileSafeName, milliseconds } from './steps.ts';
import { nonEmpty } from './target.ts';

const readyWhen = z.object({
  urlPath: z
    .string()
    .startsWith('/', 'must start with "/"')
    .optional()
    .describe('The path to ask for; `/` by default.'),
  timeoutMs: milliseconds.optional().describe('How long it may take to answer; 60000 by default.'),
});

const variables = z.record(z.string(), z.string());

const serviceSchema = z.object({
  name: fileSafeName.describe('Names the service: other commands get its port as `${NAME_PORT}`.'),
  cmd: nonEmpty.describe('The command that starts it on its own `${PORT}`.'),
  cwd: nonEmpty.optional().describe("Its folder, from the project's."),
  env: variables.optional().describe('More variables for it.'),
  readyWhen: readyWhen.optional().describe('When it is ready; without this, once its port is open.'),
});

const NO_MOBILE =
  'is "mobile", which is unverifiable: Looksee drives no phone. For a web app on phones, remove it and list device "viewports", such as {"width": 390, "height": 844, "mobile": true}';

export const runbookSchema = z.object({
  modality: z
    .enum(['web', 'native', 'mobile'])
    .refine((modality) => modality !== 'mobile', NO_MOBILE)
    .optional()
    .describe('`native`: the command opens a window, which is only observed. `mobile` is refused. `web` by default.'),
  install: nonEmpty.optional().describe('The command that installs dependencies.'),
  build: z
    .union([nonEmpty, z.array(nonEmpty)])
    .optional()
    .describe('The commands that build the app, in order.'),
  serve: z
    .object({
      cmd: nonEmpty.describe('The command that serves the app on `${PORT}`.'),
      readyWhen: readyWhen.optional().describe('When it is ready.'),
    })
    .describe('How to serve the app.'),
  cwd: nonEmpty.optional().describe("The folder for the commands, from the project's."),
  env: variables.optional().describe('Variables for every command; values may use `${PORT}` and `${DATA_DIR}`.'),
  services: z.array(serviceSchema).optional().describe('Other servers that the app needs, started before it.'),
  seed: nonEmpty.optional().describe('The command that fills `${DATA_DIR}` or a database before the app is served.'),
  disposable: z.boolean().optional().describe('Promises that no data that the app can reach matters.'),
});

export type Runbook = z.infer<typeof runbookSchema>;
