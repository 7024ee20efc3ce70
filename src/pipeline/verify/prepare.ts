import path from 'node:path';
import which from 'which';
import { changedFiles, readFileAt, resolveChange } from '../../app/change.ts';
import { digestOf } from '../../compare/digest.ts';
import { appAddress } from '../../config/address.ts';
import { CONFIG_NAME, locateProject, type Project, VERFIX_CONFIG_NAME } from '../../config/project.ts';
import { checkConfig, checkConfigText, configNotFound, validConfig } from '../../config/read-config.ts';
import { chooseVisual } from '../../config/user-settings.ts';
import { projectEnvironment } from '../../config/variables.ts';
import type { Change, Revision } from '../../core/change.ts';
import type { Config } from '../../core/config.ts';
import type { Context } from '../../core/context.ts';
import { DefectError } from '../../core/defect.ts';
import type { VerifyRequest } from '../../core/request.ts';
import { readText } from '../../host/files.ts';
import { git } from '../../host/git.ts';
import { ACCEPTANCES_NAME, parseAcceptances } from '../../store/acceptances.ts';
import { Assistance } from '../assist/assistance.ts';
import { judgeAllCriteria } from '../assist/criteria.ts';
import { intentFrom, judgeRunIntent } from '../assist/intent.ts';
import type { Verification } from './conduct.ts';
import { routesOfFiles } from './crawl.ts';
import { checksSomething, hasFlows, Planner } from './planner.ts';
import { builtSides, givenSides } from './sides.ts';

function givenUrls({ baseUrl, headUrl, base, commit }: VerifyRequest): { base: string; head: string } | undefined {
  if (!baseUrl && !headUrl) return undefined;
  if (baseUrl && headUrl && !base && !commit) return { base: appAddress(baseUrl), head: appAddress(headUrl) };
  const hint = 'Give both to compare two running apps, and neither to compare commits.';
  throw new DefectError(
    'conflicting_url_flags',
    '--base-url and --head-url go together, without --base or --commit.',
    hint,
  );
}

/** A revision's configuration, under whichever name it had then. */
async function checkConfigAt(context: Context, project: Project, change: Change, revision: Revision, isNamed: boolean) {
  const named = path.relative(project.root, project.configFile).replaceAll(path.sep, '/');
  for (const name of isNamed ? [named] : [CONFIG_NAME, VERFIX_CONFIG_NAME]) {
    const text = await readFileAt(context, change, revision, name);
    if (text !== undefined) return checkConfigText(text, name);
  }
  return undefined;
}

async function sourceDigest(context: Context, { base, head }: Change): Promise<string | undefined> {
  const edits = base && (await git(context, 'diff-tree', '-r', '--no-relative', base.tree, head.tree));
  return edits === undefined
    ? undefined
    : digestOf(edits.split('\n').filter((line) => !line.includes(ACCEPTANCES_NAME)));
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
export async function prepareVerification(request: VerifyRequest, accept: boolean, context: Context) {
  const urls = givenUrls(request);
  const project = await locateProject(context.cwd, request.config);
  const change = urls ? undefined : await resolveChange(context, request);
  const configAt = (revision: Revision) =>
    checkConfigAt(context, project, change as Change, revision, Boolean(request.config));
  const commit = request.commit ? change?.head : undefined;
  const [committed, baseReport] = await Promise.all([
    commit && configAt(commit),
    change?.base && configAt(change.base),
  ]);
  // A commit that lost its configuration must not be checked with the working tree's.
  const report = commit && (committed || baseReport) ? committed : await checkConfig(project);
  if (!report && request.config) throw configNotFound(project);
  const { config, warnings } = report ? validConfig(report) : { config: {} as Config, warnings: [] as string[] };
  if (baseReport && !baseReport.config)
    warnings.push("The base's configuration is invalid, so its flows were not played.");

  const masksOf = ({ mask = [], flows = [] }: Config) => [...mask, ...flows.flatMap((flow) => flow.mask ?? [])];
  const newMasks = change?.base
    ? masksOf(config).filter((one) => !masksOf(baseReport?.config ?? {}).includes(one))
    : [];
  if (newMasks.length) warnings.push(`The change adds masks, under which nothing was compared: ${newMasks.join(', ')}`);

  const env = await projectEnvironment(project, context.env);
  const visual = await chooseVisual(request, config, env);
  const intent = request.intentTranscript ? await intentFrom(project.root, request.intentTranscript, env) : undefined;
  const planner = new Planner(project, request, env);
  const plan = checksSomething(config) || request.flow ? planner.plan(config, request.flow) : undefined;
  const first = plan ?? planner.routes(config, ['/']);
  const crawls = !hasFlows(config) && !request.flow;
  const home = new URL(urls?.head ?? first.baseUrl).pathname;
  const guessed = crawls && change ? routesOfFiles(await changedFiles(context, change)) : [];
  const workingAcceptances = () => readText(path.join(project.root, ACCEPTANCES_NAME));
  const acceptances =
    commit && !accept ? readFileAt(context, change as Change, commit, ACCEPTANCES_NAME) : workingAcceptances();

  const source = change && (await sourceDigest(context, change));
  const known = await parseAcceptances(await acceptances);
  const baseAcceptances = change?.base && (await readFileAt(context, change, change.base, ACCEPTANCES_NAME));
  // A change may be what mends the base's file.
  const merged = await parseAcceptances(baseAcceptances).catch(() => []);

  const verification: Verification = {
    openSides: async (runner) =>
      urls ? givenSides(runner, urls) : builtSides(runner, change as Change, config, baseReport?.config),
    plan,
    crawl: crawls ? { starts: [home, ...guessed], planFor: (routes) => planner.routes(config, routes) } : undefined,
    versions: planner.versions(baseReport?.config, plan),
    identical: change?.identical ?? false,
    failOnChange: request.failOnChange ?? false,
    ffmpeg: request.video ? findFfmpeg(context) : undefined,
    async review(runner) {
      const assistance = new Assistance(runner, config, env);
      await judgeAllCriteria(assistance, request.criteria);
      await judgeRunIntent(assistance);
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
