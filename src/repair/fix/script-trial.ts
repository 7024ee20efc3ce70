import path from 'node:path';
import { checkOut } from '../../app/checkout.ts';
import type { SourceRepository } from '../../app/repository.ts';
import type { Context } from '../../core/context.ts';
import { DefectError } from '../../core/defect.ts';
import type { FailureCase } from '../../core/failure-case.ts';
import type { Run } from '../../core/run.ts';
import { clip, oneLine } from '../../core/text.ts';
import { git } from '../../host/git.ts';
import { gitIn, records } from '../../host/git-objects.ts';
import type { Redactor } from '../../host/redactor.ts';
import { agentFeedback } from '../../report/finding-text.ts';
import { failedAttempt } from '../attempts.ts';
import { retargetObjection } from '../cheats/retargets.ts';
import { cannotStart } from '../command.ts';
import { filesBetween, gitAnswer, textAt } from '../commits.ts';
import { lendDependencies } from '../dependencies.ts';
import type { FailureChecker, FixValidation } from './failure.ts';
import { commandFor, relativeCommand } from './script-command.ts';
import { runScript, type ScriptRun } from './validation.ts';

const MOST_SIBLINGS = 20;
const CANNOT_RUN =
  /npx canceled due to missing packages|npm (?:error|ERR!) code E(?:404|NOTCACHED|NOTFOUND|AI_AGAIN)|could not determine executable|is already used, make sure|Executable doesn't exist|No tests found/;
/** What a clean checkout may lack. It is the failure only if the case says so too. */
const MISSING = [/ECONNREFUSED|ERR_CONNECTION_REFUSED/, /Cannot find (?:module|package)/];

export interface ScriptCheckOptions {
  context: Context;
  repository: SourceRepository;
  start: string;
  /** From the repository's root, with `/`. */
  script: string;
  sourceFile?: string;
  command: string;
  /** The failure as the case tells it, and the page at the time. */
  failure: FailureCase['failure'];
  dom?: string;
  timeoutMs: number;
  redactor: Redactor;
  /** Verifies a commit against `start`; undefined where the project has no flows. */
  playFlows(commit: string, attempt: number): Promise<Run | undefined>;
}

const tail = ({ error, output }: ScriptRun): string => `${error ?? ''}\n${output.slice(-3000)}`.trim();

