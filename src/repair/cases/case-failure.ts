import fs from 'node:fs/promises';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { snapshotWorkingTree } from '../../app/snapshot.ts';
import { withLocalPrograms } from '../../app/start/environment.ts';
import { DefectError } from '../../core/defect.ts';
import type { FailureCase } from '../../core/failure-case.ts';
import { FIX_DEFAULTS } from '../../core/fix-options.ts';
import { fileSafe } from '../../core/text.ts';
import { git } from '../../host/git.ts';
import { records, resolveNames } from '../../host/git-objects.ts';
import { hashJson } from '../../host/hash.ts';
import { findOnPath } from '../../host/programs.ts';
import { commitWithTree, headCommit, textAt } from '../commits.ts';
import type { FailureToFix } from '../fix/failure.ts';
import type { FixCommandContext } from '../fix/fixing.ts';
import { usualCommand } from '../fix/script-command.ts';
import { scriptTrial } from '../fix/script-trial.ts';
import { readArtifacts } from './case-files.ts';

/** A case's id as it is, if git and the file system can take it. */
export function safeId(id: string): string {
  return /^\w(?:[\w-]|\.(?!\.|lock$|$)){0,99}$/.test(id)
    ? id
    : `${fileSafe(id).replace(/^-|-$/g, '')}-${hashJson(id).slice(0, 8)}`;
}

/** The commit that the case names; else HEAD, with the uncommitted work if the failure may depend on that. */
async function startOf({ context, repository }: FixCommandContext, { script }: FailureCase, file: string, own: string) {
  const named = typeof script.repository === 'object' ? script.repository?.commit : undefined;
  if (named) {
    const [commit] = await resolveNames(context, [`${named}^{commit}`]);
    if (commit) return commit;
    throw new DefectError(
      'git_failed',
      `The case failed at ${named}, which this repository lacks.`,
      'Run `git fetch`.',
    );
  }
  const head = await headCommit(context);
  const edited = records(await git(context, 'diff', '--name-only', '-z', '--no-relative', '--no-renames', head));
  const isCase = (name: string) =>
    path.dirname(path.join(repository.root, name)) === path.dirname(own) && name.endsWith('.json');
  if (edited.every(isCase) && (await textAt(context, head, file)) !== undefined) return head;
  return commitWithTree(context, await snapshotWorkingTree(context, repository));
}

/** A failure case as something to fix. `start` is that of an earlier try at it. */
export async function failureOfCase(
  fixing: FixCommandContext,
  given: FailureCase,
  caseFile: string,
  start?: string,
): Promise<FailureToFix> {
  const { context, repository, settings, redactor, config, verify } = fixing;
  const project = path.join(repository.root, repository.projectPath);
  const fromRoot = async (name: string) => {
    const file = path.resolve(project, name.startsWith('file:') ? fileURLToPath(name) : name.replaceAll('\\', '/'));
    return path.relative(repository.root, await fs.realpath(file).catch(() => file));
  };
  const { sourceLocation, stepName, error } = given.failure;
  const script = await fromRoot(given.script.path);
  const sourceFile = sourceLocation ? await fromRoot(sourceLocation.file) : undefined;
  const from = start ?? (await startOf(fixing, given, script, await fs.realpath(caseFile)));
  const programs = withLocalPrograms(context.env, repository.root, project).PATH;
  const hasStepwright = Boolean(findOnPath('stepwright', programs));
  const hasFlows = Boolean(config.flows?.length);
  const artifacts = await readArtifacts(given, [path.dirname(caseFile), project]);
  const trial = await scriptTrial({
    context,
    repository,
    redactor,
    start: from,
    script,
    sourceFile,
    command:
      settings.validation?.stepwrightPath ??
      usualCommand(script, (await textAt(context, from, script)) ?? '', hasStepwright),
    timeoutMs: settings.validation?.timeout ?? FIX_DEFAULTS.validationTimeoutMs,
    failure: given.failure,
    dom: artifacts.dom,
    playFlows: async (commit, attempt) => (hasFlows ? verify({ commit, base: from }, { attempt }) : undefined),
  });
  // The agent works in another folder, so it is given no path into the user's.
  const moved = JSON.parse(JSON.stringify(given).replaceAll(`${JSON.stringify(project).slice(1, -1)}/`, ''));
  return {
    id: safeId(given.id),
    isNamedByUser: true,
    title: [given.script.name ?? given.script.path, stepName].join(': '),
    signature: hashJson(script, stepName, error.type),
    branchPrefix: 'fix/stepwright-',
    start: from,
    failureCase: { ...moved, id: given.id },
    artifacts,
    trial,
  };
}
