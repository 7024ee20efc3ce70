import path from 'node:path';
import { listIncludedFiles } from '../../app/included-files.ts';
import { openRepository, type SourceRepository } from '../../app/repository.ts';
import { snapshotWorkingTree } from '../../app/snapshot.ts';
import { locateProject, type Project } from '../../config/project.ts';
import { projectEnvironment, variablesIn } from '../../config/variables.ts';
import type { Context } from '../../core/context.ts';
import { DefectError } from '../../core/defect.ts';
import { flagName } from '../../core/options.ts';
import type { PinnedInputs, QueuedRequest } from '../../core/order.ts';
import { exists } from '../../host/files.ts';
import { findRepository, git } from '../../host/git.ts';
import { gitIn, gitlinksOf } from '../../host/git-objects.ts';
import { projectId } from '../../store/known-projects.ts';
import { type Bundle, makeBundle } from './bundle.ts';
import { PROTOCOL, type Submission } from './protocol.ts';

/** These are the worker's own to set. */
const OF_THE_MACHINE = /^(?:PATH|HOME|PWD|TMPDIR|USER|PORT|APP_PORT|DATA_DIR|LOOKSEE_\w+)$/;

/** What would happen on the worker's disk or screen, where nobody would see it. */
export function refuseLocalOptions(order: QueuedRequest): void {
  const asked: Record<string, unknown> = { ...order.request, accept: order.kind === 'verify' && order.accept };
  const name = ['accept', 'write', 'saveFlow', 'showBrowser', 'sourcePolicy', 'resetBaseline'].find(
    (one) => asked[one] && asked[one] !== 'off',
  );
  if (!name) return;
  const flag = flagName(name);
  throw new DefectError('invalid_arguments', `${flag} works on this machine only.`, `Leave out ${flag}, or --server.`);
}

/** Clones of one remote are one project on the server, however each was cloned. */
async function describeProject(context: Context, repository?: SourceRepository): Promise<Submission['project']> {
  const remote = repository && (await git(gitIn(context, context.cwd), 'config', '--default=', 'remote.origin.url'));
  const place = remote
    ?.trim()
    .replace(/^\w+:\/\/|(?<=^|\/\/)[^@/]*@|(?:\.git)?\/?$/g, '')
    .replace(':', '/');
  const parts = [place || (repository?.root ?? context.cwd), repository?.projectPath ?? ''] as const;
  const name = [path.basename(parts[0]), parts[1]].filter(Boolean).join('/').slice(0, 200) || 'project';
  return { key: projectId(parts.join('\0')), name, path: parts[1] };
}

async function bundleFor(
  context: Context,
  project: Project,
  order: QueuedRequest,
  pin: PinnedInputs,
  repository?: SourceRepository,
) {
  const { change } = pin;
  const needsFiles = change || (order.kind === 'run' && (await exists(project.configFile)));
  if (!needsFiles) return undefined;
  if (!repository) return makeBundle(context);
  const head = change?.head.tree ?? (await snapshotWorkingTree(context, repository));
  const [submodule] = change ? await gitlinksOf(gitIn(context, context.cwd), head) : [];
  if (submodule) {
    const message = `A worker would not get the submodule ${submodule.folder}, and so would check another app.`;
    throw new DefectError('unsupported', message, 'Check without --server.');
  }
  if ((await listIncludedFiles(context, repository)).length > 0) {
    pin.warnings.push('The files that .worktreeinclude names are not sent to a server.');
  }
  return makeBundle(context, { repository, trees: change?.base ? [change.base.tree, head] : [head] });
}

/** All that a worker, which shares no disk with the client, needs for a request. */
export async function makeSubmission(
  order: QueuedRequest,
  pin: PinnedInputs,
  context: Context,
): Promise<[Submission, Bundle?]> {
  const project = await locateProject(context.cwd, order.request.config);
  const repository = (await findRepository(context)) && (await openRepository(context));
  const bundle = await bundleFor(context, project, order, pin, repository);
  const env = await projectEnvironment(project, context.env);
  const names = variablesIn(JSON.stringify([pin.config, pin.baseConfig, order.request]));
  const variables = names.flatMap((name) => (env[name] && !OF_THE_MACHINE.test(name) ? [[name, env[name]]] : []));
  const config = order.request.config && path.relative(project.root, project.configFile);
  const request = { ...order.request, config, junit: undefined, intentTranscript: undefined };
  const submission = {
    protocol: PROTOCOL,
    order: { ...order, request } as QueuedRequest,
    pin,
    project: await describeProject(context, repository),
    trees: bundle?.trees ?? [],
    variables: Object.fromEntries(variables),
  } as const;
  return [submission, bundle];
}
