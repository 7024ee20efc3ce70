import path from 'node:path';

/** A folder or a file that is, by its name, no part of an app, until the app is found to use it. */
export interface NonAppPath {
  /** From the project's folder. */
  path: string;
  kind: keyof typeof REASONS;
}

export const REASONS = {
  test: 'It is a test.',
  docs: 'It is documentation.',
  tool: 'It is a script, a job or a setting that the running app does not use.',
  package: 'It is in another package, which the app does not use.',
};

/** Further down, a folder of such a name may well be a route. */
const AT_THE_TOP: [NonAppPath['kind'], RegExp][] = [
  ['test', /^(?:src\/)?(?:tests?|specs?|e2e|cypress|playwright|testdata|fixtures)(?=\/)/],
  ['docs', /^(?:docs?|documentation|examples?)(?=\/)/],
  ['tool', /^(?:scripts?|tools?|bin|jobs|cron|tasks|bench|benchmarks?|cmd\/[^/]+)(?=\/)/],
  ['tool', /^(?:deploy|deployment|infra|ops|ci|docker|k8s|kubernetes|helm|terraform|ansible|config\/deploy)(?=\/)/],
];

const ANYWHERE: [NonAppPath['kind'], RegExp][] = [
  ['test', /^.*?(?:^|\/)(?:__tests__|__mocks__|__fixtures__)(?=\/)/],
  ['test', /^.*(?:[._-](?:test|spec|cy|stories)\.\w+|(?:^|\/)(?:test_[^/]*|tests|conftest)\.py|Test\.(?:php|java))$/],
  [
    'tool',
    /^.*?(?:^|\/)\.(?:git\w+|husky|vscode|idea|devcontainer|circleci|buildkite|changeset|storybook|yarn|claude|cursor|codex|gemini)(?=\/)/,
  ],
  [
    'tool',
    /^.*?(?:^|\/)(?:migrations|db\/migrate|seeders|management\/commands|lib\/tasks|app\/Console|app\/Jobs)(?=\/)/,
  ],
  ['tool', /^.*(?:_job\.rb|_worker\.rb|db\/(?:seeds|schema)\.rb|\.(?:(?:ba|z)?sh|bat|ps1|rake|tf|nix|ipynb))$/],
];

const MANIFESTS = ['package.json', 'go.mod', 'pyproject.toml', 'composer.json', 'Gemfile', 'Cargo.toml'];
/** A manifest in here belongs to something that the app has copied in. */
const COPIED_IN = /(?:^|\/)(?:themes?|static|public|www|assets|vendor|plugins|src|app)(?:\/|$)/;

/** The nearest folder around a file that is a package, and does not hold the project. */
function packageOf(file: string, has: (file: string) => boolean): string | undefined {
  for (let folder = path.posix.dirname(file); !/(?:^|\/)\.\.?$/.test(folder); folder = path.posix.dirname(folder))
    if (!COPIED_IN.test(folder) && MANIFESTS.some((name) => has(`${folder}/${name}`))) return folder;
  return /^(?:\.\.\/)+[^/]+/.exec(file)?.[0];
}

/** All such paths that a file is in. `has` tells which files there are. */
export function nonAppPathsOf(file: string, has: (file: string) => boolean): NonAppPath[] {
  const folder = packageOf(file, has);
  const top = folder ? `${folder}/` : '';
  const matching = (table: typeof ANYWHERE, text: string, before = '') =>
    table.flatMap(([kind, pattern]) => pattern.exec(text)?.map((found) => ({ path: before + found, kind })) ?? []);
  return [
    ...matching(ANYWHERE, file),
    ...matching(AT_THE_TOP, file.slice(top.length), top),
    ...(folder ? [...matching(AT_THE_TOP, file), { path: folder, kind: 'package' as const }] : []),
  ];
}
