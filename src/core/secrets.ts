/** The secrets of one run. The browser stage adds to them, and shortens no text before it is redacted. */
export interface Secrets {
  add(secret: string): void;
  list(): string[];
  redact(text: string): string;
  /** Redacts text that is to be compared: two secrets stay different, until `redact` makes them alike. */
  disguise(text: string): string;
}

/** A name and its value: a variable, a header, or a key of a settings file. */
export type NamedValue = [name: string, value: string | undefined];

const SECRET_WORD =
  /PASSWORD|PASSWD|PASSPHRASE|PASSCODE|SECRET|TOKEN|CREDENTIAL|APIKEY|(?:^|_)(?:PASS|PWD?|PIN|KEYS?|SALT|AUTH|AUTHORIZATION|OTP|TOTP|JWT|BEARER|COOKIE|SESSION|CVV|CVC|SSN|PRIVATE)\d*(?:_|$)/;
/** `AUTH_URL` and `PASSWORD_RESET_PATH` say where a secret goes, and hold none. */
const PUBLIC_ENDING = /_(?:URL|URI|HOST|PORT|PATH|PAGE|USER|USERNAME|EMAIL|NAME|LABEL)$/;
/** Under these even a plain word is a secret. Under `AUTH_PROVIDER` or `SORT_KEY` it is a choice. */
const SURE_WORD = /PASS|PWD|SECRET|TOKEN|CREDENTIAL|(?:API|ACCESS|PRIVATE|ENCRYPTION|SIGNING)_?KEY|(?:^|_)PIN$/;
const CHOICE_ENDING =
  /_(?:TTL|EXPIR[A-Z_]*|TIMEOUT|LIFETIME|AGE|MS|SECONDS|LENGTH|TYPE|MODE|PROVIDER|DRIVER|STORE|ALGORITHM|HEADER|PREFIX|DOMAIN|ISSUER|AUDIENCE|FILE|DIR|ENABLED|TOKENS)$/;
/** A shorter value would be found in ordinary text. */
const SHORTEST = 6;
const PLAIN_CHOICE = /^(?:[A-Za-z_.-]{1,11}|\d+[a-z]{0,7})$/;
const EVERYDAY_WORD =
  /^(?:true|false|none|null|undefined|(?:en|dis)abled|required|optional|default|local(?:host)?|127\.0\.0\.1|development|production|staging|test(?:ing)?|example|dummy|changeme|pass(?:word)?|secret|token|user(?:name)?|admin|root|guest|app|dev|demo|postgres(?:ql)?|mysql|mariadb|mongo(?:db)?|redis|prisma|docker|django|laravel|looksee|\*+|x+)$/i;
const REFERENCE = /^(?:\$\{[^}]*\}|\$[A-Z_]+|<[^>]*>|\{\{.*\}\}|%[sd]|\[redacted.*)$|\$\{\w+\}/;
const PATH =
  /^(?:unix:path=|file:)?(?:(?:~|\.{1,2})\/|\/(?:[a-z_.-]{3,}|Users|Library|Volumes)(?:\/|$))|^[\w./-]+\.(?:pem|key|crt|p12|json|txt)$/;
const ADDRESS = /^[a-z][a-z\d+.:-]*:\/\/\S*$/i;
const LOGIN_IN_ADDRESS = /:\/\/([^\s:/@"'<>]*)(?::([^\s"'<>]+))?@/g;
const PAIR = /([\w.-]{1,80})["']?[ \t]*(?:=>|[:=])[ \t]*(?:"([^"\n]*)"|'([^'\n]*)'|(?!\/\/)([^\s"',;&{[]+))/g;
const RANDOM_LOOKING = /^(?=.*\d)(?=.*[A-Za-z])(?=.*[A-Za-z\d]{16})[\w+/=.:-]{20,}$/;
const IDENTIFIER_ENDING = /(?:^|_)(?:ID|SHA|HASH|COMMIT|VERSION|REVISION|HOST|DOMAIN|BUCKET)$/;

const wordsOf = (name: string): string =>
  name
    .replace(/([a-z])([A-Z])/g, '$1_$2')
    .replace(/[.-]/g, '_')
    .toUpperCase();

export function isSecretName(name: string): boolean {
  const words = wordsOf(name);
  return SECRET_WORD.test(words) && (!PUBLIC_ENDING.test(words) || /SECRET|PRIVATE/.test(words));
}

/** Whether a value gives nothing away, whatever its name. */
export const isHarmless = (value: string): boolean =>
  EVERYDAY_WORD.test(value) || REFERENCE.test(value) || PATH.test(value);

/** A text with a stray `%` is taken as it is written. */
export function percentDecoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/** The `name=value` and `name: value` pairs in a command, an address, a connection string or a settings file. */
export function settingsIn(text: string): NamedValue[] {
  return [...text.matchAll(PAIR)].map(([, name = '', ...values]) => [name, values.find((one) => one !== undefined)]);
}

/** Passwords, and the tokens that stand in a user's place. */
function loginsIn(text: string): string[] {
  return [...text.matchAll(LOGIN_IN_ADDRESS)].flatMap(([, user = '', password]) => [
    ...(RANDOM_LOOKING.test(user) ? [user] : []),
    ...(password && password !== user && !/^\d+\//.test(password) ? [password, percentDecoded(password)] : []),
  ]);
}

function secretsOfSetting([name, given = '']: NamedValue, isPrivate: boolean): string[] {
  const [words, value] = [wordsOf(name), given.trim().replace(/^(?:Bearer|Basic) /i, '')];
  const inner = settingsIn(value).flatMap(([key, text = '']) => secretsOfSetting([key, percentDecoded(text)], false));
  const parts = [...loginsIn(value), ...inner];
  if (ADDRESS.test(value)) {
    const keysInPath = /SECRET|PRIVATE|HOOK/.test(words) ? value.split(/[/?]/).slice(3) : [];
    return [...parts, ...keysInPath.filter((part) => RANDOM_LOOKING.test(part))];
  }
  const isChoice = CHOICE_ENDING.test(words) || (!SURE_WORD.test(words) && PLAIN_CHOICE.test(value));
  const isSecret = isSecretName(name)
    ? !isChoice
    : isPrivate && RANDOM_LOOKING.test(value) && !IDENTIFIER_ENDING.test(words);
  if (!isSecret) return parts;
  // A log may show a key of many lines one at a time.
  const lines = value.split(/\r?\n|\\n/).map((line) => line.trim());
  return [...parts, ...(lines.length > 1 ? lines.filter((line) => /^[^\s-]\S{15,}$/.test(line)) : []), value];
}

/**
 * The one rule for which settings are secret. In a file that is kept out of git (`isPrivate`), a value that looks
 * random is secret under any name.
 */
export function secretsAmong(settings: NamedValue[], { isPrivate = false } = {}): string[] {
  const found = settings.flatMap((setting) => secretsOfSetting(setting, isPrivate));
  return found.filter((value) => value.length >= SHORTEST && !isHarmless(value));
}
