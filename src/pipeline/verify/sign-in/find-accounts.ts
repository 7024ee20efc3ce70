// Finds the accounts that a project writes down: in its seed, README, example settings, fixtures and tests.
import { type Account, type Credential, credentialsIn } from './credentials.ts';

/** The likeliest to hold an account that exists come first. Any other code may seed one too. */
const SOURCES = [
  /seed|(?:^|[/_-])(?:init|populate|bootstrap|demo)[^/]*$|\.sql$/i,
  /(?:^|\/)(?:readme|install|getting.started|contributing)[^/]*$/i,
  /(?:^|[/._-])(?:example|sample|dist|template)(?:\.|$)|(?:^|\/)\.env|compose[^/]*\.ya?ml$/i,
  /fixture|factor(?:y|ies)|(?:^|\/)(?:users?|accounts?|people|db|data\w*)\.(?:json|ya?ml)$/i,
  /e2e|cypress|playwright/i,
  /^(?!.*(?:test|spec)).*\.(?:[cm]?[jt]s|py|rb|php|go|json|ya?ml|toml|ini)$/i,
  /\.(?:[cm]?[jt]sx?|py|rb|php|go|feature|md)$/i,
];
const NOT_THE_PROJECT =
  /(?:^|\/)(?:node_modules|vendor|dist|locales?|lang|i18n|translations?|\.github)\/|[.-](?:lock|min)\b|\/0001_initial\.py$/i;
/** Further apart than this, a user and a password are not of one record. */
const NEAR = 300;
const RECORD_END = /[}\]]\s*[,;)]|\n\s*\n|\n\s*- /g;
const MOST_SHARING = 3;

export const mayHoldAccounts = (file: string): boolean =>
  !NOT_THE_PROJECT.test(file) && SOURCES.some((source) => source.test(file));

export const userOf = ({ email, name }: Account): string => email ?? name ?? 'a visitor';

/** Labels mostly stand before what they label, and the user before the password. */
function distance(text: string, password: Credential, user: Credential): number {
  const [from, to] = [Math.min(password.at, user.at), Math.max(password.at, user.at)];
  if (to - from > NEAR) return Infinity;
  return (to - from) * (user.at > password.at ? 1.5 : 1) + (text.slice(from, to).match(RECORD_END)?.length ?? 0) * 100;
}

function nearest(text: string, password: Credential, users: Credential[]): Credential | undefined {
  const near = users.filter((user) => distance(text, password, user) < NEAR);
  return near.toSorted((one, other) => distance(text, password, one) - distance(text, password, other))[0];
}

function accountsOf(file: string, text: string) {
  const { passwords, emails, names, pairs } = credentialsIn(file, text);
  const claimed = new Set<Credential | undefined>();
  const own = passwords.map((password): Account => {
    const [email, name] = [nearest(text, password, emails), nearest(text, password, names)];
    claimed.add(email).add(name);
    return { email: email?.value, name: name?.value, password: password.value };
  });
  const users: Omit<Account, 'password'>[] = [
    ...emails.flatMap((one) => (claimed.has(one) ? [] : { email: one.value, name: nearest(text, one, names)?.value })),
    ...(emails.length > 0 ? [] : names.flatMap((one) => (claimed.has(one) ? [] : { name: one.value }))),
  ];
  return { own: [...pairs, ...own], users: users.slice(0, MOST_SHARING) };
}

/** The accounts in these files, the likeliest first. A password that stands alone goes with the seed's users. */
export function findAccounts(tree: Map<string, string>): Account[] {
  const rankOf = (file: string) => SOURCES.findIndex((source) => source.test(file));
  const files = [...tree]
    .filter(([file]) => mayHoldAccounts(file))
    .sort(([one], [other]) => rankOf(one) - rankOf(other));
  const read = files.map(([file, text]) => ({ rank: rankOf(file), ...accountsOf(file, text) }));
  const seeded = read.flatMap(({ rank, users }) => (rank === 0 || rank === 3 ? users : [])).slice(0, MOST_SHARING);
  const accounts = read.flatMap(({ rank, own, users }) => {
    const whole = own.filter(({ email, name }) => email ?? name);
    const alone = own.find((one) => !whole.includes(one));
    const { password } = alone ?? (rank === 0 ? own[0] : undefined) ?? {};
    const sharing = password && rank < 5 ? (users.length > 0 || !alone ? users : seeded) : [];
    const shared = sharing.map((user) => ({ ...user, password: password as string }));
    const isAdmin = (one: Account) => Number(/admin|root|owner/i.test(`${one.email} ${one.name}`));
    return [...[...whole, ...shared].sort((one, other) => isAdmin(other) - isAdmin(one)), ...(alone ? [alone] : [])];
  });
  const isSame = (one: Account, other: Account) =>
    one.password === other.password &&
    (one.email ?? other.email) === other.email &&
    (one.name ?? other.name) === other.name;
  const some = accounts.slice(0, 200);
  return some.filter(
    (account, at) => !some.slice(0, at).some((earlier) => isSame(account, earlier) && (account.email ?? account.name)),
  );
}
