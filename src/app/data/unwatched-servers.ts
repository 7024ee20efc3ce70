import { isLoopback } from '../../core/loopback.ts';
import { commandList } from '../../core/runbook.ts';
import { type NamedValue, secretsAmong } from '../../core/secrets.ts';
import { logDecision } from '../../host/debug-log.ts';
import { STORE_PORTS } from '../databases/kinds.ts';
import type { PlannedSide } from '../start/plan-side.ts';
import { OWN_SECRET } from './shell-variables.ts';
import { fileThatCallsOut, fileThatNamesDriver } from './source-search.ts';

const READABLE_SERVER = /(?:^|[\s/;&|(])(?:php|ruby|bundle|rails|rackup|puma|go (?:run|build))(?=\s|$)/;
const OTHER_PROGRAM = /\b(?:docker|podman|ssh|java|dotnet|bun|deno|cargo)\b/;
/** It reads the settings that lead `mail()` to the side's mailbox. A server that another program starts may not. */
const PHP_SERVER = /\bphp\b.* -S /;
const OTHER_SETTINGS = /\s-n\b|no-php-ini|sendmail|PHP_INI|\benv\b/;
const SMTP_PORT = 25;

function leadsElsewhere([name, value = '']: NamedValue, foreignPorts: number[]): boolean {
  const [, host = /(?:HOST|SERVER)$/.test(name) ? value : '', port] =
    /:\/\/(?:[^@/]*@)?([^:/]+)(?::(\d+))?/.exec(value) ?? [];
  const isTaken = foreignPorts.includes(Number(port ?? (name.endsWith('PORT') && value)));
  const isKey = secretsAmong([[name, value]]).length > 0 && !OWN_SECRET.test(name) && !/^(?:DB|DATABASE)_/.test(name);
  return isTaken || isKey || (host.includes('.') && !isLoopback(host));
}

/**
 * Whether servers in PHP, Ruby or Go, whose connections cannot be intercepted, have no way out of the side: no code that
 * calls out, no setting of the user's that leads out, and nothing on this machine that a driver would find by default.
 */
export async function hasNoWayOut(
  { environment, commands, place }: PlannedSide,
  settings: NamedValue[],
): Promise<boolean> {
  const { runbook, endpoints, ports } = environment.parts;
  const { foreign } = ports.rules;
  const texts = endpoints
    .filter(({ isWatched }) => !isWatched)
    .map(({ cmd, build, name }) => [cmd, ...commandList(name ? build : runbook.build)].join('\n'));
  if (texts.length === 0 || !texts.every((text) => READABLE_SERVER.test(text) && !OTHER_PROGRAM.test(text)))
    return false;
  const usesStore = runbook.databases?.some(({ kind }) => kind !== 'sqlite') ?? false;
  const driver = usesStore || (await fileThatNamesDriver(commands.context, place.root));
  const catchesPhpMail = texts.every((text) => PHP_SERVER.test(text) && !OTHER_SETTINGS.test(text));
  const wayOut =
    settings.find((setting) => leadsElsewhere(setting, foreign))?.[0] ??
    (await fileThatCallsOut(commands.context, place.root, foreign, catchesPhpMail)) ??
    foreign.find(
      (port) => (driver && STORE_PORTS.includes(port)) || (port === SMTP_PORT && /rails/.test(texts.join())),
    );
  if (wayOut) logDecision(`The data is not known to be Looksee's own, because of ${wayOut}`);
  return !wayOut;
}
