import { z } from 'zod';
import type { AppFolder } from '../app-folder.ts';
import { kindNamed } from '../data/kinds.ts';
import { databaseAddress } from '../data/variables.ts';
import { fromYaml } from '../folder.ts';
import { LOOPBACK, word } from '../shell.ts';
import { type DatabaseKind, type Stack, type StartMethod, stepsIn } from '../stack.ts';
import { withNodeAssets } from './node.ts';

/** Gems that are already installed need no network. */
const BUNDLE_INSTALL = '(bundle check || bundle install)';
const RUBY = { language: 'ruby', program: 'ruby' } as const;

const hasGem = async (app: AppFolder, name: string): Promise<boolean> =>
  new RegExp(`^\\s*gem\\s*\\(?["'](?:${name})["']`, 'm').test(await app.text('Gemfile'));

/** With Bundler where there is a Gemfile, and then with whatever versions of the gems are installed. */
async function rubyWays(
  app: AppFolder,
  wayWith: (prefix: string) => Partial<StartMethod> & Pick<StartMethod, 'serve'>,
): Promise<StartMethod[]> {
  const root = app.folder;
  const bare: StartMethod = { kind: 'interpreter', how: 'the gems that are installed', root, ...wayWith('') };
  if (!(await app.has('Gemfile'))) return [bare];
  return [
    { kind: 'development', how: 'with Bundler', root, install: BUNDLE_INSTALL, ...wayWith('bundle exec ') },
    bare,
  ];
}

const connection = z.object({ adapter: z.string() });
const databaseYml = z.object({
  development: z.union([connection.transform((primary) => ({ primary })), z.record(z.string(), connection)]),
});

/** The adapter of each database that `config/database.yml` gives the development environment. */
async function railsAdapters(app: AppFolder): Promise<[name: string, adapter: string][]> {
  const [file = ''] = await app.files('config/database.yml', 'config/database*{example,sample}*');
  const settings = fromYaml((await app.text(file)).replace(/<%=.*?%>/gs, 'x').replace(/<%.*?%>/gs, ''));
  return Object.entries(databaseYml.safeParse(settings).data?.development ?? {}).map(([name, { adapter }]) => [
    name,
    adapter,
  ]);
}

export const rails: Stack = {
  ...RUBY,
  name: 'Rails',
  role: 'server',
  usualPort: 3000,
  tool: /\b(?:rails (?:s|server)|puma|unicorn|thrust)\b/,
  recognises: async (app) => /\bRails::Application\b/.test(await app.text('config/application.rb')),
  async ways(app) {
    const { folder } = app;
    const rails = (await app.has('bin/rails')) ? 'ruby bin/rails' : 'bundle exec rails';
    const adapters = await railsAdapters(app);
    const kind = kindNamed(adapters[0]?.[1]);
    const addresses = (own: DatabaseKind) => {
      const address = databaseAddress(own, 'ruby', own === 'sqlite' ? undefined : adapters[0]?.[1]);
      const others = adapters.slice(1).map(([name]) => {
        return [`${name.toUpperCase()}_DATABASE_URL`, own === 'sqlite' ? `${address}.${name}` : address];
      });
      return { DATABASE_URL: address, ...Object.fromEntries(others) };
    };
    const way: StartMethod = {
      kind: 'development',
      how: 'development server',
      root: folder,
      install: (await app.has('Gemfile')) ? BUNDLE_INSTALL : undefined,
      build: stepsIn(
        folder,
        (await hasGem(app, 'tailwindcss-rails')) && `${rails} tailwindcss:build`,
        (await hasGem(app, 'dartsass-rails')) && `${rails} dartsass:build`,
      ),
      // A server that was ended leaves its file behind, and the user's own may hold the usual one.
      serve: {
        folder,
        command: `${rails} server --binding ${LOOPBACK} --port \${PORT} --pid tmp/pids/looksee-\${PORT}.pid`,
      },
      env: { RAILS_ENV: 'development', DISABLE_SPRING: '1' },
      dataSetup: {
        kinds: kind && [kind, ...((await hasGem(app, 'sidekiq|resque')) ? (['redis'] as const) : [])],
        variables: addresses,
        migrate: stepsIn(
          folder,
          kind && `${rails} ${(await app.has('db/schema.rb', 'db/structure.sql')) ? 'db:schema:load ' : ''}db:migrate`,
        ),
        seed: stepsIn(folder, (await app.has('db/seeds.rb')) && `${rails} db:seed`),
      },
    };
    return [await withNodeAssets(app, way, { ownTool: /\brails\b/ })];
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
  async ways(app) {
    const { folder } = app;
    const file = (await app.has('config.ru')) ? undefined : await sinatraFile(app);
    const viaRack = (await hasGem(app, 'puma'))
      ? `puma --bind tcp://${LOOPBACK}:\${PORT}`
      : `rackup -o ${LOOPBACK} -p \${PORT}`;
    const command = file ? `ruby ${word(file)} -o ${LOOPBACK} -p \${PORT}` : viaRack;
    const migrates = (await app.has('db/migrate')) && (await app.has('Rakefile'));
    const seeds = migrates && (await app.has('db/seeds.rb'));
    return rubyWays(app, (prefix) => ({
      serve: { folder, command: prefix + command },
      dataSetup: {
        migrate: stepsIn(folder, migrates && `${prefix}rake db:migrate`),
        seed: stepsIn(folder, seeds && `${prefix}rake db:seed`),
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
  ways: (app) =>
    rubyWays(app, (prefix) => ({
      serve: {
        folder: app.folder,
        command: `${prefix}jekyll serve --host ${LOOPBACK} --port \${PORT} --no-watch --baseurl ''`,
      },
      env: prefix ? undefined : { JEKYLL_NO_BUNDLER_REQUIRE: 'true' },
    })),
};
