import type { AppFolder } from '../app-folder.ts';
import { shellWords } from '../command-line.ts';
import { configCode } from '../folder.ts';
import { readOtherFields } from '../manifest.ts';
import type { PackageManager } from '../package-manager.ts';
import { programsOfScript } from '../script-calls.ts';
import { word } from '../shell.ts';
import { type DataSetup, stepsIn } from '../stack.ts';
import { ownVariable } from './variables.ts';

interface DataCommands {
  generate?: string;
  migrate?: string;
  seed?: string;
}

const MIGRATING = [
  /^(?:db[:-])?(?:migrate|migrations?)(?:[:-](?:latest|up|run|deploy|db))?$|^(?:knex|typeorm|sequelize):migrate$/,
  /^(?:db|database)[:-]?(?:push|init|setup|schema|reset)$|^(?:init|setup|create|reset)[:-]?(?:db|database|tables)$/i,
  /^(?:setup|db:create)$/,
];
const SEEDING = [
  /^(?:db[:-])?seeds?(?:[:-]?(?:run|all|db|dev|data))?$|^data:import$|^(?:db[:-])?populate(?:[:-]?db)?$/i,
];
const MIGRATING_FILE =
  /^(?:[\w-]+\/){0,2}(?:(?:init|create|setup)[-_]?(?:db|database|tables?)|db[-_]?(?:init|setup)|migrate)\.[cm]?js$/i;
const SEEDING_FILE =
  /^(?:[\w-]+\/){0,2}(?:seed(?:s|er)?|populate)(?:[-_]?(?:db|data|database))?(?:\/index)?\.[cm]?js$/i;
/** These take their database from variables or from the app's own code, and so reach Looksee's. */
const FOLLOWS_THE_APP =
  /^(?:node|tsx|ts-node\S*|babel-node|vite-node|bun|tsc|knex|sequelize(?:-cli)?|typeorm\S*|mikro-orm|node-pg-migrate|db-migrate|migrate-mongo|kysely|drizzle-kit (?:migrate|push)|echo)(?: |$)/;

const hasFiles = async (app: AppFolder, pattern: string): Promise<boolean> => (await app.files(pattern)).length > 0;

/** The ORMs, each with the commands that it has for a package; undefined where the package does not use it. */
const ORMS: ((app: AppFolder) => Promise<DataCommands | undefined>)[] = [
  async function prisma(app) {
    if (!app.uses('prisma') && !app.uses('@prisma/client')) return undefined;
    const [schema] = await app.read(await app.files('**/*.prisma'));
    if (!schema) return undefined;
    const hasSeed =
      (await readOtherFields(app.folder)).prisma || /\bseed:/.test(await configCode(app.folder, 'prisma.config'));
    return {
      generate: `prisma generate${/\btypedSql\b/.test(schema.text) ? ' --sql' : ''}`,
      migrate: (await hasFiles(app, '**/migrations/*/migration.sql')) ? 'prisma migrate deploy' : 'prisma db push',
      seed: hasSeed ? 'prisma db seed' : undefined,
    };
  },
  async function drizzle(app) {
    if (!app.uses('drizzle-kit') || !(await configCode(app.folder, 'drizzle.config'))) return undefined;
    return {
      migrate: (await hasFiles(app, '**/meta/_journal.json')) ? 'drizzle-kit migrate' : 'drizzle-kit push --force',
    };
  },
  async function knex(app) {
    const [file] = app.uses('knex') ? await app.files('**/knexfile.{js,cjs,mjs,ts}') : [];
    if (!file) return undefined;
    const tool = `knex${file.includes('/') ? ` --knexfile ${word(file)}` : ''}`;
    return {
      migrate: (await hasFiles(app, '**/migrations/*.{js,cjs,mjs,ts}')) ? `${tool} migrate:latest` : undefined,
      seed: (await hasFiles(app, '**/seeds/*.{js,cjs,mjs,ts}')) ? `${tool} seed:run` : undefined,
    };
  },
  async function sequelize(app) {
    if (!app.uses('sequelize-cli')) return undefined;
    return {
      migrate: (await hasFiles(app, '**/migrations/*.{js,cjs}')) ? 'sequelize-cli db:migrate' : undefined,
      seed: (await hasFiles(app, '**/seeders/*.{js,cjs}')) ? 'sequelize-cli db:seed:all' : undefined,
    };
  },
];