/** The script, and the helpers and page objects that it imports. */
async function scriptFiles(
  { context, start }: ScriptCheckOptions,
  tracked: string[],
  first: string[],
): Promise<string[]> {
  const files = new Set(first);
  const stemOf = (file: string) => file.replace(/(?:\/index)?\.[cm]?[jt]sx?$/, '');
  for (const file of files) {
    const imports = (await textAt(context, start, file))?.matchAll(/(?:from|import|require)[\s(]*['"](\.[^'"]+)['"]/g);
    for (const [, name = ''] of imports ?? []) {
      const stem = stemOf(path.posix.join(path.posix.dirname(file), name));
      const found = tracked.find((other) => stemOf(other) === stem);
      const text = found && (await textAt(context, start, found));
      if (found && /\b(?:expect|assert)\b|\bpage\./.test(text ?? '')) files.add(found);
    }
  }
  return [...files];
}

/** Checks a failure by running its script, each time in a clean checkout of the commit. */
export async function scriptTrial(options: ScriptCheckOptions): Promise<FailureChecker> {
  const { context, repository, start, script, failure, dom } = options;
  const atRoot = gitIn(context, repository.root);
  const tracked = records(await git(atRoot, 'ls-tree', '-r', '-z', '--name-only', start));
  if (!tracked.includes(script)) {
    const hint = "Give script.path from the project's folder. Git must not ignore the file.";
    throw new DefectError('fix_failed', `The script ${clip(script, 200)} is not in the tree that failed.`, hint);
  }
  const fromProject = (file: string) => path.posix.relative(`/${repository.projectPath}`, `/${file}`);
  const project = path.resolve(repository.root, repository.projectPath);
  const command = relativeCommand(options.command, project, tracked.map(fromProject));
  const play = async (commit: string, file: string): Promise<ScriptRun> => {
    const revision = { commit, tree: await gitAnswer(atRoot, 'rev-parse', `${commit}^{tree}`), label: 'the fix' };
    await using checkout = await checkOut(context, repository, revision);
    await lendDependencies(atRoot, checkout.root);
    const place = { ...context, cwd: checkout.folder, root: checkout.root };
    return await runScript(place, commandFor(command, fromProject(file)), options);
  };

  // Only what is named as a test is run unasked: another script may do real work.
  const ending = /\.(?:spec|test|e2e)\.\w+$/.exec(script)?.[0];
  const siblings = tracked
    .filter(
      (file) =>
        ending && file !== script && file.endsWith(ending) && path.posix.dirname(file) === path.posix.dirname(script),
    )
    .slice(0, MOST_SIBLINGS);
  const brokenSibling = async (commit: string) => {
    for (const sibling of siblings) {
      const after = await play(commit, sibling);
      const before = after.passed ? undefined : await play(start, sibling);
      if (before?.passed || after.failing.some((name) => before?.passing.includes(name))) return tail(after);
    }
    return undefined;
  };

  const named = command
    .split(/[\s=]+/)
    .map((word) => path.posix.join(repository.projectPath, word.replace(/['"]/g, '')));
  const source = options.sourceFile && tracked.includes(options.sourceFile) ? [options.sourceFile] : [];
  const isConfig = script.endsWith('.json') && /\blooksee\b/.test(command);
  let before: ScriptRun;
  return {
    checks: {
      configs: isConfig ? [script] : [],
      scripts: await scriptFiles(options, tracked, [script, ...source]),
      harness: named.filter((file) => file !== script),
      dom,
    },
    brief: () => `It is validated with \`${commandFor(command, fromProject(script))}\`.`,
    async reproduces() {
      before = await play(start, script);
      const lacks = (sign: RegExp) => sign.test(before.output) && !sign.test(failure.error.message);
      if (before.passed) return false;
      if (!cannotStart(before) && !CANNOT_RUN.test(before.output) && !MISSING.some(lacks)) return true;
      const hint = 'Name the command with --validate, or `validation.stepwrightPath`. It runs in a clean checkout.';
      throw new DefectError('fix_failed', `The script could not be run: ${clip(oneLine(tail(before)), 500)}`, hint);
    },
    async validate(commit, attempt, retargets): Promise<FixValidation> {
      const after = await play(commit, script);
      const failing = after.failing.filter((name) => !after.passing.includes(name));
      const broken = failing.filter((name) => before.passing.includes(name));
      if (broken.length > 0)
        return { outcome: 'regression', feedback: `It breaks ${broken.join(', ')}. ${tail(after)}` };
      if (!after.passed || failing.includes(failure.stepName)) return failedAttempt(tail(after));
      const isShared = (await filesBetween(atRoot, start, commit)).some((file) => file !== script);
      const sibling = isShared ? await brokenSibling(commit) : undefined;
      const flows = isShared && !sibling ? await options.playFlows(commit, attempt) : undefined;
      const lost = flows?.findings.filter(({ blocking, preexisting }) => blocking && !preexisting) ?? [];
      if (sibling || lost.length > 0) {
        const feedback = `The script passes, but other checks now fail. ${sibling ?? agentFeedback(lost)}`;
        return { outcome: 'regression', feedback, runId: flows?.id };
      }
      const doubt = flows?.defects[0] ? ` The project's flows were not checked: ${flows.defects[0].message}` : '';
      return {
        outcome: after.flaky ? 'flaky' : 'success',
        feedback: `\`${commandFor(command, fromProject(script))}\` fails without the fix, and passes with it.${doubt}`,
        runId: flows?.id,
        objections: retargets.flatMap((retarget) => retargetObjection(retarget, { dom }) ?? []),
      };
    },
    stillFails: async () => !(await play(start, script)).passed,
  };
}
