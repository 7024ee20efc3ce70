import path from 'node:path';
import type { Environment } from '../../core/context.ts';
import { withoutRepositoryVariables } from '../../host/git-objects.ts';

export type EnvVariables = Record<string, string>;

/** `CI` is not among them: it turns warnings into errors in some builds. */
const QUIET: EnvVariables = {
  NO_COLOR: '1',
  TERM: 'dumb',
  BROWSER: 'none',
  DO_NOT_TRACK: '1',
  NEXT_TELEMETRY_DISABLED: '1',
  NUXT_TELEMETRY_DISABLED: '1',
  ASTRO_TELEMETRY_DISABLED: '1',
  GATSBY_TELEMETRY_DISABLED: '1',
  TURBO_TELEMETRY_DISABLED: '1',
  STORYBOOK_DISABLE_TELEMETRY: '1',
  YARN_ENABLE_TELEMETRY: '0',
  NG_CLI_ANALYTICS: 'false',
  NX_DAEMON: 'false',
  CHECKPOINT_DISABLE: '1',
  WRANGLER_SEND_METRICS: 'false',
  HUSKY: '0',
  NO_UPDATE_NOTIFIER: '1',
  COREPACK_ENABLE_DOWNLOAD_PROMPT: '0',
  GIT_TERMINAL_PROMPT: '0',
  npm_config_audit: 'false',
  npm_config_fund: 'false',
  npm_config_update_notifier: 'false',
  PIP_DISABLE_PIP_VERSION_CHECK: '1',
  PIP_NO_INPUT: '1',
  PYTHONUNBUFFERED: '1',
};

/** These describe the caller. Servers take `HOST` and `HOSTNAME` for the address to listen at. */
const CALLER_ONLY =
  /^(?:FORCE_COLOR|CLICOLOR_FORCE|HOST|HOSTNAME|INIT_CWD|OLDPWD|NODE_CHANNEL_\w+|PNPM_SCRIPT_SRC_DIR)$/;
/** Some servers go into the background when they see that a coding agent calls. */
const AGENT_MARK =
  /^(?:CLAUDECODE|AI_AGENT|CODEX_(?:THREAD_ID|SANDBOX\w*|CI)|CURSOR_(?:AGENT|TRACE_ID)|GEMINI_CLI|OPENCODE)$/;
/** Of all that a package manager passes to its scripts, only the way to the registry holds for another project. */
const REGISTRY_SETTING =
  /^npm_config_(?:.*registry|.*proxy|.*_auth.*|ca|cafile|strict_ssl|cache|store_dir|userconfig|(?:prefer_)?offline)$/i;

/** Lists, with spaces between, the variables that Looksee may use and the project's commands must not get. */
export const WITHHELD_VARIABLE = 'LOOKSEE_WITHHELD';

/** The caller's environment, less what a git hook or a package script put there. */
export function inheritedEnvironment(env: Environment): Environment {
  const isInScript = Boolean(env.npm_execpath ?? env.npm_lifecycle_event);
  const leaks = (name: string) =>
    CALLER_ONLY.test(name) ||
    AGENT_MARK.test(name) ||
    env[WITHHELD_VARIABLE]?.split(' ').includes(name) ||
    (name.startsWith('npm_') && !REGISTRY_SETTING.test(name) && (isInScript || !name.startsWith('npm_config_')));
  const kept = Object.entries(withoutRepositoryVariables(env)).filter(([name]) => !leaks(name));
  const folders = (env.PATH ?? '/usr/local/bin:/usr/bin:/bin').split(path.delimiter);
  const PATH = folders.filter((folder) => !/node_modules\/\.bin\/?$/.test(folder)).join(path.delimiter);
  return { ...Object.fromEntries(kept), ...QUIET, PATH };
}

/** A folder and those above it, up to the root. */
export function foldersUpTo(root: string, folder: string): string[] {
  const isBelow = folder !== root && folder.startsWith(path.join(root, path.sep));
  return isBelow ? [folder, ...foldersUpTo(root, path.dirname(folder))] : [folder];
}

export function withLocalPrograms(env: Environment, root: string, cwd: string): Environment {
  const local = foldersUpTo(root, cwd).map((folder) => path.join(folder, 'node_modules', '.bin'));
  return { ...env, PATH: [...local, env.PATH].join(path.delimiter) };
}

/** The variable that tells one thing about a service or a database: `MY_API_PORT` for `my-api` and `PORT`. */
export function variableOf(name: string, thing: string): string {
  return `${name.toUpperCase().replace(/[^A-Z0-9]/g, '_')}_${thing}`.replace(/^\d/, '_$&');
}

export const portVariable = (serviceName: string): string => variableOf(serviceName, 'PORT');

/** Adds a run-book's variables to `env`. Their values may name any variable there, and `own` has the last word. */
export function withVariables(env: Environment, given: EnvVariables | undefined, own: EnvVariables): Environment {
  const known = { ...env, ...own };
  const expand = (value: string) => value.replace(/\$\{(\w+)\}/g, (whole, name) => known[name] ?? whole);
  const expanded = Object.entries(given ?? {}).map(([name, value]) => [name, expand(value)]);
  return { ...env, ...Object.fromEntries(expanded), ...own };
}

/** Rewrites each mention of these variables so that the shell expands it to one word, within any kind of quotes. */
export function quoteVariables(command: string, names: string[]): string {
  let quote = '';
  return command.replace(/\\(?=')|\\.|['"]|\$\{(\w+)\}|\$(\w+)/gs, (token, braced, bare, at: number) => {
    if (token === '"' || token === "'") {
      const isEscaped = quote === '' && /(?<!\\)(?:\\\\)*\\$/.test(command.slice(0, at));
      if (quote === token) quote = '';
      else if (quote === '' && !isEscaped) quote = token;
      return token;
    }
    if (!names.includes(braced ?? bare) || quote === '"') return token;
    if (quote === '') return `"${token}"`;
    return braced ? `'"${token}"'` : token;
  });
}
