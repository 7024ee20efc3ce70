import path from 'node:path';
import { readEnvFile } from '../../host/env-file.ts';
import type { EnvVariables } from '../start/environment.ts';
import type { AppFolder } from './app-folder.ts';

const MARK = '{example,sample,template,dist,default,defaults,tpl}';
const MARKED =
  /[._-](?:example|sample|template|dist|defaults?|tpl)(?=\.|$)|^(?:example|sample|template|default)(?=\.env$)/;
const CONFIG = '*{config,settings,database,secrets,credentials,keys,env,db,local}*';
/** Those that a development server reads, the weakest first. */
const ENV_FILES = ['config.env', '.flaskenv', '.env', '.env.development', '.env.local', '.env.development.local'];

function targetOf(example: string): string {
  const { dir, base } = path.posix.parse(example);
  return path.posix.join(dir, base.replace(MARKED, '').replace(/^env(?=\.|$)/, '.env'));
}

/** The examples that the app's settings files are made from, by the file to make. */
export async function settingsExamples(app: AppFolder): Promise<EnvVariables> {
  const [envs, configs] = await Promise.all([
    app.files(`{,config/}{.,,*.}env{,.local,.development}[._-]${MARK}`, `{,.}${MARK}.env`, `.env.${MARK}.local`),
    app.files(
      `{,*/,*/*/}${CONFIG}[._-]{example,sample,dist}.{php,py,js,ts,json,yml,yaml,toml,ini}`,
      `{,*/,*/*/}${CONFIG}.{php,py,js,ts,json,yml,yaml,toml,ini}[._-]{example,sample,dist,template}`,
    ),
  ]);
  const examples: EnvVariables = {};
  for (const example of envs) examples[targetOf(example.replace(/^\.(?=\w+\.env$)/, ''))] ??= example;
  for (const example of configs) if (!(await app.has(targetOf(example)))) examples[targetOf(example)] ??= example;
  return examples;
}

/** What the app's `.env` files set, over what their examples would. */
export async function settingsOf(app: AppFolder): Promise<EnvVariables> {
  const examples = Object.entries(await settingsExamples(app)).filter(([file]) => /\.env\b/.test(file));
  const names = [...examples.map(([, example]) => example), ...examples.map(([file]) => file), ...ENV_FILES];
  // A virtual environment may be named `.env`, too.
  const read = names.map((name) => readEnvFile(path.join(app.folder, name)).catch(() => ({})));
  return Object.assign({}, ...(await Promise.all(read)));
}
