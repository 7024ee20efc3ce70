import { inheritedEnvironment, withLocalPrograms } from '../../app/start/environment.ts';
import type { GitContext } from '../../host/git.ts';
import type { Redactor } from '../../host/redactor.ts';
import { withholdingKeys } from '../agent/environment.ts';
import { type CommandResult, endingOf, runScriptCommand } from '../command.ts';

export interface ScriptRun extends CommandResult {
  passed: boolean;
  /** The script's own runner needed a retry. */
  flaky: boolean;
  /** The names of the tests or steps that its output marks so. */
  passing: string[];
  failing: string[];
  error?: string;
}

const PASSED = /^\s*(?:\[[^\]]*\]\s*)?(?:[✓✔√]|ok\b|PASS(?:ED)?\b)[\s:]*(.+)$/gm;
const FAILED = /^\s*(?:\[[^\]]*\]\s*)?(?:[✗✘✖×]|not ok\b|FAIL(?:ED)?\b)[\s:]*(.+)$/gm;

/** Without its number, its place in the file and its time, which differ from run to run. */
const nameIn = (line: string): string =>
  line
    .replace(/^\d+\s+(?:- )?|:\d+:\d+|\s*\((?:retry #\d+|[\d.]+ ?m?s?)\)/g, '')
    .split(': ')[0]
    ?.trim() ?? '';

/** Runs a script once. `root` bounds the search for the project's own programs. */
export async function runScript(
  { cwd, env, signal, root }: GitContext & { root: string },
  command: string,
  { timeoutMs, redactor }: { timeoutMs: number; redactor: Redactor },
): Promise<ScriptRun> {
  const own = {
    // With it, Playwright Test starts the app itself, and does not take a server that is already running.
    CI: env.CI || '1',
    // Otherwise npx would fetch and run whatever package has the name.
    npm_config_yes: 'false',
  };
  const childEnv = { ...withLocalPrograms(inheritedEnvironment(withholdingKeys(env)), root, cwd), ...own };
  const finished = await runScriptCommand({ cwd, env: childEnv, signal }, command, timeoutMs);
  const output = redactor.redact(finished.output);
  const names = (pattern: RegExp) => [...output.matchAll(pattern)].map(([, line = '']) => nameIn(line));
  const passed = finished.exitCode === 0;
  return {
    ...finished,
    output,
    passed,
    flaky: passed && /^\s*[1-9]\d* flaky\b/m.test(output),
    passing: names(PASSED),
    failing: names(FAILED),
    error: passed ? undefined : `\`${command}\` ${endingOf(finished, timeoutMs)}.`,
  };
}
