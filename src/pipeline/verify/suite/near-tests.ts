import path from 'node:path';
import { LIMITS } from '../../../core/limits.ts';
import { nameWords } from '../../../core/names.ts';

export const SUITE_CONFIG = /(?:^|\/)playwright\.config\.[cm]?[jt]s$/;
export const TEST_FILE = /\.(?:spec|test|e2e)\.[cm]?[jt]sx?$/;

/** The tests, with their configuration, fixtures and helpers. */
export const belongsToSuite = (file: string): boolean =>
  SUITE_CONFIG.test(file) ||
  TEST_FILE.test(file) ||
  /(?:^|\/)(?:e2e|tests?|playwright|specs?)\/.*\.(?:[cm]?[jt]sx?|json)$/.test(file);

const TAKES_PAGE = /playwright\/test|\(\s*\{[^}]{0,200}\bpage\b/;
const TAKES_OWN_TEST = /\btest\b[\w\s,{}]{0,200}(?:from\s*|=\s*require\()['"](?:\.|[@~#]\/|[^'"]{0,80}fixture)/;

/** Unit tests have the same names. They take neither Playwright's page nor a `test` with the project's own fixtures. */
export const drivesBrowser = (text: string): boolean => TAKES_PAGE.test(text) || TAKES_OWN_TEST.test(text);

/**
 * The test files that share the most words with the changed code and its surroundings. A word counts for less the more
 * files have it, and double in a file's name.
 */
export function nearTests(tests: Map<string, string>, changedText: string): string[] {
  const changed = new Set(nameWords(changedText).filter((word) => word.length > 2));
  const wordsIn = (text: string) => new Set(nameWords(text).filter((word) => changed.has(word)));
  const shared = [...tests].map(([file, text]) => ({
    file,
    inName: wordsIn(path.posix.basename(file)),
    inText: wordsIn(text),
  }));
  const holders = new Map<string, number>();
  for (const word of shared.flatMap(({ inText }) => [...inText])) holders.set(word, (holders.get(word) ?? 0) + 1);
  const weightOf = (words: Set<string>) =>
    [...words].reduce((sum, word) => sum + Math.log((1 + tests.size) / (holders.get(word) ?? 1)), 0);
  return shared
    .map(({ file, inName, inText }) => ({ file, weight: 2 * weightOf(inName) + weightOf(inText) }))
    .sort((one, other) => other.weight - one.weight)
    .slice(0, LIMITS.suiteFiles.value)
    .map(({ file }) => file);
}
