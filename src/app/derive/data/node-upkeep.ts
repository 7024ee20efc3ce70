import { z } from 'zod';
import { AppFolder } from '../app-folder.ts';
import { configCode, jsonOf } from '../folder.ts';
import type { Package } from '../manifest.ts';
import type { PackageManager } from '../package-manager.ts';
import { programsRunBy } from '../script-calls.ts';
import { word } from '../shell.ts';
import { stepsIn, type Upkeep } from '../way.ts';

interface Commands {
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
/** These take their database from variables or from the app's own code, and so reach Looksee's. */
const FOLLOWS_THE_APP =
  /^(?:node|tsx|ts-node\S*|babel-node|vite-node|bun|tsc|knex|sequelize(?:-cli)?|typeorm\S*|mikro-orm|node-pg-migrate|db-migrate|migrate-mongo|kysely|drizzle-kit (?:migrate|push)|echo)(?: |$)/;

const prismaSettings = z.object({ prisma: z.object({ seed: z.string() }) });
const holds = async (app: AppFolder, pattern: string): Promise<boolean> => (await app.files(pattern)).length > 0;

/** The ORMs, each with the commands that it has for a package; undefined where the package does not use it. */
const ORMS: ((app: AppFolder) => Promise<Commands | undefined>)[] = [
  async function prisma(app) {
    if (!app.uses('prisma') && !app.uses('@prisma/client')) return undefined;
    const [schema] = await app.read(await app.files('**/*.prisma'));
    if (!schema) return undefined;
    const hasSeed =
      prismaSettings.safeParse(await jsonOf(app.folder, 'package.json')).success ||
      /\bseed:/.test(await configCode(app.folder, 'prisma.config'));
    return {
      generate: `prisma generate${/\btypedSql\b/.test(schema.text) ? ' --sql' : ''}`,
      migrate: (await holds(app, '**/migrations/*/migration.sql')) ? 'prisma migrate deploy' : 'prisma db push',
      seed: hasSeed ? 'prisma db seed' : undefined,
    };
  },
  async function drizzle(app) {
    if (!app.uses('drizzle-kit') || !(await configCode(app.folder, 'drizzle.config'))) return undefined;
    return {
      migrate: (await holds(app, '**/meta/_journal.json')) ? 'drizzle-kit migrate' : 'drizzle-kit push --force',
    };
  },
  async function knex(app) {
    const [file] = app.uses('knex') ? await app.files('**/knexfile.{js,cjs,mjs,ts}') : [];
    if (!file) return undefined;
    const tool = `knex${file.includes('/') ? ` --knexfile ${word(file)}` : ''}`;
    return {
      migrate: (await holds(app, '**/migrations/*.{js,cjs,mjs,ts}')) ? `${tool} migrate:latest` : undefined,
      seed: (await holds(app, '**/seeds/*.{js,cjs,mjs,ts}')) ? `${tool} seed:run` : undefined,
    };
  },
  async function sequelize(app) {
    if (!app.uses('sequelize-cli')) return undefined;
    return {
      migrate: (await holds(app, '**/migrations/*.{js,cjs}')) ? 'sequelize-cli db:migrate' : undefined,
      seed: (await holds(app, '**/seeders/*.{js,cjs}')) ? 'sequelize-cli db:seed:all' : undefined,
    };
  },
];

async function upkeepOf(app: AppFolder, manager: PackageManager): Promise<Upkeep> {
  const { folder, manifest } = app;
  const orm = (await Promise.all(ORMS.map((commandsOf) => commandsOf(app)))).find(Boolean) ?? {};
  const remarks: string[] = [];
  async function script(names: RegExp[], otherwise: string | undefined): Promise<string | undefined> {
    for (const name of names.flatMap((shape) => Object.keys(manifest.scripts).filter((each) => shape.test(each)))) {
      const programs = await programsRunBy({ folder, command: manifest.scripts[name] ?? '' });
      const isOwn = programs.length > 0 && programs.every(({ command }) => FOLLOWS_THE_APP.test(command));
      const isAboutData = name !== 'setup' || programs.some(({ command }) => /db|database|migrat/i.test(command));
      if (isOwn && isAboutData) return manager.run(name);
      if (!otherwise && isAboutData)
        remarks.push(`The script "${name}" is not run, since it may not use Looksee's database.`);
    }
    return otherwise && manager.exec(otherwise);
  }
  const seedFile = await app.first('seed.js', 'seeds.js', 'seeds/index.js', 'scripts/seed.js', 'db/seed.js');
  const seed = (await script(SEEDING, orm.seed)) ?? (seedFile && `node ${seedFile}`);
  return {
    generate: stepsIn(folder, orm.generate && manager.exec(orm.generate)),
    migrate: stepsIn(folder, await script(orm.migrate ? MIGRATING.slice(0, 1) : MIGRATING, orm.migrate)),
    seed: stepsIn(folder, seed),
    remarks,
  };
}

/** How a package, or those of its workspace that it needs, makes and fills its tables. */
export async function nodeUpkeep(app: AppFolder, libraries: Package[], manager: PackageManager): Promise<Upkeep> {
  const others = await Promise.all(libraries.map(({ folder }) => AppFolder.at(folder, app.project)));
  const all = await Promise.all([app, ...others].map((each) => upkeepOf(each, manager)));
  return {
    generate: all.flatMap(({ generate = [] }) => generate),
    migrate: all.find(({ migrate }) => migrate?.length)?.migrate,
    seed: all.find(({ seed }) => seed?.length)?.seed,
    remarks: all.flatMap(({ remarks = [] }) => remarks),
  };
}
