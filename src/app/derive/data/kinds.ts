import type { EnvVariables } from '../../start/environment.ts';
import type { AppFolder } from '../app-folder.ts';
import { captures } from '../folder.ts';
import { requirementsOf } from '../interpreter.ts';
import type { DatabaseKind } from '../stack.ts';

interface DatabaseSigns {
  /** What addresses, images and ORMs call it. */
  name: RegExp;
  /** Its clients among the packages of npm, PyPI, RubyGems and Go. */
  driver: RegExp;
  /** Its use in code that declares no package for it. */
  code?: RegExp;
}

/** SQLite is first: an app that has it beside another uses it for development. */
const SIGNS: Record<DatabaseKind, DatabaseSigns> = {
  sqlite: {
    name: /^(?:(?:better-)?sqlite3?|file|libsql|turso)$/,
    driver: /^(?:(?:better-|aio)?sqlite3?|@libsql\/client)$|\/(?:go-)?sqlite3?$/,
    code: /["'`]sqlite3?(?:\+\w+)?:|\bsqlite3\.connect\(|\bnew SQLite3\(|["'](?:node|bun):sqlite["']/,
  },
  postgres: {
    name: /^(?:pg|pgsql|postgres(?:ql)?|postgis|pgvector|timescaledb)$/,
    driver:
      /^(?:pg|pg-promise|postgres|slonik|psycopg2?(?:-binary)?|asyncpg|pg8000)$|\/(?:lib\/pq|pgx(?:\/v\d+)?|driver\/postgres)$/,
    code: /["']pgsql:|\bpg_connect\(|^import psycopg/m,
  },
  mysql: {
    name: /^(?:mysql[2i]?|mariadb|trilogy|percona)$/,
    driver:
      /^(?:mysql2?|mariadb|promise-mysql|trilogy|mysqlclient|pymysql|aiomysql|mysql-connector(?:-python)?|flask-mysql(?:db)?)$|\/mysql$/,
    code: /["']mysql:|\bmysqli_(?:real_)?connect\s*\(|\bnew \\?mysqli\b|DB_TYPE['"],\s*['"]mysql|^import pymysql/im,
  },
  mongodb: {
    name: /^mongo(?:db)?$/,
    driver:
      /^(?:mongoose|mongodb|mongojs|monk|@nestjs\/mongoose|mongoid|(?:flask-)?(?:pymongo|mongoengine)|motor|beanie)$|\/mongo-driver/,
  },
  redis: {
    name: /^(?:rediss?|valkey|redis-stack(?:-server)?)$/,
    driver:
      /^(?:redis|ioredis|bull|bullmq|connect-redis|(?:django|channels|flask)-redis|sidekiq|rq)$|\/(?:go-redis|redigo)\b/,
  },
};
const KINDS = Object.keys(SIGNS) as DatabaseKind[];

const ORM_CONFIG =
  /\.prisma$|(?:^|\/)(?:knexfile|drizzle\.config|ormconfig|mikro-orm\.config|data-?source|database|config|db)\.\w+$/;
const ORM_CHOICE = /\b(?:client|dialect|type|provider|adapter)["']?\s*[:=]\s*["']?([\w-]+)/g;
const CHOICE_VARIABLE = /^(?:DB|DATABASE)_(?:CONNECTION|DIALECT|CLIENT|TYPE|DRIVER|ENGINE)$/;

export const isSql = (kind: DatabaseKind): boolean => kind !== 'mongodb' && kind !== 'redis';

export function kindNamed(name: string | undefined): DatabaseKind | undefined {
  return KINDS.find((kind) => SIGNS[kind].name.test(name?.toLowerCase() ?? ''));
}

/** The kind of database that an address such as `postgresql+asyncpg://…` leads to. */
export function kindAt(address: string | undefined): DatabaseKind | undefined {
  // `file://` is an address of any file.
  return kindNamed(/^(?!file:\/\/)(\w+)(?:\+\w+)?:(?:\/\/|.*\.(?:db|sqlite))/.exec(address ?? '')?.[1]);
}

/** The kinds that the app has a client for: the ones that it runs with, then any that it has for development. */
async function kindsWithDriver(app: AppFolder): Promise<DatabaseKind[]> {
  const [gemfile, goModule, sources] = await Promise.all([app.text('Gemfile'), app.text('go.mod'), app.sources()]);
  const packages = [
    ...Object.keys(app.manifest.dependencies),
    ...(await requirementsOf(app.folder)),
    ...captures(gemfile, /^\s*gem\s*\(?["']([\w-]+)/gm),
    ...captures(goModule, /^(?:require)?\s+(\S+) v\S+\s*$/gm),
  ];
  const hasDriver = (names: string[], kind: DatabaseKind) => names.some((name) => SIGNS[kind].driver.test(name));
  const inCode = (kind: DatabaseKind) => sources.some(({ text }) => SIGNS[kind].code?.test(text));
  return [
    ...KINDS.filter((kind) => hasDriver(packages, kind) || inCode(kind)),
    ...KINDS.filter((kind) => hasDriver(Object.keys(app.manifest.devDependencies), kind)),
  ];
}

/** The databases that these folders of one app use: at most one with SQL, and that one first. */
export async function kindsUsed(
  apps: AppFolder[],
  settings: EnvVariables,
  composed: DatabaseKind[],
): Promise<DatabaseKind[]> {
  const sources = (await Promise.all(apps.map((app) => app.sources()))).flat();
  const drivers = (await Promise.all(apps.map(kindsWithDriver))).flat();
  const configured = sources
    .filter(({ name }) => ORM_CONFIG.test(name))
    .flatMap(({ name, text }) =>
      captures(text, ORM_CHOICE)
        .flatMap((choice) => (choice === 'file' ? [] : (kindNamed(choice) ?? [])))
        // Only Prisma brings its own client.
        .filter((kind) => name.endsWith('.prisma') || drivers.includes(kind)),
    );
  const set = Object.entries(settings).flatMap(
    ([name, value]) => (CHOICE_VARIABLE.test(name) ? kindNamed(value) : kindAt(value)) ?? [],
  );
  const found = [...configured, ...set, ...composed.filter((kind) => drivers.includes(kind)), ...drivers];
  return [...found.filter(isSql).slice(0, 1), ...KINDS.filter((kind) => !isSql(kind) && found.includes(kind))];
}
