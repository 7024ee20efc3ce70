import { angularOutput } from './angular.ts';
import { configCode, firstPresent } from './folder.ts';
import { dependenciesOf, type Package } from './manifest.ts';
import type { Scripts } from './scripts.ts';
import { LOOPBACK, serveFiles, word } from './shell.ts';

/** How one package is built and served, in commands for its own folder. */
export interface Recipe {
  production?: { build?: string; serve: string };
  development?: string;
  env?: Record<string, string>;
}

export interface Framework {
  name: string;
  recognises(app: Package): boolean | Promise<boolean>;
  recipe(app: Package, scripts: Scripts): Recipe | Promise<Recipe>;
}

const ADDRESS = `--host ${LOOPBACK} --port \${PORT}`;
const VITE_ADDRESS = `${ADDRESS} --strictPort`;
const NEXT_ADDRESS = `--hostname ${LOOPBACK} --port \${PORT}`;
const VITE_DEV = /^vite(?: (?:dev|serve))?(?: -|$)/;
const ASTRO_WITHOUT_PREVIEW = /@astrojs\/(?:vercel|netlify|cloudflare)/;

const uses = (app: Package, name: string): boolean => name in dependenciesOf(app);
const runs = ({ manifest }: Package, program: RegExp): boolean =>
  Object.values(manifest.scripts).some((script) => program.test(script));

function viteRecipe(_: Package, scripts: Scripts): Recipe {
  return {
    production: {
      build: scripts.build('vite build', '--sourcemap'),
      serve: scripts.serve('vite preview', VITE_ADDRESS),
    },
    development: scripts.serve('vite', VITE_ADDRESS, VITE_DEV),
  };
}

const next: Framework = {
  name: 'Next',
  // A library of components depends on the framework too, and has no pages.
  recognises: async (app) =>
    uses(app, 'next') &&
    (runs(app, /\bnext\b/) || Boolean(await firstPresent(app.folder, ['app', 'pages', 'src/app', 'src/pages']))),
  async recipe({ folder }, scripts) {
    const config = await configCode(folder, 'next.config');
    const exportFolder = /\bdistDir:\s*["']([^"']+)/.exec(config)?.[1] ?? 'out';
    const isExported = /\boutput:\s*["']export["']/.test(config);
    return {
      production: {
        build: scripts.build('next build'),
        serve: isExported ? serveFiles(exportFolder) : scripts.serve('next start', NEXT_ADDRESS),
      },
      development: scripts.serve('next dev', NEXT_ADDRESS),
    };
  },
};

const nuxt: Framework = {
  name: 'Nuxt',
  recognises: (app) => uses(app, 'nuxt') && !uses(app, '@nuxt/module-builder'),
  recipe(app, scripts) {
    const isSecond = /^\D*2\./.test(dependenciesOf(app).nuxt ?? '');
    const address = isSecond ? NEXT_ADDRESS : ADDRESS;
    const server = isSecond ? scripts.serve('nuxt start', address) : 'node .output/server/index.mjs';
    const isGenerated = /\bnux[ti] generate\b/.test(app.manifest.scripts.build ?? '');
    return {
      production: {
        build: scripts.build('nuxt build'),
        serve: isGenerated ? serveFiles(isSecond ? 'dist' : '.output/public') : server,
      },
      development: scripts.serve('nuxt dev', address),
      env: { HOST: LOOPBACK },
    };
  },
};

const astro: Framework = {
  name: 'Astro',
  recognises: async (app) =>
    uses(app, 'astro') &&
    (runs(app, /\bastro (?:dev|build)/) || Boolean(await firstPresent(app.folder, ['src/pages']))),
  async recipe({ folder }, scripts) {
    const production = { build: scripts.build('astro build'), serve: scripts.serve('astro preview', ADDRESS) };
    return {
      production: ASTRO_WITHOUT_PREVIEW.test(await configCode(folder, 'astro.config')) ? undefined : production,
      development: scripts.serve('astro dev', ADDRESS),
    };
  },
};

const svelteKit: Framework = {
  name: 'SvelteKit',
  recognises: (app) => uses(app, '@sveltejs/kit'),
  recipe: viteRecipe,
};

const angular: Framework = {
  name: 'Angular',
  recognises: async ({ folder }) => (await angularOutput(folder)) !== undefined,
  async recipe({ folder }, scripts) {
    const { browser = 'dist', server } = (await angularOutput(folder)) ?? {};
    return {
      production: {
        build: scripts.build('ng build', '--source-map'),
        serve: server ? `node ${word(server)}` : serveFiles(browser, { singlePage: true }),
      },
      development: scripts.serve('ng serve', ADDRESS),
    };
  },
};

const reactRouter: Framework = {
  name: 'React Router',
  recognises: (app) => uses(app, '@react-router/dev'),
  async recipe({ folder }, scripts) {
    const config = await configCode(folder, 'react-router.config');
    const output = /\bbuildDirectory:\s*["']([^"']+)/.exec(config)?.[1] ?? 'build';
    const server = scripts.run('start') ?? scripts.serve('react-router-serve', word(`${output}/server/index.js`));
    return {
      production: {
        build: scripts.build('react-router build', '--sourcemapClient'),
        serve: /\bssr:\s*false/.test(config) ? serveFiles(`${output}/client`, { singlePage: true }) : server,
      },
      development: scripts.serve('react-router dev', VITE_ADDRESS),
      env: { HOST: LOOPBACK },
    };
  },
};

const createReactApp: Framework = {
  name: 'Create React App',
  recognises: (app) => uses(app, 'react-scripts'),
  recipe: (_, scripts) => ({
    production: { build: scripts.build('react-scripts build'), serve: serveFiles('build', { singlePage: true }) },
    development: scripts.run('start'),
    // Under CI it turns warnings into errors.
    env: { HOST: LOOPBACK, CI: 'false' },
  }),
};

const vite: Framework = {
  name: 'Vite',
  async recognises(app) {
    // Vite then only builds the pages, which the package's own server serves beside its API.
    if (/\b(?:node|tsx|bun) /.test(app.manifest.scripts.start ?? '')) return false;
    if (!uses(app, 'vite') && !runs(app, /\bvite\b/)) return false;
    const config = await configCode(app.folder, 'vite.config');
    if (/\blib:\s*\{/.test(config)) return false;
    return /\broot:/.test(config) || Boolean(await firstPresent(app.folder, ['index.html']));
  },
  recipe: viteRecipe,
};

/** Vite is last, because most of the others are built on it. */
export const FRAMEWORKS: Framework[] = [next, nuxt, astro, svelteKit, angular, reactRouter, createReactApp, vite];
