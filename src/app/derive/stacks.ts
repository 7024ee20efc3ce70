import { declaredOnly } from './declared/declared-stack.ts';
import type { Stack } from './stack.ts';
import { django } from './stacks/django.ts';
import * as frameworks from './stacks/frameworks.ts';
import { go } from './stacks/go.ts';
import { nodeServer } from './stacks/node-server.ts';
import { laravel, plainPhp, symfony } from './stacks/php.ts';
import { fastApi, flask, mkDocs } from './stacks/python-frameworks.ts';
import { jekyll, rack, rails } from './stacks/ruby.ts';
import * as generators from './stacks/site-generators.ts';
import { staticPages } from './stacks/static-pages.ts';

/** A folder is of the first stack that recognises it. */
export const STACKS: Stack[] = [
  // A `package.json` beside one of these only builds its scripts and styles.
  django,
  laravel,
  symfony,
  rails,
  flask,
  fastApi,
  generators.hugo,
  jekyll,

  frameworks.next,
  frameworks.nuxt,
  frameworks.astro,
  frameworks.svelteKit,
  frameworks.angular,
  frameworks.reactRouter,
  frameworks.createReactApp,
  frameworks.vueCli,
  generators.gatsby,
  generators.docusaurus,
  // Most of those above are built on one of these three.
  frameworks.vite,
  frameworks.parcel,
  frameworks.webpack,

  nodeServer,
  rack,
  go,
  plainPhp,

  // Beside an app, these only document it.
  generators.eleventy,
  generators.vitePress,
  generators.hexo,
  mkDocs,
  generators.storybook,

  declaredOnly,
  staticPages,
];
