import fs from 'node:fs/promises';
import path from 'node:path';
import type { BrowserRoute } from '../../core/change.ts';
import { LIMITS } from '../../core/limits.ts';
import type { SuiteOrder, SuiteResult, TestOutcome } from '../../core/suite.ts';
import { clip, escapeRegExp, oneLine, plainText } from '../../core/text.ts';
import { exists, readText } from '../../host/files.ts';
import { Teardown } from '../../host/teardown.ts';
import { StartError } from '../start/commands.ts';
import { foldersUpTo } from '../start/environment.ts';
import type { PlannedSide } from '../start/plan-side.ts';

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
const wrapperOf = (config: string, own: object) => `import imported from ${JSON.stringify(`./${config}`)};
const own = ${JSON.stringify(own)};
const given = imported.default ?? imported;
const useOf = (use = {}) => ({
  ...use,
  baseURL: new URL(use.baseURL ? new URL(use.baseURL).pathname : '/', own.url).href,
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

/** Runs some of the project's tests, unedited, with its own Playwright, against this side. */
export async function runSuite(
  side: PlannedSide,
  app: { url: string; route: BrowserRoute },
  order: SuiteOrder,
): Promise<SuiteResult> {
  const { commands, environment, place } = side;
  const config = path.join(place.folder, order.config);
  const cwd = path.dirname(config);
  const programs = foldersUpTo(place.root, cwd).map((folder) =>
    exists(path.join(folder, 'node_modules/.bin/playwright')),
  );
  if (!(await exists(config)) || !(await Promise.all(programs)).includes(true))
    return { obstacle: 'Playwright is not installed with the app' };

  await using teardown = new Teardown();
  const { outputFolder, browserPath } = order;
  const report = `${outputFolder}.json`;
  const own = {
    url: app.url,
    proxy: app.route.proxy,
    browserPath,
    outputFolder,
    report,
    timeoutMs: LIMITS.suiteMs.value,
  };
  const wrapper = path.join(cwd, `looksee.playwright${path.extname(config).replace(/\.c(?=[jt]s)/, '.m')}`);
  const files = Object.entries(order.extraFiles ?? {}).map(
    ([name, text]) => [path.join(place.folder, name), text] as const,
  );
  for (const [file, text] of [...files, [wrapper, wrapperOf(path.basename(config), own)] as const]) {
    await fs.mkdir(path.dirname(file), { recursive: true });
    await fs.writeFile(file, text, { flag: 'wx' });
    teardown.use({ [Symbol.asyncDispose]: () => fs.rm(file, { force: true }) });
  }
  const filters = order.files.map((file) => `${escapeRegExp(path.relative(cwd, path.join(place.folder, file)))}$`);
  const text = ['playwright test --pass-with-no-tests --config', ...[wrapper, ...filters].map(quoted)].join(' ');
  // Tests are no part of the app, so what they run themselves is not counted.
  const env = {
    ...environment.parts.ports.watching(environment.variables('serve', environment.app, true)),
    CI: undefined,
  };
  const failure = await commands.run({ stage: 'build', text, shown: 'playwright test', cwd, env }).catch((error) => {
    if (error instanceof StartError) return error;
    throw error;
  });
  const { config: read, suites = [], errors = [] } = JSON.parse((await readText(report)) ?? '{}');
  const fileOf = (name: string) => path.relative(place.folder, path.resolve(read.rootDir, name));
  const tests = (suites as ReportedSuite[]).flatMap((suite) => outcomesIn(suite, [], fileOf));
  if (tests.length > 0 || !failure) return { tests };
  return { obstacle: clip(oneLine(plainText(errors[0]?.message ?? failure.message)), 200) };
}
