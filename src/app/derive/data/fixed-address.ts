import type { NamedText } from '../app-folder.ts';
import { captures } from '../folder.ts';
import type { DatabaseKind } from '../stack.ts';
import { READS_VARIABLE } from '../variables-read.ts';
import { kindAt } from './kinds.ts';

const ADDRESS = /\b(\w+(?:\+\w+)?:\/\/[^\s"'`]+)/g;
const HOST = String.raw`([\w-]+(?:\.[\w-]+)+)`;
/** In code a host is quoted, or part of a PDO address; unquoted, it would be a name such as `config.host`. */
const HOST_IN_CODE = new RegExp(
  String.raw`(?:(?:host|server)(?:name)?["']?\]?\s*(?:=>|[:=,])\s*["']|sql:host=|mysqli(?:_connect)?\(\s*["'])${HOST}["';:]`,
  'gi',
);
const HOST_IN_SETTINGS = new RegExp(String.raw`host["']?\s*[:=]\s*["']?${HOST}`, 'gi');
const NOT_ELSEWHERE =
  /^(?:[^.]*|127\.[\d.]+|0\.0\.0\.0|host\.docker\.internal|.*(?:\b(?:example|your\w*|smtp|mail\w*)\b|[${}%<]).*)$/;
/** An address after a variable is only its default. */
const DEFAULT_OF_A_VARIABLE = new RegExp(String.raw`${READS_VARIABLE.source}.*(?:(?<=[|?,(]|\bor)\s+["'].*)?`, 'g');
const NEAR = 200;

const given = (names: string) =>
  new RegExp(String.raw`(?:${names})["']?\]?\s*(?:=>|[:=,])\s*(?:[\w.]+\s*(?:\|\||\?\?)\s*)?["'](\w[\w-]*)["']`, 'i');
const NAME_SETTINGS = [
  /\bdbname=(\w[\w-]*)/,
  /mysqli(?:_connect)?\s*\((?:[^,()]*,){3}\s*["'](\w[\w-]*)["']/i,
  /select_db\s*\((?:[^,()]*,)?\s*["'](\w[\w-]*)["']/,
  given(String.raw`(?:database|db)_?name|database|(?:\b|_)db`),
];
const USER_SETTINGS = [/\bdbname=.*\buser=(\w+)/, given(String.raw`\b(?:db_?)?user(?:name)?`)];

function addressesIn(text: string): URL[] {
  return captures(text, ADDRESS).flatMap((found) => (kindAt(found) && URL.canParse(found) ? new URL(found) : []));
}

/** The source that fixes the address of a database on another machine, so that no variable can lead the app away. */
export function remoteDatabaseIn(sources: NamedText[]): NamedText | undefined {
  return sources.find(({ name, text: whole }) => {
    const text = whole.replace(DEFAULT_OF_A_VARIABLE, '');
    const settings = [...text.matchAll(/\.(?:ya?ml|ini)$/.test(name) ? HOST_IN_SETTINGS : HOST_IN_CODE)].filter(
      ({ index }) => /database|db_?name|mysqli/i.test(text.slice(Math.max(0, index - NEAR), index + NEAR)),
    );
    const addressed = addressesIn(text).flatMap(({ href, hostname }) => (kindAt(href) === 'sqlite' ? [] : hostname));
    return [...addressed, ...settings.map(([, host = '']) => host)].some((host) => !NOT_ELSEWHERE.test(host));
  });
}

/** The names that the source itself gives a database on this machine and its user. */
export function namesFixedIn(sources: NamedText[], kind: DatabaseKind): { database?: string; user?: string } {
  const address = sources.flatMap(({ text }) => addressesIn(text)).find(({ href }) => kindAt(href) === kind);
  const [database, user] = [address?.pathname.slice(1), address?.username].map(
    (name) => /^\w[\w-]*$/.exec(name ?? '')?.[0],
  );
  if (database) return { database, user };
  for (const pattern of NAME_SETTINGS) {
    const text = sources.find(
      (source) => pattern.test(source.text) && /host|server|mysqli|pool/i.test(source.text),
    )?.text;
    if (!text) continue;
    const user = USER_SETTINGS.map((each) => each.exec(text)?.[1]).find(Boolean);
    return { database: pattern.exec(text)?.[1], user };
  }
  return {};
}
