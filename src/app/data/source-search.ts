import type { NamedValue } from '../../core/secrets.ts';
import { type GitContext, git } from '../../host/git.ts';
import { gitIn } from '../../host/git-objects.ts';

const NOT_THE_APP = ['vendor', 'node_modules', 'test', 'tests', 'spec', 'docs'].map((name) => `:!:**/${name}/**`);
/** Their connections are not seen, so their source is all there is to go by. */
const UNWATCHED_SOURCE = ['php', 'rb', 'go', 'sh', 'prisma', 'java', 'kt', 'cs', 'rs', 'ex', 'exs'];
const WATCHED_SOURCE = ['js', 'cjs', 'mjs', 'jsx', 'ts', 'mts', 'tsx', 'vue', 'svelte', 'astro', 'py'];
const THIS_MACHINE = 'localhost|127\\.0\\.0\\.1';
const COMMENT = /^\s*(?:#|\/\/|\/?\*|--)/;

/** The lines of a checkout's code that match, each with its file. */
async function linesWith(context: GitContext, root: string, pattern: string, kinds: string[]) {
  const files = [...kinds.map((kind) => `*.${kind}`), ...NOT_THE_APP.flatMap((one) => [one, one.replace('**/', '')])];
  const grep = ['grep', '-IzE', '--no-color', '--no-line-number', '-e', pattern];
  // It exits with 1 when it finds nothing.
  const found = await git(gitIn(context, root), ...grep, '--', ...files).catch(() => '');
  const rows = found.split('\n').map((row) => row.split('\0'));
  return rows.flatMap(([file = '', line]) => (line && !COMMENT.test(line) ? { file, line } : []));
}

/** Those of these variables that the code names. */
export async function namedInSource(context: GitContext, root: string, names: string[]): Promise<string[]> {
  const plain = names.filter((name) => /^\w+$/.test(name));
  const lines =
    plain.length > 0 ? await linesWith(context, root, plain.join('|'), [...WATCHED_SOURCE, ...UNWATCHED_SOURCE]) : [];
  return plain.filter((name) => lines.some(({ line }) => line.split(/\W+/).includes(name)));
}

/** The addresses of stores that are written in code whose connections cannot be watched, each under its file's name. */
export async function addressesInSource(context: GitContext, root: string): Promise<NamedValue[]> {
  const pattern = `(sql|postgres|mongodb|redis)[a-z+]*:|${THIS_MACHINE}`;
  const lines = await linesWith(context, root, pattern, UNWATCHED_SOURCE);
  return lines.flatMap(({ file, line }): NamedValue[] => {
    // A fall-back counts only where the variable is missing, and the variables are read apart.
    if (/env/i.test(line)) return [];
    const [url] = /\b(?:postgres|mysql|mongodb|redis)[a-z+]*:\/\/(?:[^\s'"@]*@)?[\w.-]+(?::\d+)?/.exec(line) ?? [];
    const [, driver, host, port] = /\b(my|pg)sql:host=([\w.-]+)(?:.*port=(\d+))?/.exec(line) ?? [];
    const [, local] =
      /(?:connect|open|dial|tcp)\w*\W+(?:\w+\W+)?(?:localhost|127\.0\.0\.1)\W{1,12}(\d{4,5})\b/i.exec(line) ?? [];
    // For PHP, MySQL at `localhost` is a socket, which leads to the side's own database.
    const dsn =
      host &&
      !(driver === 'my' && host === 'localhost') &&
      `${driver === 'my' ? 'mysql' : 'postgres'}://${host}:${port ?? ''}`;
    const address = url ?? (dsn || (local && `jdbc://localhost:${local}`));
    return address ? [[file, address]] : [];
  });
}

/** A file of such code that connects to a database on this machine by no variable; undefined if there is none. */
export async function fileWithLocalDatabase(context: GitContext, root: string): Promise<string | undefined> {
  const lines = await linesWith(context, root, THIS_MACHINE, UNWATCHED_SOURCE);
  const isAboutDatabase = (line: string) =>
    !/env|https?:|listen/i.test(line) &&
    /host|server|sql|postgres|mongo|redis|tcp\(/i.test(line.replace('localhost', ''));
  const isSocket = (file: string, line: string) =>
    file.endsWith('.php') && !/127\.0\.0\.1|pg_?(?:sql|connect)/.test(line);
  return lines.find(({ file, line }) => isAboutDatabase(line) && !isSocket(file, line))?.file;
}