/** A script that leaves its connection open runs until somebody ends it. */
const neverEnds = (code: string): boolean =>
  /\bmongoose\b|MongoClient|create(?:Connection|Pool)\(|new (?:pg\.)?Client\(/.test(code) &&
  !/\.(?:end|close|disconnect|destroy|exit)\b/.test(code);

/** The command for a file that is there to be run by hand: one of this name that the app does not load. */
async function looseScript(app: AppFolder, name: RegExp): Promise<string | undefined> {
  const sources = await app.sources();
  const file = sources.find((source) => name.test(source.name) && !neverEnds(source.text));
  const stem = /([\w-]+)(?:\/index)?\.\w+$/.exec(file?.name ?? '')?.[1];
  const loads = new RegExp(`(?:require\\(|from |import )["'][^"']*/${stem}(?:/index)?(?:\\.\\w+)?["']`);
  if (!file || sources.some((source) => source !== file && loads.test(source.text))) return undefined;
  const kind = /\bmongo/i.test(file.text) ? 'mongodb' : /["']pg["']/.test(file.text) && 'postgres';
  const takesAddress = kind && /\bargv(?:\[2\]|\.slice\(2\))/.test(file.text);
  return `node ${word(file.name)}${takesAddress ? ` ${ownVariable(kind, 'URL')}` : ''}`;
}

async function readDataSetup(app: AppFolder, manager: PackageManager): Promise<DataSetup> {
  const { folder, manifest } = app;
  const orm = (await Promise.all(ORMS.map((commandsOf) => commandsOf(app)))).find(Boolean) ?? {};
  const remarks: string[] = [];
  async function script(names: RegExp[], otherwise: string | undefined): Promise<string | undefined> {
    for (const name of names.flatMap((shape) => Object.keys(manifest.scripts).filter((each) => shape.test(each)))) {
      const programs = await programsOfScript(app, name);
      const isOwn = programs.length > 0 && programs.every(({ command }) => FOLLOWS_THE_APP.test(command));
      const isAboutData = name !== 'setup' || programs.some(({ command }) => /db|database|migrat/i.test(command));
      const files = await app.read(programs.flatMap(({ command }) => shellWords(command).slice(1)));
      if (isOwn && files.some(({ text }) => neverEnds(text))) {
        remarks.push(`The script "${name}" is not run, since it never closes its connection.`);
        continue;
      }
      if (isOwn && isAboutData) return manager.run(name);
      if (!otherwise && isAboutData)
        remarks.push(`The script "${name}" is not run, since it may not use Looksee's database.`);
    }
    return otherwise && manager.exec(otherwise);
  }
  const migrate = await script(orm.migrate ? MIGRATING.slice(0, 1) : MIGRATING, orm.migrate);
  const seed = await script(SEEDING, orm.seed);
  return {
    generate: stepsIn(folder, orm.generate && manager.exec(orm.generate)),
    migrate: stepsIn(folder, migrate),
    guessedMigrate: stepsIn(folder, !migrate && (await looseScript(app, MIGRATING_FILE))),
    seed: stepsIn(folder, seed ?? (await looseScript(app, SEEDING_FILE))),
    remarks,
  };
}

/** How a package, or those of its workspace that it needs, makes and fills its tables. */
export async function nodeDataSetup(packages: AppFolder[], manager: PackageManager): Promise<DataSetup> {
  const all = await Promise.all(packages.map((each) => readDataSetup(each, manager)));
  return {
    generate: all.flatMap(({ generate = [] }) => generate),
    migrate: all.find(({ migrate }) => migrate?.length)?.migrate,
    guessedMigrate: all.find(({ guessedMigrate }) => guessedMigrate?.length)?.guessedMigrate,
    seed: all.find(({ seed }) => seed?.length)?.seed,
    remarks: all.flatMap(({ remarks = [] }) => remarks),
  };
}
