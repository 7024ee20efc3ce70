import { z } from 'zod';
import { modeSchema } from '../../core/config.ts';
import type { Environment } from '../../core/context.ts';
import { DefectError } from '../../core/defect.ts';
import { option } from '../../core/options.ts';
import { providerSchema } from '../../core/providers.ts';
import { nonEmpty } from '../../core/target.ts';
import { explainIssue } from '../problems.ts';

const word = z.string().trim().regex(/^\S+$/, 'must not be empty or hold white space');

export const initSettingsSchema = z.object({
  baseUrl: option(nonEmpty, 'Where the app is served; else `LOOKSEE_BASE_URL`.', { value: '<url>' }),
  mode: option(modeSchema, 'The mode to record; else `LOOKSEE_MODE`.'),
  aiProvider: option(providerSchema, 'The model provider to record; else `LOOKSEE_AI_PROVIDER`.', { value: '<name>' }),
  aiModel: option(word, 'The model to record; else `LOOKSEE_AI_MODEL`.', { value: '<name>' }),
  aiKey: option(word, "The key to store in `.looksee/.env`; else `LOOKSEE_AI_KEY` or the provider's variable."),
});

export type InitSettings = z.infer<typeof initSettingsSchema>;

export const SETTING_NAMES = Object.keys(initSettingsSchema.shape) as (keyof InitSettings)[];

/** The variables that stand in for a setting, in order of precedence. */
export function fallbackVariables(setting: keyof InitSettings): string[] {
  const ending = setting.replace(/[A-Z]/g, '_$&').toUpperCase();
  return [`LOOKSEE_${ending}`, `VERFIX_${ending}`];
}

/** What was given, and for the rest what the environment says. */
export function withFallbacks(given: InitSettings, env: Environment): InitSettings {
  const entries = SETTING_NAMES.map((setting) => {
    const variable = fallbackVariables(setting).find((name) => env[name]);
    if (given[setting] !== undefined || !variable) return [setting, given[setting]];
    const { data, error } = initSettingsSchema.shape[setting].safeParse(env[variable], { reportInput: true });
    const [issue] = error?.issues ?? [];
    if (!issue) return [setting, data];
    throw new DefectError('invalid_arguments', `${variable} ${explainIssue(issue).message}`, 'Correct it or unset it.');
  });
  return Object.fromEntries(entries);
}
