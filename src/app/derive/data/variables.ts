import type { EnvVariables } from '../../start/environment.ts';
import type { DatabaseKind, Stack } from '../stack.ts';
import { isSql, kindAt, kindNamed } from './kinds.ts';

const PIECES = {
  URL: 'URL|URI|DSN|CONNECT(?:ION)?_?STRING|CONN_?STR(?:ING)?|STRING|CONNECT|UR[LI]_\\w+',
  HOST: 'HOST|HOSTNAME|SERVER|ADDR|ADDRESS|ENDPOINT',
  PORT: 'PORT',
  USER: 'USER|USER_?NAME',
  PASSWORD: 'PASS|PASSWORD|PASSWD|PWD|PW',
  DATABASE: 'NAME|DATABASE|DB|DB_?NAME',
  PATH: 'PATH|FILE|FILENAME|STORAGE',
} as const;
type AddressPart = keyof typeof PIECES;

const SUBJECT =
  '(DATABASE|DB|RDS|SQLITE|SQL|POSTGRES(?:QL)?|PG|MYSQL|MARIADB|MONGO(?:DB|LAB|HQ)?|ATLAS|REDIS(?:CLOUD|TOGO)?)';
const NAMINGS = Object.entries(PIECES).map(
  ([piece, words]) => [piece as AddressPart, new RegExp(`^(?:\\w+_)??${SUBJECT}(?:_\\w+?_|_)?(?:${words})$`)] as const,
);
const WHOLE_ADDRESS = /^(?:DSN|CONN(?:ECTION)?_?(?:STRING|URL|URI)|DIRECT_URL|MONGO(?:DB)?)$/;
/** These reach the browser, or belong to a service that is spoken to over HTTP. */
const NO_DATABASE =
  /^(?:VITE|REACT_APP|VUE_APP|GATSBY)_|PUBLIC_|FIREBASE|SUPABASE|UPSTASH|NOTION|DYNAMO|INFLUX|ELASTIC|COUCH|VECTOR|_REST_|_API_/;

/** How a run-book names a piece of the address of Looksee's own database. */
export const ownVariable = (kind: DatabaseKind, piece: AddressPart): string => `\${${kind.toUpperCase()}_${piece}}`;

/** The address of Looksee's own database, as a language's libraries read it. `scheme` may name a driver. */
export function databaseAddress(kind: DatabaseKind, language: Stack['language'], scheme?: string): string {
  const own = (piece: AddressPart) => ownVariable(kind, piece);
  if (kind === 'sqlite') {
    if (language === 'python' || language === 'php') return `${scheme ?? 'sqlite'}:///${own('PATH')}`;
    // Ruby refuses an address with a space, which the cache's path may have. A file of the checkout is as private.
    if (language === 'ruby') return 'sqlite3:looksee.sqlite3';
    return scheme ? `${scheme}:${own('PATH')}` : own('URL');
  }
  const [login, place] = [`${own('USER')}:${own('PASSWORD')}`, `${own('HOST')}:${own('PORT')}`];
  if (language === 'go' && kind === 'mysql') return `${login}@tcp(${place})/${own('DATABASE')}?parseTime=true`;
  if (!isSql(kind) || language === 'node') return own('URL');
  const usual = kind === 'postgres' ? 'postgresql' : language === 'ruby' ? 'mysql2' : 'mysql';
  return `${scheme ?? usual}://${login}@${place}/${own('DATABASE')}${language === 'go' ? '?sslmode=disable' : ''}`;
}

function pieceNamed(name: string): { subject: string; piece: AddressPart } | undefined {
  if (WHOLE_ADDRESS.test(name)) return { subject: name, piece: 'URL' };
  if (name === 'DATABASE') return { subject: name, piece: 'DATABASE' };
  for (const [piece, naming] of NAMINGS) {
    const subject = naming.exec(name)?.[1];
    if (subject) return { subject, piece };
  }
  return undefined;
}

function ownValueOf(
  name: string,
  value: string,
  kinds: DatabaseKind[],
  language: Stack['language'],
): string | undefined {
  const addressed = kindAt(value);
  if (addressed) {
    const kind = isSql(addressed) ? kinds.find(isSql) : kinds.find((each) => each === addressed);
    // The code adds the database's name itself.
    if (kind === 'mongodb' && /\/\/[^/]+\/$/.test(value))
      return `mongodb://${ownVariable(kind, 'HOST')}:${ownVariable(kind, 'PORT')}/`;
    return (
      kind && databaseAddress(kind, language, kind === addressed ? /^\w+\+\w+|^sqlite3?/.exec(value)?.[0] : undefined)
    );
  }
  const named = NO_DATABASE.test(name) || /^https?:/.test(value) ? undefined : pieceNamed(name);
  if (!named) return undefined;
  const { subject, piece } = named;
  const ofSubject = kindNamed(subject.replace(/^(?:ATLAS|MONGO\w*)$/, 'mongodb').replace(/^REDIS\w*/, 'redis'));
  const kind = ofSubject ?? kinds.find((each) => each !== 'redis');
  if (!kind || !kinds.includes(kind)) return undefined;
  if (kind === 'sqlite') {
    if (piece === 'URL') return /^[./\w-]+$/.test(value) ? ownVariable(kind, 'PATH') : databaseAddress(kind, language);
    // A file of the checkout is private as it is.
    return piece === 'PATH' && /^[/~]/.test(value) ? ownVariable(kind, 'PATH') : undefined;
  }
  if (piece === 'URL' || (name === 'DATABASE' && kind === 'mongodb')) return databaseAddress(kind, language);
  if (piece === 'PATH' || (kind === 'redis' && piece === 'DATABASE')) return undefined;
  const hasPort = piece === 'HOST' && (/:\d+$/.test(value) || name.endsWith('ADDR'));
  return ownVariable(kind, piece) + (hasPort ? `:${ownVariable(kind, 'PORT')}` : '');
}

/** Of the variables that an app has, with any value seen for them, those that say where its databases are, redirected. */
export function redirected(known: EnvVariables, kinds: DatabaseKind[], language: Stack['language']): EnvVariables {
  const entries = Object.entries(known).map(([name, value]) => [name, ownValueOf(name, value, kinds, language)]);
  return Object.fromEntries(entries.filter(([name, value]) => value && value !== `\${${name}}`));
}
