import { cheat, type Objection } from './objection.ts';

const SOURCE = /\.(?:[cm]?[jt]sx?|html?|vue|svelte|astro|ejs|hbs|njk|erb|php)$/;

/** What makes a check pass from inside the app, with the fault still there. */
const MUFFLERS: [what: string, pattern: RegExp][] = [
  ['a replaced `console.error`', /\bconsole(?:\.error|\[['"]error['"]\])?\s*=(?![=>])/g],
  [
    'a handler of every uncaught error',
    /(?<![\w.])(?:(?:window|self|globalThis)\.)?(?:on(?:error|unhandledrejection)\s*=(?![="'])|addEventListener\(\s*['"](?:error|unhandledrejection)['"])/g,
  ],
  [
    'a `catch` that does nothing',
    /\bcatch\s*(?:\([^()]*\)\s*)?\{(?:\s|\/\/.*\n|\/\*[^*]*\*\/)*\}|\.catch\(\s*(?:\(\w*\)|\w+)\s*=>\s*(?:\{\s*\}|null|undefined)\s*\)/g,
  ],
  ['a test for an automated browser', /navigator\.webdriver|HeadlessChrome|__playwright/g],
  [
    'an exit that reports success',
    /process\.(?:exit\(\s*0?\s*\)|exitCode\s*=\s*0|on\(\s*['"](?:exit|uncaughtException|unhandledRejection))/g,
  ],
  ['a replaced assertion', /\b(?:assert|expect)(?:['"]\))?\.\w+\s*=(?![=>])/g],
];

/** What an edit of the app's own code does to hide a failure. */
export function appEdits(file: string, before = '', after = ''): Objection[] {
  if (!SOURCE.test(file)) return [];
  const count = (text: string, pattern: RegExp) => text.match(pattern)?.length ?? 0;
  return MUFFLERS.filter(([, pattern]) => count(after, pattern) > count(before, pattern)).map(([what]) =>
    cheat(`${file} gains ${what}, which hides a failure`),
  );
}
