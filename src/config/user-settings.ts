import os from 'node:os';
import path from 'node:path';
import jsonc from 'jsonc-parser';
import type { z } from 'zod';
import { type Config, configSchema } from '../core/config.ts';
import type { Environment } from '../core/context.ts';
import { DefectError } from '../core/defect.ts';
import type { VisualChoice } from '../core/judgement.ts';
import type { RunRequest } from '../core/request.ts';
import { errorCode, readText, writeWhole } from '../host/files.ts';
import { applyEdit } from './edit-config.ts';
import { readEditable, splitByteOrderMark } from './editable-text.ts';
import { explainIssue, placeName } from './problems.ts';

/** The switches that have a user-wide default, which a project's configuration overrides. */
export const userSettingsSchema = configSchema.pick({ runbookBootstrap: true, visualVerification: true });

export type UserSettings = z.infer<typeof userSettingsSchema>;

export function userSettingsFile({ XDG_CONFIG_HOME: folder, HOME: home }: Environment): string {
  const base = folder && path.isAbsolute(folder) ? folder : path.join(home || os.homedir(), '.config');
  return path.join(base, 'looksee', 'settings.json');
}

export async function readUserSettings(env: Environment): Promise<UserSettings> {
  const file = userSettingsFile(env);
  const refuse = (problem: string): never => {
    throw new DefectError('config_validation_failed', `${file}${problem}`, 'Correct that file, or remove it.');
  };
  const text = (await readText(file).catch((error) => refuse(` cannot be read (${errorCode(error)})`))) ?? '';
  const errors: jsonc.ParseError[] = [];
  const raw: unknown = jsonc.parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  if (errors[0]) refuse(`:${text.slice(0, errors[0].offset).split('\n').length} is not valid JSON`);
  const parsed = userSettingsSchema.safeParse(raw ?? {}, { reportInput: true });
  if (parsed.success) return parsed.data;
  const problems = parsed.error.issues.map(explainIssue);
  return refuse(`: ${problems.map(({ path: place, message }) => `${placeName(place)} ${message}`).join('; ')}`);
}

/** Sets these switches, and keeps the rest of the file, comments included. A file that is not valid is left alone. */
export async function changeUserSettings(changes: UserSettings, env: Environment): Promise<void> {
  await readUserSettings(env);
  const file = userSettingsFile(env);
  const [mark, text] = splitByteOrderMark((await readEditable(file)) ?? '');
  const start = jsonc.stripComments(text).trim() ? text : `${text && `${text}\n`}{}\n`;
  const edits = Object.entries(changes).map(([name, value]) => ({ path: [name], value }));
  await writeWhole(file, mark + edits.reduce(applyEdit, start));
}

/** What has turned the run-book bootstrap off; undefined while it is on. */
export async function bootstrapTurnedOffBy(config: Config, env: Environment): Promise<string | undefined> {
  if (/^(?:1|true)$/i.test(env.LOOKSEE_DISABLE_RUNBOOK_BOOTSTRAP ?? '')) return 'LOOKSEE_DISABLE_RUNBOOK_BOOTSTRAP';
  if (config.runbookBootstrap !== undefined) return config.runbookBootstrap ? undefined : "the project's configuration";
  return (await readUserSettings(env)).runbookBootstrap === false ? userSettingsFile(env) : undefined;
}

/** Whether a model judges criteria: by `--visual`, else `--criteria`, else the project, else the user's default. */
export async function chooseVisual(
  { visual, criteria }: Pick<RunRequest, 'visual' | 'criteria'>,
  config: Config,
  env: Environment,
): Promise<VisualChoice> {
  if (visual) return { enabled: visual === 'on', decidedBy: 'flag' };
  if (criteria?.length) return { enabled: true, decidedBy: 'criteria' };
  if (config.visualVerification !== undefined) return { enabled: config.visualVerification, decidedBy: 'project' };
  const { visualVerification } = await readUserSettings(env);
  return { enabled: visualVerification ?? false, decidedBy: visualVerification === undefined ? 'default' : 'user' };
}
