import type { Environment } from '../../core/context.ts';
import { type NamedValue, secretsAmong } from '../../core/secrets.ts';
import { madeUpValue } from '../start/settings-files.ts';
import { namesStore } from './outside-stores.ts';

/** With these, a database client that is given no address goes to the user's own server. */
const CLIENT_DEFAULT =
  /^(?:PG(?:HOST|HOSTADDR|PORT|USER|PASSWORD|PASSFILE|DATABASE|SERVICE\w*)|MYSQL_(?:PWD|(?:TCP|UNIX)_PORT))$/;
/** The way to the registry and past a proxy, which a package script may need. */
const TRANSPORT = /^npm_config_|_proxy$/i;
/** Yarn stops if a variable that `.npmrc` names is not set at all. */
const REGISTRY_TOKEN = /^(?:NPM|NODE_AUTH|YARN|GITHUB|GH)_\w*TOKEN$/;
const AGENT_SOCKET = /^(?:SSH_AUTH_SOCK|GOOGLE_APPLICATION_CREDENTIALS|AWS_(?:PROFILE|\w+_FILE)|KUBECONFIG)$/;

/** An app only signs its own cookies and tokens with these, so any value will do. */
export const OWN_SECRET =
  /^(?:(?:SESSION|COOKIE|JWT|CSRF|(?:NEXT|BETTER_)?AUTH|APP|DJANGO)_)?(?:SECRET(?:_KEY(?:_BASE)?)?|SALT)$|^APP_KEY$/;

export interface SortedShell {
  /** For installs and builds, which may need a token. */
  tools: Environment;
  servers: Environment;
  /** What servers do not get. */
  withheld: NamedValue[];
}

/**
 * Keeps the caller's stores from every command, and the caller's credentials from what serves or seeds, but for those
 * that `asking` names as variables.
 */
export function sortShell(env: Environment, asking: string): SortedShell {
  const asked = new Set([...asking.matchAll(/\$\{?(\w+)/g)].map(([, name]) => name));
  const unasked = Object.entries(env).filter(([name]) => !asked.has(name) && !TRANSPORT.test(name));
  const stores = unasked.filter((setting) => namesStore(setting) || CLIENT_DEFAULT.test(setting[0]));
  const credentials = unasked.filter((setting) => secretsAmong([setting]).length > 0 || AGENT_SOCKET.test(setting[0]));
  const without = (gone: NamedValue[]): Environment => {
    const names = new Set(gone.map(([name]) => name));
    const blanked = [...names].flatMap((name) => (REGISTRY_TOKEN.test(name) ? [[name, '']] : []));
    return Object.fromEntries([...Object.entries(env).filter(([name]) => !names.has(name)), ...blanked]);
  };
  const own = credentials.filter(([name]) => OWN_SECRET.test(name));
  const withheld = [...new Set([...stores, ...credentials])].filter((one) => !own.includes(one));
  const madeUp = Object.fromEntries(own.map(([name]) => [name, madeUpValue(name)]));
  return { tools: without(stores), servers: { ...without(withheld), ...madeUp }, withheld };
}
