import path from 'node:path';
import which from 'which';
import { changedFiles, readFileAt } from '../../app/change.ts';
import { locateProject } from '../../config/project.ts';
import { projectEnvironment } from '../../config/variables.ts';
import type { Change } from '../../core/change.ts';
import type { Context } from '../../core/context.ts';
import { DefectError } from '../../core/defect.ts';
import type { PinnedInputs } from '../../core/order.ts';
import type { VerifyRequest } from '../../core/request.ts';
import { readText } from '../../host/files.ts';
import { git } from '../../host/git.ts';
import { hashJson } from '../../host/hash.ts';
import { ACCEPTANCES_NAME, parseAcceptances } from '../../store/acceptances.ts';
import { judgeAllCriteria } from '../assist/criteria.ts';
import { judgeRunIntent } from '../assist/intent.ts';
import { ModelAccess } from '../assist/model-access.ts';
import { CoverageTracker } from '../verify/coverage-tracker.ts';
import { routesOfFiles } from '../verify/plan/crawl.ts';
import { checksSomething, hasFlows, Planner } from '../verify/plan/planner.ts';
import { checkSaveFlow } from '../verify/reach/save-path.ts';
import type { Verification } from '../verify/run-verification.ts';
import { builtSides, givenSides } from '../verify/sides/sides.ts';
import { givenUrls, outsideAppAt } from './pin.ts';

async function sourceDigest(context: Context, { base, head }: Change): Promise<string | undefined> {
  const edits = base && (await git(context, 'diff-tree', '-r', '--no-relative', base.tree, head.tree));
  return edits === undefined
    ? undefined
    : hashJson(edits.split('\n').filter((line) => !line.includes(ACCEPTANCES_NAME)));
}

function findFfmpeg({ env }: Context): string {
  const found = which.sync('ffmpeg', { nothrow: true, path: env.PATH });
  if (found) return found;
  throw new DefectError(
    'unsupported',
    '--video needs ffmpeg, which is not on the PATH.',
    'Install ffmpeg, or leave --video out.',
  );
}

/** Reads all that a verification needs before anything is built, so that a mistake costs no time. */
export async function prepareVerification(
  request: VerifyRequest,
  accept: boolean,
  pin: PinnedInputs,
  context: Context,
) {
  const { change, config, baseConfig, warnings, visual, intent, paths } = pin;
  const urls = givenUrls(request);
  const project = await locateProject(context.cwd, request.config);
  const commit = request.commit ? change?.head : undefined;
  const env = await projectEnvironment(project, context.env);
  const planner = new Planner(project, request, env);
  const plan = checksSomething(config) || request.flow ? planner.plan(config, request.flow) : undefined;
  const first = plan ?? planner.routes(config, ['/']);
  const crawls = !hasFlows(config) && !request.flow;
  const home = new URL(urls?.head ?? first.baseUrl).pathname;
  const guessed = change ? routesOfFiles(await changedFiles(context, change)) : [];
  const workingAcceptances = () => readText(path.join(project.root, ACCEPTANCES_NAME));
  const acceptances =
    commit && !accept ? readFileAt(context, change as Change, commit, ACCEPTANCES_NAME) : workingAcceptances();

  const source = change && (await sourceDigest(context, change));
  const known = await parseAcceptances(await acceptances);
  const baseAcceptances = change?.base && (await readFileAt(context, change, change.base, ACCEPTANCES_NAME));
  // A change may be what mends the base's file.
  const merged = await parseAcceptances(baseAcceptances).catch(() => []);

  const tracker = await CoverageTracker.open(context, change, async (found) =>
    change ? (baseConfig?.outsideApp ?? []) : outsideAppAt(context, project, found, request),
  );
  const reaches = request.reach ?? !urls;
  checkSaveFlow(request.saveFlow, config, reaches);

  const verification: Verification = {
    openSides: async (runner) =>
      urls
        ? givenSides(runner, urls)
        : builtSides(runner, { change: change as Change, config, baseConfig, counts: tracker.ledger?.wants.scripts }),
    plan,
    crawl: crawls ? { starts: [home, ...guessed], planFor: (routes) => planner.routes(config, routes) } : undefined,
    versions: planner.versions(baseConfig, plan),
    tracker,
    reaching: reaches ? { config, planner, routes: [home, ...guessed], saveFlow: request.saveFlow, paths } : undefined,
    requireCoverage: request.requireCoverage ?? false,
    identical: change?.identical ?? false,
    failOnChange: request.failOnChange ?? false,
    ffmpeg: request.video ? findFfmpeg(context) : undefined,
    async review(runner) {
      const modelAccess = new ModelAccess(runner, config, env);
      await judgeAllCriteria(modelAccess, request.criteria);
      await judgeRunIntent(modelAccess);
    },
    accepting: { known, merged, source, record: accept },
  };
  const task = urls
    ? `${urls.head} against ${urls.base}`
    : [change?.head.label, change?.base?.label].filter(Boolean).join(' against ');
  return {
    project,
    verification,
    visual,
    intent,
    plan: { ...first, task, warnings: [...warnings, ...(plan?.warnings ?? [])] },
  };
}
