import fs from 'node:fs/promises';
import path from 'node:path';
import { LIMITS } from '../../core/limits.ts';
import type { SuiteOrder, SuiteResult, TestOutcome } from '../../core/suite.ts';
import { clip, escapeRegExp, oneLine, plainText } from '../../core/text.ts';
import { exists, readText, unlessMissing, writeWhole } from '../../host/files.ts';
import { Teardown } from '../../host/teardown.ts';
import { openBrowserProxy } from '../network/browser-proxy.ts';
import { StartError } from '../start/commands.ts';
import { foldersUpTo } from '../start/environment.ts';
import type { PlannedSide } from '../start/plan-side.ts';
import { reallyInside } from '../start/settings-files.ts';

/** The part of Playwright's JSON report that is read. */
interface ReportedSuite {
  title: string;
  suites?: ReportedSuite[];
  specs?: {
    title: string;
    file: string;
    tests: {
      projectName: string;
      status: 'expected' | 'unexpected' | 'flaky' | 'skipped';
      results: { status: string; error?: { message?: string }; attachments: { name: string; path?: string }[] }[];
    }[];
  }[];
}

const SETUP_PREFIX = 'set-up ';

/** The project's configuration, with the side in place of its `webServer`, one Chromium project, and no retry. */
const wrapperOf = (
  config: string,
  library: string,
  own: object,
) => `import imported from ${JSON.stringify(`./${config}`)};
import { chromium, firefox, webkit } from '${library}';
const own = ${JSON.stringify(own)};
// A global set-up launches a browser by itself, and that one keeps to this side too.
for (const kind of [chromium, firefox, webkit])
  for (const [at, name] of ['launch', 'launchPersistentContext'].entries()) {
    const start = kind[name].bind(kind);
    const program = kind === chromium && { channel: undefined, executablePath: own.browserPath };
    kind[name] = (...args) => start(...args.slice(0, at), { ...args[at], ...program, headless: true, proxy: own.proxy });
  }
const given = imported.default ?? imported;
const useOf = (use = {}) => ({
  ...use,
  baseURL: new URL(URL.canParse?.(use.baseURL) ? new URL(use.baseURL).pathname : '/', own.url).href,
  proxy: own.proxy,
  headless: true,
  channel: undefined,
  ignoreHTTPSErrors: true,
  video: 'off',
  screenshot: 'off',
  trace: { mode: 'on', screenshots: false, snapshots: false, sources: false },
  launchOptions: { ...use.launchOptions, executablePath: own.browserPath },
});
const all = given.projects ?? [{}];
const isNeeded = ({ name }) => all.some((one) => one.dependencies?.includes(name) || (name && one.teardown === name));
const isChromium = ({ use = {} }) => !use.isMobile && (use.browserName ?? use.defaultBrowserType ?? 'chromium') === 'chromium';
const isFirstOfItsTests = (project, at, some) =>
  some.findIndex((one) => ['testDir', 'testMatch'].every((key) => String(one[key]) === String(project[key]))) === at;
const renamed = (name) => name && ${JSON.stringify(SETUP_PREFIX)} + name;
export default {
  ...given,
  webServer: undefined,
  workers: 1,
  forbidOnly: false,
  maxFailures: 0,
  ignoreSnapshots: true,
  updateSnapshots: 'none',
  globalTimeout: own.timeoutMs,
  reporter: [['json', { outputFile: own.report }]],
  use: useOf(given.use),
  projects: [...all.filter(isNeeded), ...all.filter((one) => !isNeeded(one) && isChromium(one)).filter(isFirstOfItsTests)].map((one) => ({
    ...one,
    name: isNeeded(one) ? renamed(one.name) : one.name,
    dependencies: one.dependencies?.map(renamed),
    teardown: renamed(one.teardown),
    retries: 0,
    outputDir: own.outputFolder,
    use: useOf({ ...given.use, ...one.use }),
  })),
};
`;

