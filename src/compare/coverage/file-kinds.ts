/** `foreign` is code that does not run in V8, or not while the app is watched. */
export type FileKind = 'script' | 'style' | 'page' | 'component' | 'data' | 'foreign';

const NOT_CODE = [
  /(?:^|\/)(?:__tests__|__mocks__|__snapshots__|node_modules)\//,
  // Further down, such a folder may well be a route.
  /^(?:\.\.\/)*(?:(?:apps|packages)\/[^/]+\/)?(?:src\/)?(?:tests?|specs?|e2e|cypress)\//,
  /[._-](?:test|spec|cy|stories)\.\w+$|(?:^|\/)(?:test_[^/]*|conftest)\.py$|\.d\.[cm]?ts$/,
  /(?:^|\/)\.(?![./]|server\/|client\/)/,
  /\.(?:md|markdown|rst|adoc|txt|lock|lockb|log|map|snap|pdf|zip|gz)$/i,
  /\.(?:png|jpe?g|gif|webp|avif|ico|svg|woff2?|ttf|otf|eot|mp[34]|webm|ogg|wav)$/i,
  /(?:^|\/)(?:LICEN[CS]E|README|CHANGELOG|NOTICE|AUTHORS|CODEOWNERS|Dockerfile|Makefile|Procfile)$/,
  /(?:^|\/)(?:package(?:-lock)?|npm-shrinkwrap|[jt]sconfig[\w.-]*|biome|(?:looksee|verfix)\.\w+)\.jsonc?$/,
  /(?:^|\/)(?:pnpm-\w+\.yaml|pyproject\.toml|(?:eslint|prettier|stylelint|vitest|jest|playwright|cypress)\.config\.\w+)$/,
];

const KINDS: [FileKind, RegExp][] = [
  ['foreign', /(?:^|\/)(?:vite|next|nuxt|astro|svelte|webpack|rollup|postcss|tailwind|babel)\.config\.\w+$/],
  ['script', /\.[cm]?[jt]sx?$/],
  ['style', /\.(?:css|scss|less|pcss)$/],
  ['page', /\.html?$/],
  ['component', /\.(?:vue|svelte|astro)$/],
  ['data', /\.json$/],
];

/** Tests, types, docs, pictures and the settings of tools do not count. */
export const isCode = (file: string): boolean => !NOT_CODE.some((pattern) => pattern.test(file));

/** Some sites are served from such a folder, so its files count if they are loaded. */
export const isInDocs = (file: string): boolean => /^(?:\.\.\/)*docs?\//.test(file);

export const kindOf = (file: string): FileKind => KINDS.find(([, pattern]) => pattern.test(file))?.[0] ?? 'foreign';
