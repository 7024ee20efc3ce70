// Reads the passwords, addresses and user names that one file spells out.

/** A configured one may hold `${VARIABLES}`. */
export interface Account {
  email?: string;
  name?: string;
  password: string;
}

export interface Credential {
  at: number;
  value: string;
}

const PASSWORD_KEY = String.raw`[\w.-]{0,40}?(?:password|passwd|passphrase|(?<![a-z])(?:pass|pwd?))(?:_?(?:hash|digest))?`;
const USER_KEY = String.raw`[\w.-]{0,40}?(?:user(?:[_ ]?name)?|login|(?<![\w.])name(?=["']?\s*[:=]\s*["'][a-z\d_.]+["']))`;
const QUOTED = String.raw`b?["'\x60](?<value>[^"'\x60\s]{1,64})["'\x60]`;
/** As code gives a key its value: by assignment, a call, a fall-back, or a test that types it. */
const GIVES = String.raw`["'\x60\])]{0,4}\s*(?:=>|[=!]==?|:=|[:=(]|\|\||\?\?|, with:|\.(?:fill|type)\(|(?<=(?:fill|type|env|get|define)\([^\n()]{1,60}),)\s*(?:await\s+)?(?:[\w.:\\]+\(\s*){0,3}`;
/** As settings and prose do. */
const STATES = String.raw`[*_\x60"']{0,3}(?:[ \t]*[:=]|[ \t]+is|(?=[ \t]+[\x60"*]))[*_]{0,2}[ \t]*[*\x60"']{0,3}(?<value>[^\s*\x60"',;|]{1,64})`;
const HASHED = new RegExp(
  String.raw`\b(?:bcrypt|hash(?:pw|Sync)?|Hash::make|pbkdf2\w*|scrypt\w*|crypt|md5|sha1)\(\s*${QUOTED}`,
  'gi',
);
/** Not the password and host of a connection string. */
const EMAIL =
  /\b(?<!:\/\/[^\s/@"'`,|]{0,200})(?<value>[\w.+-]{1,64}@(?:[a-z][\w-]*(?:\.[a-z]{2,})+|localhost(?![:/])))\b/gi;
const MAKES_USER =
  /\b(?:create_?(?:super)?user|add_?user|log_?in(?:_?as)?|sign_?in|register)\(\s*(["'][^()]{3,200}["'])\s*[,)]/gi;
const SQL_INSERT = /insert\s+(?:\w+\s+){1,3}\S+\s*\(([^()]{1,500})\)\s*values\s*([^;]{1,3000})/gi;
const SLASHED =
  /(?<![\w/:.@-])[*\x60"]{0,2}([\w.+@-]{3,64})[*\x60"]{0,2} ?\/ ?[*\x60"]{0,2}([^\s*\x60"/,;)]{3,64})(?![\w/])/g;

const PROSE_OR_SETTINGS = /\.(?:md|rst|txt|ya?ml|ini|toml|cfg|sql|feature)$|(?:^|\/)(?:\.?env|readme)[^/]*$/i;
/** These are the app's own ways into its stores and services. */
const OF_A_SERVICE =
  /^\W*(?:db|database|pg|postgres|mysql|maria|mongo|redis|smtp|e?mail_(?:host|pass|user)|aws|s3|rabbit|ldap)/i;
const CONNECTS = /\b(?:host|database|dialect|dbname|adapter|engine)["']?\s*(?:=>|[:=])/i;
/** Such a database takes no password. */
const DATABASE_FILE = /\bdatabase\W{1,6}[\w./-]+\.(?:db|sqlite3?)\b/gi;
const NO_VALUE =
  /^[$<{%(#[]|^:\w+$|^\.\$|\$\{|^[\da-f]{32,}$|^(?:pbkdf2|scrypt|argon2)[_:$]|^(?:true|false|null|none|required|string|text|the|your\w*|\W+)$/i;
const A_LABEL = /^(?:user(?:name)?|e-?mail|login|and|or)$/i;

const withoutFullStop = (value: string): string => value.replace(/[.)]$/, '');

function matches(text: string, pattern: RegExp): Credential[] {
  return [...text.matchAll(pattern)].flatMap(({ 0: whole, index: at, groups }) => {
    const value = /["'`]$/.test(whole) ? (groups?.value ?? '') : withoutFullStop(groups?.value ?? '');
    const around = text.slice(Math.max(0, at - 100), at + 100);
    const isOfService = OF_A_SERVICE.test(whole) || CONNECTS.test(around.replace(DATABASE_FILE, ''));
    return value && !NO_VALUE.test(value) && !isOfService ? { at, value } : [];
  });
}

function account(values: string[], password = ''): Account[] {
  const users = values.filter((one) => one && !NO_VALUE.test(one) && !/\s/.test(one));
  if (users.length === 0 || !password || NO_VALUE.test(password) || /\s/.test(password)) return [];
  return [{ email: users.find((one) => one.includes('@')), name: users.find((one) => !one.includes('@')), password }];
}

function fromRows(header: string[], rows: string[][]): Account[] {
  const password = header.findIndex((name) => /^\W*pass/i.test(name));
  const isUser = (_: string, column: number) =>
    /^\W*(?:e-?mail|user ?_?(?:name)?|login|account)\W*$/i.test(header[column] ?? '');
  const bare = (row: string[]) => row.map((cell) => cell.trim().replace(/^[*`'"]+|[*`'"]+$/g, ''));
  return password < 0 ? [] : rows.map(bare).flatMap((row) => account(row.filter(isUser), row[password]));
}

/** Where a user and a password are written side by side: in a call, a table, or a line such as `admin / secret`. */
function pairsIn(text: string, isProse: boolean): Account[] {
  const calls = [...text.matchAll(MAKES_USER)].flatMap(([, list = '']) => {
    const values = [...list.matchAll(/(?<=^|,\s*)["']([^"']*)["']/g)].map(([, value = '']) => value);
    return account(values.slice(0, -1), values.at(-1));
  });
  const inserts = [...text.matchAll(SQL_INSERT)].flatMap(([, columns = '', values = '']) => {
    const rows = [...values.matchAll(/\(((?:'[^']*'|\(\)|[^()'])*)\)/g)];
    return fromRows(
      columns.split(','),
      rows.map(([, row = '']) => row.match(/\s*'[^']*'|[^,]+/g) ?? []),
    );
  });
  if (!isProse) return [...calls, ...inserts];
  const tables = (text.match(/(?:^\|.*\n?){3,}/gm) ?? []).flatMap((table) => {
    const [header = [], , ...rows] = table.split('\n').map((line) => line.split('|'));
    return fromRows(header, rows);
  });
  const lines = text.split('\n');
  const slashed = lines.flatMap((line, at) => {
    const isAboutAccounts = /passw|credential|log ?in|sign ?in|account/i.test(
      lines.slice(Math.max(0, at - 3), at + 1).join(),
    );
    const found = isAboutAccounts ? [...line.matchAll(SLASHED)] : [];
    return found.flatMap(([, user = '', password = '']) =>
      (A_LABEL.test(user) && /^pass(?:word)?\W*$/i.test(password)) || /\.\w{2,4}$/.test(password)
        ? []
        : account([user], withoutFullStop(password)),
    );
  });
  return [...calls, ...inserts, ...tables, ...slashed];
}

export function credentialsIn(file: string, text: string) {
  const isProse = PROSE_OR_SETTINGS.test(file);
  const keyed = (key: string) =>
    matches(text, new RegExp(`(?<![\\w.-])${key}${isProse ? STATES : GIVES + QUOTED}`, 'gi'));
  const passwords = [...keyed(PASSWORD_KEY), ...matches(text, HASHED)].filter(({ value }) => !A_LABEL.test(value));
  const signsInAs = isProse ? matches(text, /\bin (?:as|with) [*`"]{1,2}(?<value>[\w.-]+)[*`"]/gi) : [];
  const few = (found: Credential[]) => found.slice(0, 50);
  return {
    passwords: few(passwords),
    emails: few(matches(text, EMAIL)),
    names: few([...keyed(USER_KEY), ...signsInAs].filter(({ value }) => !/[@/]|^(?:username|e-?mail)$/i.test(value))),
    pairs: pairsIn(text, isProse),
  };
}
