import type { AppFolder } from '../app-folder.ts';
import { configCode } from '../folder.ts';
import { dependenciesOf } from '../manifest.ts';
import type { Scripts } from '../scripts.ts';
import { ADDRESS, LOOPBACK, serveFiles, word } from '../shell.ts';
import { angularOutput } from './angular.ts';
import { type NodeRecipe, nodeStack } from './node.ts';

const VITE_ADDRESS = `${ADDRESS} --strictPort`;
/** With `127.0.0.1`, Next takes its middleware's rewrites for another host's. */
const NEXT_ADDRESS = '--hostname localhost --port ${PORT}';
const VITE_DEV = /^vite(?: (?:dev|serve))?(?: -|$)/;
const ASTRO_WITHOUT_PREVIEW = /@astrojs\/(?:vercel|netlify|cloudflare)/;

/** The bundler then only builds the pages, which the package's own server serves beside its API. */
const startsOwnServer = ({ manifest }: AppFolder): boolean =>
  /\b(?:node|nodemon|tsx|bun) (?!\S*node_modules|run )/.test(manifest.scripts.start ?? '');

async function viteRecipe(app: AppFolder, scripts: Scripts): Promise<NodeRecipe> {
  // A build for a whole address would load its scripts from the deployed site, and not from the change.
  const base = /\bbase:[^\n]*?["'`]https?:\/\//.test(await configCode(app.folder, 'vite.config')) ? ' --base=/' : '';
  return {
    build: scripts.build('vite build', `--sourcemap${base}`),
    production: scripts.serve('vite preview', VITE_ADDRESS + base),
    development: scripts.serve('vite', VITE_ADDRESS, VITE_DEV),
  };
}

export const next = nodeStack({
  name: 'Next',
  usualPort: 3000,
  tool: /^next\b/,
  // A library of components depends on the framework too, and has no pages.
  recognises: async (app) =>
    app.uses('next') && (app.runs(/\bnext\b/) || (await app.has('app', 'pages', 'src/app', 'src/pages'))),
  async recipe(app, scripts) {
    const config = await configCode(app.folder, 'next.config');
    const exportFolder = /\bdistDir:\s*["']([^"']+)/.exec(config)?.[1] ?? 'out';
    const isExported = /\boutput:\s*["']export["']/.test(config);
    return {
      build: scripts.build('next build'),
      production: isExported ? serveFiles(exportFolder) : scripts.serve('next start', NEXT_ADDRESS),
      development: scripts.serve('next dev', NEXT_ADDRESS),
      // In a production build it refuses every host that it is not told to trust.
      env: app.uses('next-auth') ? { AUTH_TRUST_HOST: 'true' } : undefined,
    };
  },
});

export const nuxt = nodeStack({
  name: 'Nuxt',
  usualPort: 3000,
  tool: /^nux[ti]\b/,
  recognises: (app) => app.uses('nuxt') && !app.uses('@nuxt/module-builder'),
  recipe(app, scripts) {
    const isSecond = /^\D*2\./.test(dependenciesOf(app).nuxt ?? '');
    const address = isSecond ? NEXT_ADDRESS : ADDRESS;
    const server = isSecond ? scripts.serve('nuxt start', address) : 'node .output/server/index.mjs';
    const isGenerated = /\bnux[ti] generate\b/.test(app.manifest.scripts.build ?? '');
    return {
      build: scripts.build('nuxt build'),
      production: isGenerated ? serveFiles(isSecond ? 'dist' : '.output/public') : server,
      development: scripts.serve('nuxt dev', address),
      env: { HOST: LOOPBACK },
    };
  },
});

export const astro = nodeStack({
  name: 'Astro',
  usualPort: 4321,
  tool: /^astro\b/,
  recognises: async (app) => app.uses('astro') && (app.runs(/\bastro (?:dev|build)/) || (await app.has('src/pages'))),
  async recipe({ folder }, scripts) {
    const lacksPreview = ASTRO_WITHOUT_PREVIEW.test(await configCode(folder, 'astro.config'));
    return {
      build: scripts.build('astro build'),
      production: lacksPreview ? undefined : scripts.serve('astro preview', ADDRESS),
      development: scripts.serve('astro dev', ADDRESS),
    };
  },
});

export const svelteKit = nodeStack({
  name: 'SvelteKit',
  usualPort: 5173,
  tool: /^(?:vite|svelte-kit)\b/,
  recognises: (app) => app.uses('@sveltejs/kit'),
  recipe: viteRecipe,
});

export const angular = nodeStack({
  name: 'Angular',
  usualPort: 4200,
  tool: /^ng\b/,
  recognises: async ({ folder }) => (await angularOutput(folder)) !== undefined,
  async recipe({ folder }, scripts) {
    const { browser = 'dist', server } = (await angularOutput(folder)) ?? {};
    return {
      build: scripts.build('ng build', '--source-map'),
      production: server ? `node ${word(server)}` : serveFiles(browser, { singlePage: true }),
      development: scripts.serve('ng serve', ADDRESS),
      // The built server refuses every host that it is not told of.
      env: server ? { NG_ALLOWED_HOSTS: `localhost,${LOOPBACK}` } : undefined,
    };
  },
});

export const reactRouter = nodeStack({
  name: 'React Router',
  usualPort: 5173,
  tool: /^react-router\b/,
  recognises: (app) => app.uses('@react-router/dev'),
  async recipe({ folder }, scripts) {
    const config = await configCode(folder, 'react-router.config');
    const output = /\bbuildDirectory:\s*["']([^"']+)/.exec(config)?.[1] ?? 'build';
    const server = scripts.run('start') ?? scripts.serve('react-router-serve', word(`${output}/server/index.js`));
    return {
      build: scripts.build('react-router build', '--sourcemapClient'),
      production: /\bssr:\s*false/.test(config) ? serveFiles(`${output}/client`, { singlePage: true }) : server,
      development: scripts.serve('react-router dev', VITE_ADDRESS),
      env: { HOST: LOOPBACK },
    };
  },
});

export const createReactApp = nodeStack({
  name: 'Create React App',
  pagesOnly: true,
  usualPort: 3000,
  tool: /^(?:react-scripts|craco|react-app-rewired)\b/,
  recognises: (app) => app.uses('react-scripts'),
  recipe: (_, scripts) => ({
    build: scripts.build('react-scripts build'),
    production: serveFiles('build', { singlePage: true }),
    development: scripts.run(scripts.endingIn(/^(?:react-scripts|craco|react-app-rewired)\b.* start/) ?? 'start'),
    // Under CI it turns warnings into errors. `homepage` would have the pages look for their scripts elsewhere.
    env: { HOST: LOOPBACK, CI: 'false', PUBLIC_URL: '/' },
  }),
});

export const vite = nodeStack({
  name: 'Vite',
  pagesOnly: true,
  usualPort: 5173,
  tool: /^vite\b/,
  async recognises(app) {
    if (startsOwnServer(app)) return false;
    if (!app.uses('vite') && !app.runs(/\bvite\b/)) return false;
    const config = await configCode(app.folder, 'vite.config');
    if (/\blib:\s*\{/.test(config)) return false;
    return /\broot:/.test(config) || (await app.has('index.html'));
  },
  recipe: viteRecipe,
});

export const vueCli = nodeStack({
  name: 'Vue CLI',
  pagesOnly: true,
  usualPort: 8080,
  tool: /^vue-cli-service\b/,
  recognises: (app) => app.uses('@vue/cli-service') && !startsOwnServer(app),
  async recipe({ folder }, scripts) {
    const config = await configCode(folder, 'vue.config');
    const output = /\boutputDir:\s*["']([^"']+)/.exec(config)?.[1] ?? 'dist';
    const hasBasePath = /\b(?:publicPath|baseUrl):(?!\s*["']\.?\/?["'])/.test(config);
    return {
      build: scripts.build('vue-cli-service build'),
      // Built pages look for their files under that path, and only the development server has them there.
      production: hasBasePath ? undefined : serveFiles(output, { singlePage: true }),
      development: scripts.serve('vue-cli-service serve', ADDRESS),
    };
  },
});

const PARCEL_SERVES = /^parcel(?! (?:build|watch))/;

export const parcel = nodeStack({
  name: 'Parcel',
  pagesOnly: true,
  usualPort: 1234,
  tool: /^parcel\b/,
  recognises: async (app) =>
    (app.uses('parcel') || app.uses('parcel-bundler')) &&
    !startsOwnServer(app) &&
    (app.runs(/\bparcel .*\.(?:html|pug)/) || (await app.has('index.html', 'src/index.html'))),
  async recipe(app, scripts) {
    const script = scripts.lastCommand(scripts.endingIn(PARCEL_SERVES));
    const page = /\s([\w./*-]+\.(?:html|pug))/.exec(script)?.[1] ?? (await app.first('src/index.html', 'index.html'));
    const build = app.manifest.scripts.build ?? '';
    const output = /\s(?:--dist-dir|--out-dir|-d)[ =]([\w./-]+)/.exec(build)?.[1] ?? 'dist';
    const hasBasePath = /--public-url[ =]["']?(?:\/\w|http)/.test(build);
    return {
      build: scripts.build(`parcel build ${word(page ?? '.')}`),
      production: hasBasePath ? undefined : serveFiles(output, { singlePage: true }),
      development: scripts.serve(`parcel ${word(page ?? '.')}`, ADDRESS, PARCEL_SERVES),
    };
  },
});

const WEBPACK_SERVES = /^webpack(?:-dev-server|(?:-cli)? (?:serve|server|s))\b/;

export const webpack = nodeStack({
  name: 'webpack',
  pagesOnly: true,
  usualPort: 8080,
  tool: /^webpack\b/,
  recognises: (app) =>
    !startsOwnServer(app) &&
    (app.runs(/\bwebpack(?:-dev-server| serve)/) || (app.uses('webpack') && app.uses('html-webpack-plugin'))),
  // Only running its configuration tells where a build goes and which other files are served, so its server comes first.
  recipe(_, scripts) {
    const script = scripts.endingIn(WEBPACK_SERVES);
    const maps = /\s(?:--devtool|-d)\b/.test(scripts.lastCommand(script ?? 'build')) ? '' : '--devtool source-map';
    if (!script) return { build: scripts.build('webpack', maps), production: serveFiles('dist', { singlePage: true }) };
    return { development: scripts.manager.run(script, maps), env: { HOST: LOOPBACK } };
  },
});
