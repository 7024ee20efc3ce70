import path from 'node:path';
import type { Database } from '../../core/runbook.ts';
import type { EnvVariables } from '../start/environment.ts';

/** One database server of one side. */
export interface DatabaseInstance {
  /** Private to it. Its files are in `data` there, and its socket beside that. */
  folder: string;
  port: number;
  database: string;
  user: string;
  password: string;
}

/** A program with its arguments. */
export type ProgramCall = [program: string, ...args: string[]];

export interface DatabaseServerKind {
  title: string;
  /** The server's program, under each of its names. */
  programs: string[];
  /** Where packages put it that leave it off the PATH. */
  folders: string[];
  usualPort: number;
  /** How addresses of this kind begin. */
  scheme: RegExp;
  packages: { apt: string; brew: string };
  /** It refuses to run as root. */
  dropsRoot?: boolean;
  socket?(instance: DatabaseInstance): string;
  url(instance: DatabaseInstance): string;
  /** The variables by which its clients find a server when they are given no address. */
  defaults?(instance: DatabaseInstance): EnvVariables;
  /** The shell command that makes its files, all in its data folder. `server` is the server's path. */
  create?(instance: DatabaseInstance, server: string): string;
  serve(instance: DatabaseInstance, server: string): ProgramCall;
  /** What it prints when it takes connections. */
  ready: RegExp;
  /** A client that runs the SQL of its input, under each of its names. */
  client?: { programs: string[]; args(instance: DatabaseInstance): string[] };
  /** Makes a dump from another make or version fit. */
  adapt?(sql: string): string;
  /** The official image, with what makes it take any password. */
  container(instance: DatabaseInstance): { image: string; env: EnvVariables; args?: string[] };
}

export const quote = (call: ProgramCall): string => call.map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(' ');
export const dataOf = ({ folder }: DatabaseInstance) => path.join(folder, 'data');
const login = ({ user, password, port, database }: DatabaseInstance) =>
  `${user}:${password}@127.0.0.1:${port}/${database}`;
const beside = (server: string, name: string) => path.join(path.dirname(server), name);
const BREW = ['/opt/homebrew/opt', '/usr/local/opt'];
const mysqlSocket = ({ folder }: DatabaseInstance) => path.join(folder, 'mysql.sock');

const postgres: DatabaseServerKind = {
  title: 'PostgreSQL',
  programs: ['postgres'],
  folders: [
    '/usr/lib/postgresql/*/bin',
    '/usr/pgsql-*/bin',
    '/Applications/Postgres.app/Contents/Versions/*/bin',
    ...BREW.map((prefix) => `${prefix}/postgresql*/bin`),
  ],
  usualPort: 5432,
  scheme: /^postgres(?:ql)?(?:\+\w+)?:/,
  packages: { apt: 'postgresql', brew: 'postgresql' },
  dropsRoot: true,
  socket: ({ folder }) => folder,
  url: (instance) => `postgresql://${login(instance)}`,
  defaults: ({ port, user, password, database }) => ({
    PGHOST: '127.0.0.1',
    PGPORT: String(port),
    PGUSER: user,
    PGPASSWORD: password,
    PGDATABASE: database,
  }),
  create(instance, server) {
    const { user, database } = instance;
    const statements = [
      ...(user === 'postgres' ? [] : [`CREATE ROLE "${user}" SUPERUSER LOGIN`]),
      ...(database === 'postgres' ? [] : [`CREATE DATABASE "${database}" OWNER "${user}"`]),
    ];
    const options = ['--auth=trust', '--username=postgres', '--encoding=UTF8', '--no-locale', '--no-sync'];
    const inData = (name: string) => path.join(dataOf(instance), name);
    const subject = ['-subj', '/CN=localhost', '-keyout', inData('server.key'), '-out', inData('server.crt')];
    const newKey = ['-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:prime256v1'];
    const certify = quote(['openssl', 'req', '-x509', '-nodes', ...newKey, ...subject]);
    return [
      quote([beside(server, 'initdb'), ...options, '--wal-segsize=1', '-D', dataOf(instance)]),
      `${quote(['printf', '%s\\n', ...statements])} | ${quote([server, '--single', '-F', '-D', dataOf(instance), 'postgres'])}`,
      // Apps that are written for a hosted database insist on TLS.
      `if ${certify}; then chmod 600 ${quote([inData('server.key')])}; echo ssl=on >> ${quote([inData('postgresql.conf')])}; fi`,
    ].join(' && ');
  },
  serve: (instance, server) => [
    server,
    ...['-D', dataOf(instance), '-p', String(instance.port), '-h', '127.0.0.1', '-k', instance.folder, '-F'],
    ...['-c', 'shared_buffers=32MB', '-c', 'timezone=UTC'],
  ],
  ready: /database system is ready to accept connections/,
  client: {
    programs: ['psql'],
    args: ({ port, user, database }) => ['-Xq', '-h', '127.0.0.1', '-p', String(port), '-U', user, database],
  },
  container: ({ user, database }) => ({
    image: 'postgres:17-alpine',
    env: { POSTGRES_USER: user, POSTGRES_DB: database, POSTGRES_HOST_AUTH_METHOD: 'trust' },
  }),
};

const isMariaDb = (server: string) => path.basename(server) === 'mariadbd';
const mysqlInit = (instance: DatabaseInstance) => path.join(dataOf(instance), 'init.sql');
const mysqlOptions = (instance: DatabaseInstance, server: string) => [
  '--no-defaults',
  `--datadir=${dataOf(instance)}`,
  // As it starts, it deletes the temporary tables that it finds, also those of another server.
  `--tmpdir=${instance.folder}`,
  ...(process.getuid?.() === 0 ? ['--user=root'] : []),
  ...(isMariaDb(server) ? ['--innodb-log-file-size=4M', '--innodb-buffer-pool-size=32M'] : []),
];

