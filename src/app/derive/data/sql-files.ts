import path from 'node:path';
import type { AppFolder, NamedText } from '../app-folder.ts';
import { captures } from '../folder.ts';
import { word } from '../shell.ts';
import { type DatabaseKind, type FolderCommand, stepsIn } from '../stack.ts';

const NOT_FOR_A_START =
  /(?:^|[/._-])(?:down|drop|undo|rollback|uninstall|upgrade|updates?|quer(?:y|ies)|old|test|mssql|sqlsrv|oracle)[/._-]/i;
const OF_THE_OTHER: Partial<Record<DatabaseKind, RegExp>> = {
  mysql: /postgres|pgsql|sqlite/i,
  postgres: /mysql|mariadb|sqlite/i,
  sqlite: /postgres|pgsql|mysql|mariadb/i,
};
const CREATES = /\bCREATE\s+TABLE\s+(?:IF\s+NOT\s+EXISTS\s+)?([^\s(]+)/gi;
const CHANGES = /^\s*(?:INSERT\s+INTO|ALTER\s+TABLE|COPY\s|CREATE\s+(?:UNIQUE\s+)?(?:INDEX|VIEW|TYPE|EXTENSION))/im;
const PLACEHOLDER = /VALUES\s*\(\s*(?:\$\d|\?|\$\{|:\w)/i;

const inOrder = (one: NamedText, other: NamedText): number =>
  one.name.localeCompare(other.name, 'en', { numeric: true });

/** The SQL files that make the app's tables, then those that fill them. Of two dumps of one table, the first counts. */
export async function sqlFilesOf(app: AppFolder, kind: DatabaseKind): Promise<NamedText[]> {
  const names = (await app.files('**/*.sql')).filter(
    (name) => !NOT_FOR_A_START.test(name) && !OF_THE_OTHER[kind]?.test(name),
  );
  const made = new Set<string>();
  const [schemas, fillings]: [NamedText[], NamedText[]] = [[], []];
  for (const file of (await app.read(names)).sort(inOrder)) {
    const tables = captures(file.text, CREATES).map((table) => table.replace(/[`"]/g, '').toLowerCase());
    if (tables.some((table) => made.has(table)) || PLACEHOLDER.test(file.text)) continue;
    for (const table of tables) made.add(table);
    if (tables.length > 0 || /migrations?\//.test(file.name)) schemas.push(file);
    else if (CHANGES.test(file.text)) fillings.push(file);
  }
  return made.size > 0 ? [...schemas, ...fillings] : [];
}

/** Whether the app's own code runs a file, which would fail a second time. PHP has no start at which to do that. */
export function isRunByApp({ name, text }: NamedText, sources: NamedText[]): boolean {
  const base = path.posix.basename(name);
  return (
    !/IF (?:NOT )?EXISTS/i.test(text) && sources.some((each) => !each.name.endsWith('.php') && each.text.includes(base))
  );
}

/** The commands that make a SQLite file which the code names and the project does not hold, from its SQL files. */
export async function sqliteSetup(app: AppFolder): Promise<FolderCommand[]> {
  const sources = await app.sources();
  const named = /(?<![.+,] ?)["'`](?:sqlite:)?(?:\.\/)?(\w[\w./-]*\.(?:db|sqlite3?))["'`]/;
  const file = sources.map(({ text }) => named.exec(text)?.[1]).find(Boolean);
  if (!file || (await app.has(file)) || !(await app.has(path.dirname(file)))) return [];
  const scripts = (await sqlFilesOf(app, 'sqlite')).filter((script) => !isRunByApp(script, sources));
  return stepsIn(app.folder, ...scripts.map(({ name }) => `sqlite3 ${word(file)} < ${word(name)}`));
}

/** The database that SQL files choose for themselves. */
export function databaseChosenBy(files: NamedText[]): string | undefined {
  const choice = /^\s*(?:USE|\\c(?:onnect)?|CREATE\s+DATABASE(?:\s+IF\s+NOT\s+EXISTS)?)\s+[`"]?(\w[\w-]*)/im;
  return files.map(({ text }) => choice.exec(text)?.[1]).find(Boolean);
}
