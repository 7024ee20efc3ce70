import path from 'node:path';
import { findBrowser } from '../../../browser/launch/executable.ts';
import type { Side } from '../../../core/capture.ts';
import type { Finding } from '../../../core/finding.ts';
import type { SuiteOrder, SuiteResult, TestOutcome } from '../../../core/suite.ts';
import { clip } from '../../../core/text.ts';
import { swallow } from '../../../host/debug-log.ts';
import { hashJson } from '../../../host/hash.ts';
import { pathTo, type SearchPath, tentative } from '../reach/path.ts';
import type { SearchContext } from '../reach/scout.ts';
import { belongsToSuite, drivesBrowser, nearTests, SUITE_CONFIG, TEST_FILE } from './near-tests.ts';
import { stepsInTrace } from './trace-steps.ts';

export interface SuiteCheck {
  findings: Finding[];
  warnings: string[];
  /** What the tests did, to be compared as any other path. */
  paths: SearchPath[];
}

const SUITE_LOGIN = 'looksee-suite';
const MOST_PATHS = 8;

const nameOf = ({ file, title }: TestOutcome): string => `${file} › ${title}`;
const passesIn = (result: SuiteResult, test: TestOutcome) =>
  'tests' in result && result.tests.some((one) => one.hasPassed && nameOf(one) === nameOf(test));

async function pathsOf(tests: TestOutcome[]): Promise<SearchPath[]> {
  const paths: SearchPath[] = [];
  for (const test of tests.toSorted((one, other) => Number(other.isSetup) - Number(one.isSetup))) {
    const traced = test.trace && paths.length < MOST_PATHS ? await stepsInTrace(test.trace).catch(swallow) : undefined;
    if (!traced) continue;
    const hasLogin = paths.some(({ start }) => start.saveState);
    const login =
      test.isSetup && !hasLogin ? { saveState: SUITE_LOGIN } : { useState: traced.usesLogin ? SUITE_LOGIN : undefined };
    paths.push(pathTo({ label: nameOf(test), steps: traced.steps.map(tentative), ...login, keepsLogin: true }));
  }
  return paths;
}

type SuiteChoice = Omit<SuiteOrder, 'outputFolder' | 'browserPath'>;

/** A test that passes on the base and not on the head. */
interface Regression {
  test: TestOutcome;
  error: string;
}

/** The files to run of a suite, given its texts. Undefined if there are none. */
function choose(tree: Map<string, string>, changedText: string, edited: string[]): SuiteChoice | undefined {
  const [config] = [...tree.keys()]
    .filter((file) => SUITE_CONFIG.test(file))
    .sort((one, other) => one.length - other.length);
  const all = new Map([...tree].filter(([file, text]) => TEST_FILE.test(file) && drivesBrowser(text)));
  const files = [
    ...new Set([...(changedText ? nearTests(all, changedText) : []), ...edited.filter((file) => all.has(file))]),
  ];
  return config && files.length > 0 ? { config, files } : undefined;
}

/** Runs tests on the sides, each time on fresh data. */
class SuiteRuns {
  readonly warnings = new Set<string>();
  readonly #onBase = new Map<string, SuiteResult>();
  #count = 0;

  constructor(readonly context: SearchContext) {}

