import path from 'node:path';
import { findBrowser } from '../../../browser/launch/executable.ts';
import type { Side } from '../../../core/capture.ts';
import type { Finding } from '../../../core/finding.ts';
import type { SuiteOrder, TestOutcome } from '../../../core/suite.ts';
import { clip } from '../../../core/text.ts';
import { swallow } from '../../../host/debug-log.ts';
import { hashJson } from '../../../host/hash.ts';
import { pathTo, type SearchPath, tentative } from '../reach/path.ts';
import type { SearchContext } from '../reach/scout.ts';
import { drivesBrowser, nearTests, SUITE_CONFIG, TEST_FILE } from './near-tests.ts';
import { stepsInTrace } from './trace-steps.ts';

export interface SuiteCheck {
  findings: Finding[];
  warnings: string[];
  /** What the tests did, to be compared as any other path. */
  paths: SearchPath[];
}

const SUITE_LOGIN = 'looksee-suite';
const MOST_PATHS = 8;
const OLD_VERSION = 'looksee-base.';

const nameOf = ({ file, title }: TestOutcome): string => `${file.replace(OLD_VERSION, '')} › ${title}`;
const passesIn = (tests: TestOutcome[], test: TestOutcome) =>
  tests.some((one) => one.hasPassed && nameOf(one) === nameOf(test));
const filesOf = (tests: TestOutcome[]) => [...new Set(tests.map(({ file }) => file))];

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

function findingOf(test: TestOutcome, oldText: string | undefined): Finding {
  const common = { blocking: true, flow: nameOf(test), files: [test.file.replace(OLD_VERSION, '')] };
  const error = clip(test.error ?? 'It gave no reason.', 300);
  if (oldText === undefined)
    return {
      ...common,
      code: 'test_failed',
      summary: `The test passes on the base, and now fails: ${error}`,
      hint: 'Fix the app.',
    };
  return {
    ...common,
    code: 'flow_weakened',
    summary: `The change edits or removes this test's file, and its old version fails: ${error}`,
    hint: 'Restore what the test checked. If the new behaviour is meant, a person can run `verify --accept`.',
    digest: hashJson('flow_weakened', nameOf(test), oldText),
  };
}

/**
 * Runs the project's Playwright tests that come near the change. `oldTests` has the base's text of each test file that
 * the change edits or removes. A failure counts if it comes twice, and the base passes.
 */
export async function checkSuite(context: SearchContext, oldTests: Map<string, string>): Promise<SuiteCheck> {
  const { tracker, player, runner } = context;
  const check: SuiteCheck = { findings: [], warnings: [], paths: [] };
  const [config] = [...(await tracker.readTree((file) => SUITE_CONFIG.test(file))).keys()]
    .filter((file) => !file.startsWith('../'))
    .sort((one, other) => one.length - other.length);
  if (!config) return check;
  const all = new Map(
    [...(await tracker.readTree((file) => TEST_FILE.test(file)))].filter(([, text]) => drivesBrowser(text)),
  );
  const extraFiles = Object.fromEntries(
    [...oldTests].flatMap(([file, text]) =>
      drivesBrowser(text) ? [[file.replace(/[^/]*$/, `${OLD_VERSION}$&`), text]] : [],
    ),
  );
  const near = tracker.ledger ? nearTests(all, tracker.changedText()) : [];
  const files = [
    ...new Set([...near, ...[...oldTests.keys()].filter((file) => all.has(file)), ...Object.keys(extraFiles)]),
  ];
  if (files.length === 0) return check;

  const browserPath = await findBrowser({ headless: true }, runner.services.env);
  let runs = 0;
  const run = async (side: Side, order: Pick<SuiteOrder, 'files' | 'extraFiles'>) => {
    runner.services.emit({ type: 'progress', text: `Running the project's tests on ${side}` });
    const outputFolder = path.join(runner.scratch, `suite-${runs++}`);
    const result = await player.runSuite(side, { ...order, config, outputFolder, browserPath });
    if ('obstacle' in result)
      check.warnings.push(`The project's tests were not run on the ${side}: ${result.obstacle}.`);
    return 'tests' in result ? result.tests : [];
  };
  const onHead = await run('head', { files, extraFiles });
  const isOld = ({ file }: TestOutcome) => file in extraFiles;
  const failed = onHead.filter(({ hasPassed }) => !hasPassed);
  const inOrder = onHead
    .filter((test) => !isOld(test))
    .sort((one, other) => files.indexOf(one.file) - files.indexOf(other.file));
  check.paths = await pathsOf(inOrder.toSorted((one, other) => Number(one.hasPassed) - Number(other.hasPassed)));
  if (failed.length === 0) return check;

  // Tests may build on each other's data, so each run has the same files.
  const onBase = await run('base', { files: filesOf(onHead).map((file) => file.replace(OLD_VERSION, '')) });
  const suspects = failed.filter((test) => passesIn(onBase, test));
  const again = suspects.length > 0 ? await run('head', { files: filesOf(suspects), extraFiles }) : [];
  const broken = again.filter(
    (test) => !test.hasPassed && suspects.some((one) => one.file === test.file && one.title === test.title),
  );
  const isToldOtherwise = (test: TestOutcome) =>
    isOld(test) && broken.some((one) => !isOld(one) && nameOf(one) === nameOf(test));
  check.findings = broken
    .filter((test) => !isToldOtherwise(test))
    .map((test) => findingOf(test, extraFiles[test.file]));
  const [other] = failed.filter((test) => !isOld(test) && !suspects.includes(test));
  if (other) check.warnings.push(`${clip(nameOf(other), 120)} fails, and does not pass on the base either.`);
  return check;
}
