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
  const files = [
    ...kinds.map((kind) => (kind.startsWith('*') ? kind : `*.${kind}`)),
    ...NOT_THE_APP.flatMap((one) => [one, one.replace('**/', '')]),
  ];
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

/** Libraries that talk to a service by themselves. */
const SERVICES =
  'stripe|braintree|paypal|twilio|sendgrid|mailgun|postmark|aws|google-cloud|firebase|cloudinary|algolia|elastic|amqp|kafka';
/** How PHP, Ruby and Go open a connection or start a program, their database drivers apart. */
const CALLS_OUT = [
  /\b(?:curl_(?:multi_)?init|p?fsockopen|stream_socket_client|stream_context_create|socket_connect|(?:ftp|ldap|ssh2)_connect)\b/,
  /(?<![\w>:$.]|function |def )(?:mail|exec|system|passthru|shell_exec|popen|proc_open|spawn) ?\(/,
  /\b(?:file_get_contents|fopen|file|readfile|copy|get_headers)\(.*(?:https?:|ftp:|\$\w*(?:url|uri|endpoint|api))/i,
  /\b(?:SoapClient|PHPMailer|GuzzleHttp|HttpClient|Http::|Process::|new Process)/,
  /\b(?:Net::\w|Faraday|HTTParty|RestClient|HTTP\.(?:get|post)|URI\.open|open-uri|Open3|smtp_settings|(?:TCP|UNIX)?Socket\.(?:new|open|tcp))/,
  /\b(?:http\.(?:Get|Post|PostForm|Head|NewRequest\w*|Client|DefaultClient)|httputil\.\w+Proxy|\w+\.Dial\w*|exec\.Command\w*|smtp\.\w+)\b/,
  new RegExp(`(?:\\b(?:use|new|require)\\b.*|"[\\w./-]*)\\b(?:${SERVICES})`, 'i'),
];
const NAMES_HOST =
  /(?:host|server)\w*["']?\s*(?:=>|:=|[:=,])\s*["']?(?!127\.|0\.0\.|localhost)[a-z\d-]+(?:\.[a-z\d-]+){2,}["' ;]/i;

/** A file of such code that may reach a host, a program or one of these ports of this machine; undefined if none does. */
export async function fileThatCallsOut(
  context: GitContext,
  root: string,
  ports: number[],
  catchesPhpMail: boolean,
): Promise<string | undefined> {
  const lines = await linesWith(context, root, '[(:=.]|use|require', ['php', 'rb', 'go']);
  const [manifest] = await linesWith(context, root, SERVICES, ['*Gemfile', '*composer.json', '*go.mod']);
  // Any such code has these signs, so with none it could not be read.
  if (manifest || lines.length === 0) return manifest?.file ?? 'source that could not be searched';
  const namesPort = (line: string) =>
    /port|host/i.test(line) && ports.some((port) => port > 1023 && line.includes(`${port}`));
  const callsOut = (line: string) =>
    CALLS_OUT.some((pattern) => pattern.test(line)) || NAMES_HOST.test(line) || namesPort(line);
  const uncaught = (file: string, line: string) =>
    catchesPhpMail && file.endsWith('.php') ? line.replace(/\bmail ?\(/g, '(') : line;
  return lines.find(
    ({ file, line }) => !/^(?:bin|scripts?)\/|_test\.go$/.test(file) && callsOut(uncaught(file, line.slice(0, 500))),
  )?.file;
}

/** A file of such code that connects to a database on this machine by no variable; undefined if there is none. */
export async function fileWithLocalDatabase(context: GitContext, root: string): Promise<string | undefined> {
  const lines = await linesWith(context, root, THIS_MACHINE, UNWATCHED_SOURCE);
  const isAboutDatabase = (line: string) =>
    !/env|https?:|listen/i.test(line) &&
    /host|server|sql|postgres|mongo|redis|tcp\(/i.test(line.replace('localhost', ''));
  const isSocket = (file: string, line: string) =>
    file.endsWith('.php') && !/127\.0\.0\.1|pg_?(?:sql|connect)|host=localhost +\w+=/.test(line);
  return lines.find(({ file, line }) => isAboutDatabase(line) && !isSocket(file, line))?.file;
}

/** A file of such code that uses the driver of a database server. */
export async function fileThatNamesDriver(context: GitContext, root: string): Promise<string | undefined> {
  const pattern = '[Mm]y[Ss][Qq][Ll]|pg_|pgsql|pgx|PG[.:]|[Pp]ostgres|[Mm]ongo|[Rr]edis|[Mm]emcache';
  return (await linesWith(context, root, pattern, ['php', 'rb', 'go']))[0]?.file;
}
