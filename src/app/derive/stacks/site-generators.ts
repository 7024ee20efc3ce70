import path from 'node:path';
import type { AppFolder } from '../app-folder.ts';
import { configCode } from '../folder.ts';
import { ADDRESS, LOOPBACK, serveFiles, word } from '../shell.ts';
import type { Recipe, Stack } from '../stack.ts';
import { nodeStack, withNodeAssets } from './node.ts';

export const vitePress = nodeStack({
  name: 'VitePress',
  pagesOnly: true,
  tool: /^vitepress\b/,
  recognises: (app) => app.uses('vitepress'),
  async recipe(app, scripts) {
    const configs = await app.files('.vitepress/**', '*/.vitepress/**', '*/*/.vitepress/**');
    const found = configs[0] ?? (await app.first('index.md', 'docs/index.md')) ?? '';
    const root = word(found.replace(/\/?(?:\.vitepress\/.*|index\.md)$/, '') || '.');
    const script = scripts.endingIn(/^vitepress build/, ['docs:build', 'build']);
    return {
      build: scripts.run(script) ?? scripts.exec(`vitepress build ${root}`),
      production: scripts.exec(`vitepress preview ${root} --port \${PORT}`),
      development: scripts.exec(`vitepress dev ${root} ${ADDRESS}`),
    };
  },
});

export const docusaurus = nodeStack({
  name: 'Docusaurus',
  pagesOnly: true,
  tool: /^docusaurus\b/,
  recognises: (app) => app.uses('@docusaurus/core'),
  recipe: (_, scripts) => ({
    build: scripts.build('docusaurus build'),
    production: scripts.serve('docusaurus serve', `${ADDRESS} --no-open`),
    development: scripts.serve('docusaurus start', `${ADDRESS} --no-open`),
  }),
});

export const eleventy = nodeStack({
  name: 'Eleventy',
  tool: /^(?:@11ty\/)?eleventy\b/,
  recognises: (app) => app.uses('@11ty/eleventy'),
  async recipe(app, scripts) {
    const config = (await configCode(app.folder, 'eleventy.config')) + (await configCode(app.folder, '.eleventy'));
    const output =
      /--output[ =]([\w./-]+)/.exec(app.manifest.scripts.build ?? '')?.[1] ??
      /\b(?:dir\b[^}]*\boutput:|setOutputDirectory\()\s*["']([^"']+)/.exec(config)?.[1];
    return {
      build: scripts.build('eleventy'),
      production: /\bpathPrefix:\s*["']\/?\w/.test(config) ? undefined : serveFiles(output ?? '_site'),
      development: scripts.serve('eleventy --serve', '--port=${PORT}', /^(?:@11ty\/)?eleventy\b.*--serve/),
    };
  },
});

export const gatsby = nodeStack({
  name: 'Gatsby',
  usualPort: 8000,
  tool: /^gatsby\b/,
  recognises: async (app) => app.uses('gatsby') && (app.runs(/\bgatsby /) || (await app.has('src/pages'))),
  recipe: (_, scripts) => ({
    build: scripts.build('gatsby build'),
    production: scripts.serve('gatsby serve', ADDRESS),
    development: scripts.serve('gatsby develop', ADDRESS),
  }),
});

export const hexo = nodeStack({
  name: 'Hexo',
  pagesOnly: true,
  tool: /^hexo\b/,
  recognises: async (app) => app.uses('hexo') && (await app.has('_config.yml')),
  recipe: (_, scripts) => ({ development: scripts.exec(`hexo server --ip ${LOOPBACK} --port \${PORT}`) }),
});

export const storybook = nodeStack({
  name: 'Storybook',
  pagesOnly: true,
  role: 'files',
  tool: /^(?:start-|build-)?storybook\b/,
  recognises: (app) => app.has('.storybook'),
  recipe(app, scripts) {
    const [build, serve] = app.runs(/\bstart-storybook\b/)
      ? ['build-storybook', 'start-storybook']
      : ['storybook build', 'storybook dev'];
    return {
      build: scripts.exec(`${build} --output-dir storybook-static`),
      production: serveFiles('storybook-static'),
      development: scripts.exec(`${serve} ${ADDRESS} --ci`),
    };
  },
});

const HUGO_CONFIGS = ['hugo', 'config'].flatMap((stem) =>
  ['toml', 'yaml', 'yml', 'json'].map((end) => `${stem}.${end}`),
);

/** The folder of the site: the app's own, or the example that a theme comes with. */
async function hugoSite(app: AppFolder): Promise<string | undefined> {
  for (const site of ['exampleSite', '.']) {
    const inSite = (names: string[]) => names.map((name) => path.join(site, name));
    const isConfigured = await app.has(...inSite([...HUGO_CONFIGS, 'config/_default']));
    const hasHugoFolders = await app.has(
      ...inSite(['archetypes', 'hugo.toml', 'hugo.yaml', 'config/_default']),
      'theme.toml',
    );
    const hasPages = (await app.has(...inSite(['content']))) && (await app.has('layouts', 'themes', 'go.mod'));
    if (isConfigured && (hasHugoFolders || hasPages)) return site;
  }
  return undefined;
}

export const hugo: Stack = {
  name: 'Hugo',
  pagesOnly: true,
  language: 'other',
  role: 'frontend',
  program: 'hugo',
  tool: /^hugo\b/,
  recognises: async (app) => (await hugoSite(app)) !== undefined,
  async methods(app) {
    const isTheme = (await hugoSite(app)) === 'exampleSite';
    const site = isTheme ? ' --source exampleSite --themesDir ../.. --theme "$(basename "$PWD")"' : '';
    const built: Recipe = {
      kind: 'production',
      how: 'production build',
      build: `hugo${site} --baseURL / --destination public`,
      serve: serveFiles(isTheme ? 'exampleSite/public' : 'public'),
    };
    const serve = `hugo server${site} --bind ${LOOPBACK} --port \${PORT} --baseURL http://localhost/ --disableLiveReload --watch=false`;
    const served: Recipe = { kind: 'development', how: 'development server', serve };
    return Promise.all([built, served].map((recipe) => withNodeAssets(app, recipe, /\bhugo\b/)));
  },
};
