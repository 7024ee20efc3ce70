import { randomInt } from 'node:crypto';
import path from 'node:path';
import type { Environment } from '../core/context.ts';
import { DefectError } from '../core/defect.ts';
import { readText } from '../host/files.ts';
import type { Project } from './project.ts';

const REFERENCE = /\$\{([A-Za-z_]\w*)\}/g;
const SECRET_WORD =
  /PASSWORD|PASSWD|PASSPHRASE|PASSCODE|SECRET|TOKEN|CREDENTIAL|APIKEY|(?:^|_)(?:PASS|PWD?|PIN|KEY|AUTH|AUTHORIZATION|OTP|TOTP|JWT|BEARER|COOKIE|SESSION|CVV|CVC|SSN|PRIVATE)\d*(?:_|$)/;
/** `AUTH_URL` and `PASSWORD_RESET_PATH` say where a secret goes, and hold none. */
const PUBLIC_ENDING = /_(?:URL|URI|HOST|PORT|PATH|PAGE|USER|USERNAME|EMAIL|NAME|LABEL)$/;

export function isSecretName(name: string): boolean {
  const words = name.replace(/([a-z])([A-Z])/g, '$1_$2').toUpperCase();
  return SECRET_WORD.test(words) && (!PUBLIC_ENDING.test(words) || /SECRET|PRIVATE/.test(words));
}

export function variablesIn(text: string): string[] {
  return [...new Set([...text.matchAll(REFERENCE)].map(([, name]) => name as string))];
}

export function randomId(length: number): string {
  return Array.from({ length }, () => randomInt(36).toString(36)).join('');
}

/** The environment over the working folder's `.env`. Quotes in that file are part of the value, as in Verfix. */
export async function projectEnvironment({ workDir }: Project, env: Environment): Promise<Environment> {
  const merged = { ...env };
  for (const line of ((await readText(path.join(workDir, '.env'))) ?? '').split(/\r\n?|\n/)) {
    const [, name, value] = /^(?:export\s+)?([^#=\s]+)\s*=\s*(.*)$/.exec(line.trim()) ?? [];
    if (name && !env[name]) merged[name] = value;
  }
  return merged;
}

/** Adds the variables that Looksee makes up, where the environment does not set them. */
export function withGenerated(env: Environment): Environment {
  return { ...env, TIMESTAMP: env.TIMESTAMP || String(Date.now()), RANDOM: env.RANDOM || randomId(8) };
}

/** Expands `${NAME}` for one run, and remembers which values are secret. */
export class Variables {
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