const mysql: DatabaseServerKind = {
  title: 'MySQL or MariaDB',
  programs: ['mariadbd', 'mysqld'],
  folders: [
    '/usr/sbin',
    '/usr/libexec',
    '/usr/local/mysql/bin',
    ...BREW.map((prefix) => `${prefix}/{mariadb,mysql}*/bin`),
  ],
  usualPort: 3306,
  scheme: /^(?:mysql2?|mariadb)(?:\+\w+)?:/,
  packages: { apt: 'mariadb-server', brew: 'mariadb' },
  socket: mysqlSocket,
  url: (instance) => `mysql://${login(instance)}`,
  defaults: (instance) => ({ MYSQL_TCP_PORT: String(instance.port), MYSQL_UNIX_PORT: mysqlSocket(instance) }),
  create(instance, server) {
    const { database, user, password } = instance;
    const account = `'${user}'@'%'`;
    // MariaDB can do without accounts. MySQL would then close its port.
    const accounts = isMariaDb(server)
      ? []
      : [`CREATE USER IF NOT EXISTS ${account} IDENTIFIED BY '${password}';`, `GRANT ALL ON *.* TO ${account};`];
    const statements = [`CREATE DATABASE IF NOT EXISTS \`${database}\` CHARACTER SET utf8mb4;`, ...accounts];
    const install: ProgramCall = isMariaDb(server)
      ? [beside(server, '../bin/mariadb-install-db'), ...mysqlOptions(instance, server), '--skip-test-db']
      : [server, ...mysqlOptions(instance, server), '--initialize-insecure'];
    return `${quote(install)} && ${quote(['printf', '%s\\n', ...statements])} > ${quote([mysqlInit(instance)])}`;
  },
  serve: (instance, server) => [
    server,
    ...mysqlOptions(instance, server),
    ...[`--port=${instance.port}`, '--bind-address=127.0.0.1', `--socket=${mysqlSocket(instance)}`],
    ...[`--init-file=${mysqlInit(instance)}`, `--tmpdir=${instance.folder}`, `--secure-file-priv=${instance.folder}`],
    ...['--character-set-server=utf8mb4', '--innodb-flush-log-at-trx-commit=0'],
    ...(isMariaDb(server) ? ['--skip-grant-tables'] : ['--mysqlx=OFF', '--skip-log-bin']),
  ],
  ready: /ready for connections/,
  client: {
    programs: ['mariadb', 'mysql'],
    args: ({ port, user, password, database }) => [
      ...['--no-defaults', '--force', '--host=127.0.0.1', `--port=${port}`, '--default-character-set=utf8mb4'],
      ...[`--user=${user}`, `--password=${password}`, database],
    ],
  },
  // MySQL passes over a column's REFERENCES, where MariaDB would want the other table to be there first.
  adapt: (sql) => `SET foreign_key_checks = 0; ${sql.replace(/\butf8mb4_(?:0900|uca1400)_\w+/g, 'utf8mb4_unicode_ci')}`,
  container: ({ database }) => ({
    image: 'mariadb:11',
    env: { MARIADB_ALLOW_EMPTY_ROOT_PASSWORD: '1', MARIADB_DATABASE: database },
    args: ['--skip-grant-tables'],
  }),
};

const mongodb: DatabaseServerKind = {
  title: 'MongoDB',
  programs: ['mongod'],
  folders: BREW.map((prefix) => `${prefix}/mongodb-community*/bin`),
  usualPort: 27_017,
  scheme: /^mongodb(?:\+srv)?:/,
  packages: { apt: 'mongodb-org-server', brew: 'mongodb/brew/mongodb-community' },
  url: ({ port, database }) => `mongodb://127.0.0.1:${port}/${database}`,
  serve: (instance, server) => [
    server,
    ...['--dbpath', dataOf(instance), '--port', String(instance.port), '--bind_ip', '127.0.0.1', '--nounixsocket'],
    ...['--wiredTigerCacheSizeGB', '0.25', '--setParameter', 'diagnosticDataCollectionEnabled=false'],
    // Its journal would otherwise take 300 MB, for every copy.
    ...['--wiredTigerEngineConfigString', 'log=(file_max=2MB,prealloc=false)'],
  ],
  ready: /[Ww]aiting for connections/,
  container: () => ({ image: 'mongo:8', env: {} }),
};

const redis: DatabaseServerKind = {
  title: 'Redis',
  programs: ['redis-server', 'valkey-server'],
  folders: BREW.map((prefix) => `${prefix}/{redis,valkey}*/bin`),
  usualPort: 6379,
  scheme: /^rediss?:/,
  packages: { apt: 'redis-server', brew: 'redis' },
  url: ({ port }) => `redis://127.0.0.1:${port}`,
  // With a save point, it writes its data out when it is ended.
  serve: (instance, server) => [
    server,
    ...['--port', String(instance.port), '--bind', '127.0.0.1', '--dir', dataOf(instance), '--save', '86400', '1'],
  ],
  ready: /[Rr]eady to accept connections/,
  container: () => ({ image: 'redis:7-alpine', env: {} }),
};

export const SERVER_KINDS: Record<Exclude<Database['kind'], 'sqlite'>, DatabaseServerKind> = {
  postgres,
  mysql,
  mongodb,
  redis,
};

export const STORE_PORTS: number[] = Object.values(SERVER_KINDS).map(({ usualPort }) => usualPort);