  async #run(side: Side, tests: SuiteChoice): Promise<SuiteResult> {
    const { runner, player } = this.context;
    runner.services.emit({ type: 'progress', text: `Running the project's tests on ${side}` });
    const outputFolder = path.join(runner.scratch, `suite-${this.#count++}`);
    const browserPath = await findBrowser({ headless: true }, runner.services.env);
    const result = await player.runSuite(side, { ...tests, outputFolder, browserPath });
    if ('tests' in result && result.wasCutShort)
      this.warnings.add("The project's tests ran out of time, and some did not run.");
    return result;
  }

  /** A failure counts if it comes twice, and the base passes. */
  async check(tests: SuiteChoice): Promise<{ outcomes: TestOutcome[]; regressions: Regression[] }> {
    const first = await this.#run('head', tests);
    const outcomes = 'tests' in first ? first.tests : [];
    const failed = outcomes.filter(({ hasPassed }) => !hasPassed);
    if ('tests' in first && failed.length === 0) return { outcomes, regressions: [] };
    const key = tests.files.join();
    const onBase = this.#onBase.get(key) ?? (await this.#run('base', { ...tests, overlay: undefined }));
    this.#onBase.set(key, onBase);
    // One file that does not load keeps all from running, which is told once.
    const unloaded =
      'tests' in onBase ? onBase.tests.filter(({ hasPassed, isSetup }) => hasPassed && !isSetup).slice(0, 1) : [];
    const suspects = 'tests' in first ? failed.filter((test) => passesIn(onBase, test)) : unloaded;
    const [other] = failed.filter((test) => !suspects.includes(test));
    if (other) this.warnings.add(`${clip(nameOf(other), 120)} fails, and does not pass on the base either.`);
    if ('obstacle' in first && suspects.length === 0)
      this.warnings.add(`The project's tests were not run: ${first.obstacle}.`);
    const again = suspects.length > 0 && (await this.#run('head', tests));
    const errorOf = (test: TestOutcome) =>
      clip(('obstacle' in first ? first.obstacle : test.error) ?? 'It gave no reason.', 300);
    const regressions = suspects
      .filter((test) => again && !passesIn(again, test))
      .map((test) => ({ test, error: errorOf(test) }));
    return { outcomes, regressions };
  }
}

/**
 * Runs the project's Playwright tests that come near the change. `oldTests` has the base's text of each file of the
 * suite that the change edits or removes; with any, the base's suite is run on the head too.
 */
export async function checkSuite(context: SearchContext, oldTests: Map<string, string>): Promise<SuiteCheck> {
  const { tracker } = context;
  const hasSuite = [...(await tracker.readTree((file) => SUITE_CONFIG.test(file))), ...oldTests].some(([file]) =>
    SUITE_CONFIG.test(file),
  );
  const tree = hasSuite ? await tracker.readTree((file) => belongsToSuite(file) && !file.startsWith('../')) : new Map();
  const runs = new SuiteRuns(context);
  const [changedText, edited] = [tracker.changedText(), [...oldTests.keys()]];
  const own = choose(tree, changedText, edited);
  const { outcomes = [], regressions = [] } = own ? await runs.check(own) : {};
  const isEdited = edited.some((file) => !TEST_FILE.test(file) || drivesBrowser(oldTests.get(file) ?? ''));
  const old = isEdited && choose(new Map([...tree, ...oldTests]), changedText, edited);
  const weakened = old ? (await runs.check({ ...old, overlay: Object.fromEntries(oldTests) })).regressions : [];

  const findingOf = ({ test }: Regression) => ({ blocking: true, flow: nameOf(test), files: [test.file] });
  const digestOf = ({ test }: Regression) => hashJson('test', nameOf(test), [...oldTests]);
  const findings = [
    ...regressions.map(
      (one): Finding => ({
        ...findingOf(one),
        code: 'test_failed',
        summary: `The test passes on the base, and now fails: ${one.error}`,
        hint: 'Fix the app.',
        // What the base passed may have been another test of the same name.
        digest: oldTests.has(one.test.file) ? digestOf(one) : undefined,
      }),
    ),
    ...weakened
      .filter(({ test }) => !regressions.some((one) => nameOf(one.test) === nameOf(test)))
      .map(
        (one): Finding => ({
          ...findingOf(one),
          code: 'flow_weakened',
          summary: `The change edits the tests, and this one fails as the base has it: ${one.error}`,
          hint: 'Restore what the test checked. If the new behaviour is meant, a person can run `verify --accept`.',
          digest: digestOf(one),
        }),
      ),
  ];
  const rank = ({ hasPassed, file }: TestOutcome) => (hasPassed ? 1 + (own?.files.indexOf(file) ?? 0) : 0);
  return {
    findings,
    warnings: [...runs.warnings],
    paths: await pathsOf(outcomes.toSorted((one, other) => rank(one) - rank(other))),
  };
}
