import path from 'node:path';
import { changedFiles, readFileAt } from '../../app/change.ts';
import { locateProject, type Project } from '../../config/project.ts';
import { projectEnvironment } from '../../config/variables.ts';
import type { Change, Revision } from '../../core/change.ts';
import type { Context } from '../../core/context.ts';
import { DefectError } from '../../core/defect.ts';
import type { PinnedInputs, QueuedRequest } from '../../core/order.ts';
import { swallow } from '../../host/debug-log.ts';
import { readText } from '../../host/files.ts';
import { git } from '../../host/git.ts';
import { hashJson } from '../../host/hash.ts';
import { findOnPath } from '../../host/programs.ts';
import { ACCEPTANCES_NAME, parseAcceptances } from '../../store/acceptances.ts';
import { RunStore } from '../../store/runs.ts';
import type { Job } from '../pipeline.ts';
import { CoverageTracker } from '../verify/coverage-tracker.ts';
import type { AcceptanceInput } from '../verify/findings/accept.ts';
import { routesOfFiles } from '../verify/plan/crawl.ts';
import { givenFlows, showsWay } from '../verify/plan/given-flows.ts';
import { checksSomething, hasFlows, Planner } from '../verify/plan/planner.ts';
import { checkSaveFlow } from '../verify/reach/save-path.ts';
import { runVerification, type Verification } from '../verify/run-verification.ts';
import { builtSides, givenSides } from '../verify/sides/sides.ts';
import { belongsToSuite } from '../verify/suite/near-tests.ts';
import { givenUrls, outsideAppAt } from './pin.ts';

type QueuedVerify = QueuedRequest & { kind: 'verify' };

/** A hash of the edit to the source, by which an acceptance knows its change. */
async function sourceDigest(context: Context, { base, head }: Change): Promise<string | undefined> {
  const edits = base && (await git(context, 'diff-tree', '-r', '--no-relative', base.tree, head.tree));
  return edits === undefined
    ? undefined
    : hashJson(edits.split('\n').filter((line) => !line.includes(ACCEPTANCES_NAME)));
}

async function testsOnBase(
  context: Context,
  change: Change | undefined,
  changed: string[],
): Promise<Map<string, string>> {
  const tests = new Map<string, string>();
  for (const file of changed.filter((one) => belongsToSuite(one) && !one.startsWith('../'))) {
    const text = change?.base && (await readFileAt(context, change, change.base, file));
    if (text) tests.set(file, text);
  }
  return tests;
}

async function findFfmpeg({ env }: Context): Promise<string> {
  const found = await findOnPath('ffmpeg', env.PATH);
  if (found) return found;
  const hint = 'Install ffmpeg, or leave --video out.';
  throw new DefectError('unsupported', '--video needs ffmpeg, which is not on the PATH.', hint);
}

async function readAcceptances(
  { request, accept = false, repeats }: QueuedVerify,
  change: Change | undefined,
  project: Project,
  context: Context,
): Promise<AcceptanceInput> {
  const fileAt = (revision?: Revision) => change && revision && readFileAt(context, change, revision, ACCEPTANCES_NAME);
  const isCommitted = change && request.commit && !accept;
  const text = await (isCommitted ? fileAt(change.head) : readText(path.join(project.root, ACCEPTANCES_NAME)));
  const input: AcceptanceInput = {
    known: await parseAcceptances(text),
    // The change may be what fixes the base's file.
    merged: (await parseAcceptances(await fileAt(change?.base)).catch(swallow)) ?? [],
    source: change && (await sourceDigest(context, change)),
    record: accept,
  };
  if (!accept || !repeats) return input;
  // The base, a setting or a running app may have changed since the run that the person saw.
  const earlier = await new RunStore(project.workDir).read(repeats);
  return { ...input, shown: earlier?.findings.map(({ digest }) => digest) ?? [] };
}

/** Reads all that a verification needs before anything is built, so that a mistake costs no time. */
export async function verifyJob(order: QueuedVerify, pin: PinnedInputs, context: Context): Promise<Job> {
  const { request } = order;
  const { change, config, baseConfig, warnings, visual, intent, paths } = pin;
  const isNative = change !== undefined && config.runbook?.modality === 'native';
  if (isNative && (request.requireCoverage || request.video)) {
    const message = 'Neither coverage nor a video can be had of a native app.';
    throw new DefectError('unsupported', message, 'Leave --require-coverage and --video out.');
  }
  if (isNative && showsWay(request))
    throw new DefectError('unsupported', 'A native app takes no steps or addresses.', 'Leave --steps and --visit out.');
  const urls = givenUrls(request);
  const project = await locateProject(context.cwd, request.config);
  const env = await projectEnvironment(project, context.env);
  const planner = new Planner(project, request, env);
  const plan = checksSomething(config) || request.flow ? planner.plan(config, request.flow) : undefined;
  const first = plan ?? planner.routes(config, ['/']);
  // Planned here for their variables: one that is missing is told now, and a secret one is known from the start.
  const given = showsWay(request) ? planner.apart(config, givenFlows(request, '/')) : undefined;
  const changed = change ? await changedFiles(context, change) : [];
  const accepting = await readAcceptances(order, change, project, context);
  const tracker = await CoverageTracker.open(context, change, async (found) =>
    change ? (baseConfig?.outsideApp ?? []) : outsideAppAt(context, project, found, request),
  );
  const {
    criteria,
    steps,
    visit,
    saveFlow,
    reach: reaches = !urls,
    requireCoverage = false,
    failOnChange = false,
  } = request;
  checkSaveFlow(saveFlow, config, reaches || showsWay(request));

  const verification: Verification = {
    openSides: async (runner) =>
      urls
        ? givenSides(runner, urls)
        : builtSides(runner, { change: change as Change, config, baseConfig, counts: tracker.ledger?.wants }),
    config,
    env,
    planner,
    plan,
    versions: planner.versions(baseConfig, plan),
    routes: [new URL(urls?.head ?? first.baseUrl).pathname, ...routesOfFiles(changed)],
    crawls: !hasFlows(config) && !request.flow,
    oldTests: await testsOnBase(context, change, changed),
    isNarrowed: request.flow !== undefined,
    reaches,
    skips: !request.playAll && !request.video,
    steps,
    visit,
    saveFlow,
    paths,
    tracker,
    criteria,
    requireCoverage,
    failOnChange,
    identical: change?.identical ?? false,
    ffmpeg: request.video ? await findFfmpeg(context) : undefined,
    accepting,
  };
  const task = urls
    ? `${urls.head} against ${urls.base}`
    : [change?.head.label, change?.base?.label].filter(Boolean).join(' against ');
  const check = isNative ? (await import('../native/check-windows.ts')).checkWindows : undefined;
  return {
    kind: 'verify',
    project,
    plan: {
      ...first,
      task,
      secrets: [...first.secrets, ...(given?.secrets ?? [])],
      warnings: [...warnings, ...(plan?.warnings ?? [])],
    },
    configs: [config, baseConfig],
    request,
    visual,
    intent,
    rounds: 1,
    isNative,
    execute: (runner) => runVerification(runner, verification, check),
  };
}
