/** `foreign` is code that does not run in V8, or not while the app is watched. */
export type FileKind = 'script' | 'style' | 'page' | 'component' | 'data' | 'foreign';

const PICTURE = /\.(?:png|jpe?g|gif|webp|avif|ico|svg|woff2?|ttf|otf|eot|mp[34]|webm|ogg|wav)$/i;

const NOT_CODE = [
  PICTURE,
  /(?:^|\/)(?:__snapshots__|node_modules)\//,
  /\.d\.[cm]?ts$/,
  /(?:^|\/)\.(?!eleventy\.)[^/]*$/,
  /\.(?:lock|lockb|sum|log|map|snap|pdf|zip|gz)$/i,
  /(?:^|\/)(?:LICEN[CS]E|README|CHANGELOG|NOTICE|AUTHORS|CODEOWNERS|Dockerfile|Makefile|Procfile)(?:\.dev|\.prod)?$/,
  /(?:^|\/)(?:package(?:-lock)?|npm-shrinkwrap|composer|[jt]sconfig[\w.-]*|biome|(?:looksee|verfix)\.\w+)\.jsonc?$/,
  /(?:^|\/)(?:pnpm-\w+\.yaml|pyproject\.toml|requirements[\w-]*\.txt|Pipfile|Gemfile|go\.mod|Cargo\.toml)$/,
  /(?:^|\/)(?:eslint|prettier|stylelint|vitest|jest|playwright|cypress)\.config\.\w+$/,
];

const BUILD_SETTINGS = [
  /(?:^|\/)(?:vite|next|nuxt|astro|svelte|webpack|rollup|postcss|tailwind|babel|vue|remix|react-router)\.config\.\w+$/,
  /(?:^|\/)(?:docusaurus\.config|gatsby-config|eleventy\.config|\.eleventy|\.v(?:ite|ue)press\/config)\.\w+$/,
  /(?:^|\/)(?:_config\.ya?ml|mkdocs\.ya?ml|hugo\.\w+|angular\.json)$/,
];

const KINDS: [FileKind, RegExp][] = [
  ['script', /\.[cm]?[jt]sx?$/],
  ['style', /\.(?:css|scss|less|pcss)$/],
  ['page', /\.html?$/],
  ['component', /\.(?:vue|svelte|astro)$/],
  ['data', /\.json$/],
];

/** Types, pictures, lists of dependencies and the settings of tools are no code, wherever they are. */
export const isCode = (file: string): boolean => !NOT_CODE.some((pattern) => pattern.test(file));

export const isPicture = (file: string): boolean => PICTURE.test(file);

/** A change to one of these can move any screen, with none of the app's code behind it. */
export const isDataOrLibrary = (file: string): boolean =>
  /(?:^|\/)(?:seed[^/]*|\.env[^/]*|requirements[^/]*\.txt|go\.mod|[^/]*[.-]lock(?:\.\w+)?)$|\.sql$/.test(file);

export const isMarkdown = (file: string): boolean => /\.(?:mdx?|markdown)$/i.test(file);

/** A build reads these before any code is counted. */
export const isBuildSetting = (file: string): boolean => BUILD_SETTINGS.some((pattern) => pattern.test(file));

export const kindOf = (file: string): FileKind => KINDS.find(([, pattern]) => pattern.test(file))?.[0] ?? 'foreign';
