import { randomInt } from 'node:crypto';
import path from 'node:path';
import type { Environment } from '../core/context.ts';
import { DefectError } from '../core/defect.ts';
import { isSecretName } from '../core/secrets.ts';
import { readEnvFile } from '../host/env-file.ts';
import { readText } from '../host/files.ts';
import type { Project } from './project.ts';

const REFERENCE = /\$\{([A-Za-z_]\w*)\}/g;

export function variablesIn(text: string): string[] {
  return [...new Set([...text.matchAll(REFERENCE)].map(([, name]) => name as string))];
}

export function randomId(length: number): string {
  return Array.from({ length }, () => randomInt(36).toString(36)).join('');
}

/** In Verfix's file, quotes and `#` are part of a value. */
async function readVerfixEnvFile(file: string): Promise<Environment> {
  const lines = ((await readText(file)) ?? '').split(/\r\n?|\n/);
  const pairs = lines.map((line) => /^(?:export\s+)?([^#=\s]+)\s*=\s*(.*)$/.exec(line.trim())?.slice(1));
  return Object.fromEntries(pairs.filter((pair) => pair !== undefined));
}

/** The environment over the working folder's `.env`. */
export async function projectEnvironment({ workDir }: Project, env: Environment): Promise<Environment> {
  const read = path.basename(workDir) === '.verfix' ? readVerfixEnvFile : readEnvFile;
  const inFile = Object.entries(await read(path.join(workDir, '.env')));
  return { ...env, ...Object.fromEntries(inFile.filter(([name]) => !env[name])) };
}

/** Adds the variables that Looksee makes up, where the environment does not set them. */
export function withGenerated(env: Environment): Environment {
  return { ...env, TIMESTAMP: env.TIMESTAMP || String(Date.now()), RANDOM: env.RANDOM || randomId(8) };
}

/** Expands `${NAME}` for one run, and remembers which values are secret. */
export class VariableExpander {
  readonly secrets = new Set<string>();
  readonly #env: Environment;
  readonly #envFile: string;

  constructor(env: Environment, envFile: string) {
    this.#env = withGenerated(env);
    this.#envFile = envFile;
  }

  expand(template: string, place: string): string {
    return template.replace(REFERENCE, (_, name: string) => {
      const value = this.#env[name] || undefined;
      if (typeof value !== 'string') {
        throw new DefectError(
          'env_var_missing',
          `${place} uses \${${name}}, which is not set or is empty.`,
          `Set ${name} in the environment, or add the line ${name}=value to ${this.#envFile}.`,
        );
      }
      if (isSecretName(name)) this.secrets.add(value);
      return value;
    });
  }

  /** The values that the environment gives to a template. */
  valuesIn(template: string): string[] {
    return [...template.matchAll(REFERENCE)].flatMap(([, name = '']) =>
      /^(?:RANDOM|TIMESTAMP)$/.test(name) ? [] : this.#env[name] || [],
    );
  }
}
