import { z } from 'zod';
import { fileSafeName, milliseconds } from './steps.ts';
import { nonEmpty } from './target.ts';

const urlPath = z.string().startsWith('/', 'must start with "/"');
const commands = z.union([nonEmpty, z.array(nonEmpty)]);
const variables = z.record(z.string(), z.string());

const readyWhen = z.object({
  urlPath: urlPath.optional().describe('The path to ask for; `/` by default.'),
  timeoutMs: milliseconds.optional().describe('How long it may take to answer; 60000 by default.'),
});

const port = z
  .union([z.number().int().min(1).max(65_535), z.literal('own')])
  .optional()
  .describe('The port at which pages and other processes expect it. `"own"` leaves `PORT` unset, so that it chooses.');

const serviceSchema = z.object({
  name: fileSafeName.describe('Names the service: other commands get its port as `${NAME_PORT}`.'),
  cmd: nonEmpty.describe('The command that starts it on its own `${PORT}`.'),
  cwd: nonEmpty.optional().describe("Its folder, from the project's."),
  install: nonEmpty.optional().describe('The command that installs its dependencies.'),
  build: commands.optional().describe('The commands that build it, in order.'),
  env: variables.optional().describe('More variables for it.'),
  needs: z.array(fileSafeName).optional().describe('The services that must be ready before it starts.'),
  port,
  worker: z.boolean().optional().describe('It opens no port, so it is not waited for.'),
  readyWhen: readyWhen.optional().describe('When it is ready; without this, once its port is open.'),
});

const DATABASE_KINDS = ['sqlite', 'postgres', 'mysql', 'mongodb', 'redis'] as const;

const identifier = z.string().regex(/^\w[\w.-]{0,62}$/, 'must be letters, digits, "_", "." or "-"');

const databaseSchema = z.object({
  kind: z.enum(DATABASE_KINDS).describe('Which database. `mysql` is MariaDB too.'),
  name: fileSafeName.optional().describe('Names its variables, such as `${NAME_URL}`; its kind by default.'),
  database: identifier.optional().describe('The database to create; `app` by default.'),
  user: identifier.optional().describe('The user to create; `app` by default.'),
  password: identifier.optional().describe('Its password; `app` by default. Only MySQL itself checks it.'),
  load: z.array(nonEmpty).optional().describe("SQL files to load into PostgreSQL or MySQL, from the project's folder."),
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
  build: commands.optional().describe('The commands that build the app, in order.'),
  serve: z
    .object({
      cmd: nonEmpty.describe('The command that serves the app on `${PORT}`.'),
      port,
      home: urlPath.optional().describe('The page at which the crawl starts, if not `/`.'),
      readyWhen: readyWhen.optional().describe('When it is ready.'),
    })
    .describe('How to serve the app.'),
  cwd: nonEmpty.optional().describe("The folder for the commands, from the project's."),
  env: variables.optional().describe('Variables for every command; values may use `${PORT}` and `${DATA_DIR}`.'),
  settingsFiles: z
    .record(nonEmpty, nonEmpty)
    .optional()
    .describe('Files to make from an example where they are missing, such as `{".env": ".env.example"}`.'),
  databases: z.array(databaseSchema).optional().describe('Databases that Looksee starts, empty, for each side.'),
  migrate: commands.optional().describe('The commands that give the databases their tables, in order.'),
  seed: commands.optional().describe('The commands that fill `${DATA_DIR}` or a database before the app is served.'),
  services: z.array(serviceSchema).optional().describe('Other processes that the app needs, started before it.'),
  confined: z
    .boolean()
    .optional()
    .describe('Keeps the app from servers on this machine that Looksee did not start. Derived run-books have it.'),
  disposable: z.boolean().optional().describe('Promises that no data that the app can reach matters.'),
});

export type Runbook = z.infer<typeof runbookSchema>;
export type Service = z.infer<typeof serviceSchema>;
export type Database = z.infer<typeof databaseSchema>;

/** A run-book's command, or its list of them, as a list. */
export const commandList = (given: z.infer<typeof commands> | undefined): string[] => [given ?? []].flat();
