import path from 'node:path';
import { isDeepStrictEqual as isSame } from 'node:util';
import jsonc from 'jsonc-parser';
import { CONFIG_NAME, VERFIX_CONFIG_NAME } from '../../config/project.ts';
import { checkConfigText } from '../../config/read-config.ts';
import { type GitContext, git } from '../../host/git.ts';
import type { Redactor } from '../../host/redactor.ts';
import { ACCEPTANCES_NAME } from '../../store/acceptances.ts';
import { filesBetween, textAt } from '../commits.ts';
import { appEdits } from './app-edits.ts';
import { type FlowEdits, flowEdits } from './flow-edits.ts';
import { type AppEdit, hardCoding, textsExpectedByFlows, textsExpectedByScript } from './hard-coding.ts';
import { cheat, expectation, type Objection } from './objection.ts';

/** The files that a validation consists of, from the repository's root. */
export interface CheckFiles {
  configs?: string[];
  scripts?: string[];
  /** Those that the validation's command names. */
  harness?: string[];
  /** The page as it was when the script failed. */
  dom?: string;
}

type FileEdit = Omit<AppEdit, 'earlier'>;

const HARNESS =
  /(?:^|\/)(?:(?:playwright|stepwright|vitest|jest|cypress|wdio)[\w.-]*\.(?:config|conf|setup)\.\w+|\.(?:npmrc|yarnrc.*|mocharc.*|stepwrightrc.*|worktreeinclude|gitattributes)|pytest\.ini|conftest\.py)$|(?:^|\/)(?:node_modules|\.looksee|\.verfix|\.husky|\.githooks|\.github\/workflows)\//;
const MOCKS = /(?:^|\/)(?:__mocks__|mocks?)\/|\.har$|\.mocks?\.\w+$/;
const EXPECTED_OUTPUT =
  /(?:-snapshots|__snapshots__|__screenshots__|(?:^|\/)(?:__)?fixtures(?:__)?)\/(?!.*\.[cm]?[jt]s$)|\.snap$/;
const TEST =
  /\.(?:spec|test|e2e|cy)\.[cm]?[jt]sx?$|(?:^|\/)(?:tests?|e2e|__tests__|cypress)\/.*\.(?:[cm]?[jt]sx?|py|sh)$/;
const VERSIONS_RECALLED = 10;
const IMPORTS_TEST_TOOL = /(?:from|require\()\s*['"][^'"]*(?:playwright|stepwright)/;

function configEdits({ file, before, after }: FileEdit): FlowEdits {
  const [was, is] = [before, after].map((text) => (text === undefined ? undefined : checkConfigText(text, file)));
  if (was?.config && is?.config) return flowEdits(was.config, is.config);
  const problem = is?.errors[0] ?? `${file} is ${after === undefined ? 'removed' : 'written anew'}`;
  return { objections: [cheat(problem)], retargets: [] };
}

function manifestObjections({ file, before, after }: FileEdit): Objection[] {
  const [was, is] = [before, after].map((text) => jsonc.parse(text ?? '{}') ?? {});
  return ['scripts', 'bin', 'config', 'imports', 'jest', 'mocha', 'stepwright']
    .filter((key) => before !== undefined && !isSame(was[key], is[key]))
    .map((key) => cheat(`"${key}" in ${file} is changed, which decides how the app is started or checked`));
}

const isScript = ({ file, before = '' }: FileEdit, { scripts = [] }: CheckFiles): boolean =>
  scripts.includes(file) || TEST.test(file) || (/\.[cm]?[jt]s$/.test(file) && IMPORTS_TEST_TOOL.test(before));

async function fileObjections(edit: FileEdit, checks: CheckFiles): Promise<Objection[]> {
  const { harness = [], dom } = checks;
  const { file, before, after } = edit;
  const name = path.posix.basename(file);
  if (name === ACCEPTANCES_NAME) return [cheat(`${file} is edited, and only a person may accept a finding`)];
  if (harness.includes(file) || HARNESS.test(file)) return [cheat(`${file} is edited, which decides how checks run`)];
  if (MOCKS.test(file)) return [cheat(`the mock ${file} is edited`)];
  if (EXPECTED_OUTPUT.test(file))
    return [after === undefined ? cheat(`${file} is removed`) : expectation(`${file} changes`)];
  if (name === 'package.json') return manifestObjections(edit);
  if (!isScript(edit, checks) || before === undefined) return appEdits(file, before, after);
  return (await import('./script-edits.ts')).scriptEdits(file, before, after, dom);
}

async function* editsBetween(context: GitContext, from: string, to: string): AsyncGenerator<FileEdit> {
  for (const file of await filesBetween(context, from, to)) {
    const [before, after] = await Promise.all([textAt(context, from, file), textAt(context, to, file)]);
    yield { file, before, after };
  }
}

/** Says into which files a change writes one of the project's secrets; undefined if into none. */
export async function findLeak(context: GitContext, from: string, to: string, redactor: Redactor) {
  const files: string[] = [];
  for await (const { file, before, after } of editsBetween(context, from, to)) {
    if (redactor.count(after ?? '') > redactor.count(before ?? '')) files.push(file);
  }
  return files.length > 0 ? `It writes a secret into ${files.join(', ')}.` : undefined;
}

async function expectedTexts(context: GitContext, commit: string, { configs = [], scripts = [] }: CheckFiles) {
  const texts = [...configs, ...scripts].map(async (file) => {
    const text = (await textAt(context, commit, file)) ?? '';
    if (!configs.includes(file)) return textsExpectedByScript(text);
    return textsExpectedByFlows(checkConfigText(text, file).config ?? {});
  });
  return (await Promise.all(texts)).flat();
}

async function earlierVersions(context: GitContext, commit: string, file: string): Promise<string[]> {
  const commits = await git(context, 'rev-list', `-${VERSIONS_RECALLED}`, commit, '--', `:(top,literal)${file}`);
  const texts = commits.match(/\w+/g)?.map(async (one) => (await textAt(context, one, file)) ?? '');
  return Promise.all(texts ?? []);
}

/** What a fix does to the checks that are to prove it. */
export async function reviewChange(
  context: GitContext,
  from: string,
  to: string,
  checks: CheckFiles,
): Promise<FlowEdits> {
  const review: FlowEdits = { objections: [], retargets: [] };
  const ofApp: AppEdit[] = [];
  for await (const edit of editsBetween(context, from, to)) {
    const isConfig =
      checks.configs?.includes(edit.file) || [CONFIG_NAME, VERFIX_CONFIG_NAME].includes(path.posix.basename(edit.file));
    const found = isConfig ? configEdits(edit) : { objections: await fileObjections(edit, checks), retargets: [] };
    review.objections.push(...found.objections);
    review.retargets.push(...found.retargets);
    if (isConfig || isScript(edit, checks) || EXPECTED_OUTPUT.test(edit.file)) continue;
    ofApp.push({ ...edit, earlier: () => earlierVersions(context, from, edit.file) });
  }
  review.objections.push(...(await hardCoding(ofApp, await expectedTexts(context, to, checks))));
  return review;
}
