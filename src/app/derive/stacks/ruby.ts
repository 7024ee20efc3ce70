import { z } from 'zod';
import type { AppFolder } from '../app-folder.ts';
import { kindNamed } from '../data/kinds.ts';
import { databaseAddress } from '../data/variables.ts';
import { fromYaml } from '../folder.ts';
import { LOOPBACK, word } from '../shell.ts';
import { type DatabaseKind, methodOf, type Recipe, type Stack } from '../stack.ts';
import { withNodeAssets } from './node.ts';

/** Gems that are already installed need no network. */
const BUNDLE_INSTALL = '(bundle check || bundle install)';
const RUBY = { language: 'ruby', program: 'ruby' } as const;

const hasGem = async (app: AppFolder, name: string): Promise<boolean> =>
  new RegExp(`^\\s*gem\\s*\\(?["'](?:${name})["']`, 'm').test(await app.text('Gemfile'));

/** With Bundler where there is a Gemfile, and then with whatever versions of the gems are installed. */
async function rubyMethods(app: AppFolder, recipeWith: (prefix: string) => Omit<Recipe, 'kind' | 'how'>) {
  const bare = methodOf(app, { kind: 'interpreter', how: 'the gems that are installed', ...recipeWith('') });
  if (!(await app.has('Gemfile'))) return [bare];
  const bundled = recipeWith('bundle exec ');
  return [methodOf(app, { kind: 'development', how: 'with Bundler', install: BUNDLE_INSTALL, ...bundled }), bare];
}

const connection = z.object({ adapter: z.string() });
const databaseYml = z.object({
  development: z.union([connection.transform((primary) => ({ primary })), z.record(z.string(), connection)]),
});

/** The databases that `config/database.yml` gives the development environment. */
async function railsDatabases(app: AppFolder): Promise<Record<string, { adapter: string }>> {
  const [file = ''] = await app.files('config/database.yml', 'config/database*{example,sample}*');
  const settings = fromYaml((await app.text(file)).replace(/<%=.*?%>/gs, 'x').replace(/<%.*?%>/gs, ''));
  return databaseYml.safeParse(settings).data?.development ?? {};
}

export const rails: Stack = {
  ...RUBY,
  name: 'Rails',
  role: 'server',
  usualPort: 3000,
  tool: /\b(?:rails (?:s|server)|puma|unicorn|thrust)\b/,
  recognises: async (app) => /\bRails::Application\b/.test(await app.text('config/application.rb')),
  async methods(app) {
    const rails = (await app.has('bin/rails')) ? 'ruby bin/rails' : 'bundle exec rails';
    const [primary, ...others] = Object.entries(await railsDatabases(app));
    const adapter = primary?.[1].adapter;
    const kind = kindNamed(adapter);
    const addresses = (own: DatabaseKind) => {
      const address = databaseAddress(own, 'ruby', own === 'sqlite' ? undefined : adapter);
      const addressOf = (name: string) => (own === 'sqlite' ? `${address}.${name}` : address);
      const named = others.map(([name]) => [`${name.toUpperCase()}_DATABASE_URL`, addressOf(name)]);
      return { DATABASE_URL: address, ...Object.fromEntries(named) };
    };
    const hasSchema = await app.has('db/schema.rb', 'db/structure.sql');
    const recipe: Recipe = {
      kind: 'development',
      how: 'development server',
      install: (await app.has('Gemfile')) ? BUNDLE_INSTALL : undefined,
      build: [
        (await hasGem(app, 'tailwindcss-rails')) && `${rails} tailwindcss:build`,
        (await hasGem(app, 'dartsass-rails')) && `${rails} dartsass:build`,
      ],
      // A server that was ended leaves its file behind, and the user's own may hold the usual one.
      serve: `${rails} server --binding ${LOOPBACK} --port \${PORT} --pid tmp/pids/looksee-\${PORT}.pid`,
      env: { RAILS_ENV: 'development', DISABLE_SPRING: '1' },
      dataSetup: {
        kinds: kind && [kind, ...((await hasGem(app, 'sidekiq|resque')) ? (['redis'] as const) : [])],
        variables: addresses,
        migrate: kind && `${rails} ${hasSchema ? 'db:schema:load ' : ''}db:migrate`,
        seed: (await app.has('db/seeds.rb')) && `${rails} db:seed`,
      },
    };
    return [await withNodeAssets(app, recipe, /\brails\b/)];
  },
};

async function sinatraFile(app: AppFolder): Promise<string | undefined> {
  const scripts = await app.read(await app.files('*.rb'));
  return scripts.find(({ text }) => /^require ["']sinatra["']/m.test(text))?.name;
}

export const rack: Stack = {
  ...RUBY,
  name: 'Rack',
  role: 'server',
  usualPort: 9292,
  tool: /\b(?:rackup|puma|unicorn|thin|shotgun|rerun|ruby)\b/,
  recognises: async (app) => (await app.has('config.ru')) || (await sinatraFile(app)) !== undefined,
  async methods(app) {
    const file = (await app.has('config.ru')) ? undefined : await sinatraFile(app);
    const viaRack = (await hasGem(app, 'puma'))
      ? `puma --bind tcp://${LOOPBACK}:\${PORT}`
      : `rackup -o ${LOOPBACK} -p \${PORT}`;
    const command = file ? `ruby ${word(file)} -o ${LOOPBACK} -p \${PORT}` : viaRack;
    const migrates = (await app.has('db/migrate')) && (await app.has('Rakefile'));
    const seeds = migrates && (await app.has('db/seeds.rb'));
    return rubyMethods(app, (prefix) => ({
      serve: prefix + command,
      dataSetup: {
        migrate: migrates && `${prefix}rake db:migrate`,
        seed: seeds && `${prefix}rake db:seed`,
      },
    }));
  },
};

export const jekyll: Stack = {
  ...RUBY,
  name: 'Jekyll',
  pagesOnly: true,
  role: 'frontend',
  tool: /\bjekyll\b/,
  recognises: async (app) =>
    (await app.has('_config.yml')) &&
    !app.uses('hexo') &&
    ((await app.has('_layouts', '_posts', '_includes')) || (await hasGem(app, 'jekyll|github-pages'))),
  // Its own server, unlike its build, has the pages link to this machine and not to the published site.
  methods: (app) =>
    rubyMethods(app, (prefix) => ({
      serve: `${prefix}jekyll serve --host ${LOOPBACK} --port \${PORT} --no-watch --baseurl ''`,
      env: prefix ? undefined : { JEKYLL_NO_BUNDLER_REQUIRE: 'true' },
    })),
};
