import path from 'node:path';
import { readFileAt, resolveChange } from '../../app/change.ts';
import { appAddress } from '../../config/address.ts';
import { CONFIG_NAME, locateProject, type Project, VERFIX_CONFIG_NAME } from '../../config/project.ts';
import { checkConfig, checkConfigText, configNotFound, validConfig } from '../../config/read-config.ts';
import { chooseVisual } from '../../config/user-settings.ts';
import { projectEnvironment } from '../../config/variables.ts';
import type { Change, Revision } from '../../core/change.ts';
import type { Config } from '../../core/config.ts';
import type { Context } from '../../core/context.ts';
import { DefectError } from '../../core/defect.ts';
import type { PinnedInputs } from '../../core/order.ts';
import type { VerifyRequest } from '../../core/request.ts';
import { intentFrom } from '../assist/intent.ts';

export function givenUrls({
  baseUrl,
  headUrl,
  base,
  commit,
}: VerifyRequest): { base: string; head: string } | undefined {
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

/** The paths that the base calls no part of the app. A change cannot excuse itself. */
export async function outsideAppAt(
  context: Context,
  project: Project,
  change: Change,
  { config }: VerifyRequest,
): Promise<string[]> {
  const report = change.base && (await checkConfigAt(context, project, change, change.base, Boolean(config)));
  return report?.config?.outsideApp ?? [];
}

/** Settles what is compared with what, and by which configuration. */
export async function pinVerification(request: VerifyRequest, context: Context): Promise<PinnedInputs> {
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
  return { change, config, baseConfig: baseReport?.config, warnings, visual, intent };
}