function outcomesIn(
  { specs = [], suites = [] }: ReportedSuite,
  groups: string[],
  fileOf: (name: string) => string,
): TestOutcome[] {
  const own = specs.flatMap(({ title, file, tests }) =>
    tests.flatMap(({ status, projectName, results: [result] }): TestOutcome[] => {
      if (status === 'skipped' || !result || result.status === 'interrupted') return [];
      const [message = ''] = plainText(result.error?.message ?? '').split(/\n\s*Call log/);
      return [
        {
          file: fileOf(file),
          title: [...groups, title].join(' › '),
          hasPassed: status === 'expected',
          isSetup: projectName.startsWith(SETUP_PREFIX),
          error: oneLine(message) || undefined,
          trace: result.attachments.find(({ name }) => name === 'trace')?.path,
        },
      ];
    }),
  );
  return [...own, ...suites.flatMap((suite) => outcomesIn(suite, [...groups, suite.title], fileOf))];
}

const quoted = (word: string): string => `'${word.replaceAll("'", "'\\''")}'`;

/** Writes a file into the checkout, until the result is disposed of. */
async function writeForNow(file: string, text: string): Promise<AsyncDisposable> {
  const before = await unlessMissing(fs.readFile(file));
  await writeWhole(file, text);
  return { [Symbol.asyncDispose]: () => (before ? writeWhole(file, before) : fs.rm(file, { force: true })) };
}

/** Runs some of the project's tests, unedited, with its own Playwright, against this side. */
export async function runSuite(side: PlannedSide, url: string, order: SuiteOrder): Promise<SuiteResult> {
  const { commands, environment, place } = side;
  const { ports, runbook } = environment.parts;
  await using teardown = new Teardown();
  for (const [name, text] of Object.entries(order.overlay ?? {})) {
    const file = path.join(place.folder, name);
    if (await reallyInside(place.root, file)) teardown.use(await writeForNow(file, text));
  }
  const config = path.join(place.folder, order.config);
  const cwd = path.dirname(config);
  const isInstalled = async (name: string) => {
    const places = foldersUpTo(place.root, cwd).map((folder) => path.join(folder, 'node_modules', name));
    return (await Promise.all(places.map(exists))).includes(true);
  };
  if (!(await exists(config)) || !(await isInstalled('.bin/playwright')))
    return { obstacle: 'Playwright is not installed with the app' };

  // The pages may write to a hosted service, and nothing would hold that back.
  const { proxy, port } = teardown.use(await openBrowserProxy(ports, !runbook.disposable));
  await ports.admit(port);
  const { outputFolder, browserPath } = order;
  const report = `${outputFolder}.json`;
  const own = { url, proxy, browserPath, outputFolder, report, timeoutMs: LIMITS.suiteMs.value };
  const wrapper = path.join(cwd, `looksee.playwright${path.extname(config).replace(/\.c(?=[jt]s)/, '.m')}`);
  const library = (await isInstalled('@playwright/test')) ? '@playwright/test' : 'playwright/test';
  teardown.use(await writeForNow(wrapper, wrapperOf(path.basename(config), library, own)));
  const filters = order.files.map((file) => `${escapeRegExp(path.relative(cwd, path.join(place.folder, file)))}$`);
  const text = ['playwright test --pass-with-no-tests --config', ...[wrapper, ...filters].map(quoted)].join(' ');
  // Tests are no part of the app, so what they run themselves is not counted.
  const env = {
    ...ports.watching(environment.variables('serve', environment.app, true)),
    CI: undefined,
  };
  const failure = await commands.run({ stage: 'build', text, shown: 'playwright test', cwd, env }).catch((error) => {
    if (error instanceof StartError) return error;
    throw error;
  });
  const { config: read, suites = [], errors = [] } = JSON.parse((await readText(report)) ?? '{}');
  const fileOf = (name: string) => path.relative(place.folder, path.resolve(read.rootDir, name));
  const tests = (suites as ReportedSuite[]).flatMap((suite) => outcomesIn(suite, [], fileOf));
  if (tests.length > 0 || !failure) return { tests, wasCutShort: JSON.stringify(errors).includes('Timed out waiting') };
  return { obstacle: clip(oneLine(plainText(errors[0]?.message ?? failure.message)), 200) };
}
