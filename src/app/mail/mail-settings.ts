import type { EnvVariables } from '../start/environment.ts';

/** Holds the port of the side's mailbox, for Looksee's shims. */
export const MAIL_PORT_VARIABLE = 'LOOKSEE_MAIL_PORT';

const OF_MAIL = '^(?:\\w+_)?(?:SMTP|E?MAIL(?:ER)?)_(?:SMTP_|SERVER_)?';

/** What a settings file must say instead, for the app to send its mail to a port of this machine in plain text. */
export function mailSettings(settings: EnvVariables, port: number): EnvVariables {
  const address = `smtp://127.0.0.1:${port}`;
  const rules: [ending: string, value: (given: string) => string][] = [
    ['(?:HOST|HOSTNAME|SERVER)', (given) => (given.includes('://') ? address : '127.0.0.1')],
    ['PORT', () => String(port)],
    ['(?:URL|DSN)', (given) => (/^(?:$|smtps?:|null:)/.test(given) ? address : given)],
    ['(?:SECURE|(?:USE_)?(?:SSL|TLS|STARTTLS))', () => ''],
    ['(?:ENCRYPTION|SCHEME)', () => 'null'],
    ['(?:MAILER|DRIVER)', () => 'smtp'],
  ];
  const changed = Object.entries(settings).flatMap(([name, given]) => {
    const [, value] = rules.find(([ending]) => new RegExp(`${OF_MAIL}${ending}$`).test(name)) ?? [];
    const isFalse = /^(?:false|0|no|off)$/i.test(given);
    return value && !(isFalse && value(given) === '') ? [[name, value(given)]] : [];
  });
  return Object.fromEntries(changed);
}
