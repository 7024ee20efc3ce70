import fs from 'node:fs/promises';
import path from 'node:path';
import jsonc from 'jsonc-parser';
import { type Config, configSchema } from '../core/config.ts';
import { DefectError } from '../core/defect.ts';
import { LIMITS } from '../core/limits.ts';
import { readText, unlessMissing } from '../host/files.ts';
import { crossCheck } from './cross-check.ts';
import { type ConfigProblem, explainIssue, placeName, unknownKeys } from './problems.ts';
import type { Project } from './project.ts';

export interface ConfigReport {
  /** Present when there are no errors. */
  config?: Config;
  errors: string[];
  warnings: string[];
}

const MOST_SHOWN = 5;
const MOST_LOCATED = 50;

/** Checks a configuration's text. Each message starts with its place: `file:line path`. */
export function checkConfigText(text: string, fileName: string): ConfigReport {
  const lineAt = (offset: number) => text.slice(0, offset).split('\n').length;
  const refuse = (message: string): ConfigReport => ({ errors: [message], warnings: [] });

  const syntaxErrors: jsonc.ParseError[] = [];
  const tree = jsonc.parseTree(text, syntaxErrors, { allowTrailingComma: true });
  const [syntaxError] = syntaxErrors;
  if (syntaxError || !tree) {
    if (text.includes('\0')) return refuse(`${fileName} is not UTF-8 text (it may be UTF-16): save it as UTF-8`);
    const what = syntaxError ? jsonc.printParseErrorCode(syntaxError.error).replace(/\B[A-Z]/g, ' $&') : 'empty';
    return refuse(`${fileName}:${lineAt(syntaxError?.offset ?? 0)} is not valid JSON: ${what.toLowerCase()}`);
  }

  const locate = (problems: ConfigProblem[]): string[] => {
    const messages = problems.slice(0, MOST_LOCATED).map(({ path: where, message }) => {
      const node = where
        .map((_, cut) => jsonc.findNodeAtLocation(tree, where.slice(0, where.length - cut)))
        .find(Boolean);
      return `${fileName}:${lineAt(node?.offset ?? 0)} ${placeName(where)} ${message}`;
    });
    return problems.length > MOST_LOCATED ? [...messages, `and ${problems.length - MOST_LOCATED} more`] : messages;
  };

  const raw: unknown = jsonc.getNodeValue(tree);
  const parsed = configSchema.safeParse(raw, { reportInput: true });
  const problems = parsed.success ? crossCheck(parsed.data) : parsed.error.issues.map(explainIssue);
  const errors = locate([...repeatedKeys(tree), ...problems]);
  return { config: errors.length ? undefined : parsed.data, errors, warnings: locate(unknownKeys(configSchema, raw)) };
}

/** JSON keeps only the last of two equal keys, which would drop checks in silence. */
function repeatedKeys(node: jsonc.Node): ConfigProblem[] {
  const seen = new Set<unknown>();
  return (node.children ?? []).flatMap((child) => {
    const [key, value] = child.type === 'property' ? (child.children ?? []) : [undefined, child];
    if (!value) return [];
    const repeated = key && seen.has(key.value) && value.type === 'array';
    seen.add(key?.value);
    return repeated
      ? [{ path: jsonc.getNodePath(value), message: 'is written twice: join the two lists' }]
      : repeatedKeys(value);
  });
}

/** Checks the project's configuration; undefined if the file does not exist. */
export async function checkConfig(project: Project): Promise<ConfigReport | undefined> {
  const fileName = path.relative(project.root, project.configFile);
  const stats = await unlessMissing(fs.stat(project.configFile));
  if (!stats) return undefined;
  if (!stats.isFile()) return { errors: [`${fileName} is not a file`], warnings: [] };
  if (stats.size > LIMITS.configBytes.value) {
    return { errors: [`${fileName} is over the limit of ${LIMITS.configBytes.value} bytes`], warnings: [] };
  }
  return checkConfigText((await readText(project.configFile)) ?? '', fileName);
}

export function configNotFound(project: Project): DefectError {
  return new DefectError(
    'config_not_found',
    `There is no configuration at ${project.configFile}.`,
    'Run `looksee init --yes` to write one, or check a page without one: `looksee run --url URL`.',
  );
}

/** The project's configuration, or a defect that says what is wrong with it. */
export async function readConfig(project: Project): Promise<{ config: Config; warnings: string[] }> {
  const report = await checkConfig(project);
  if (!report) throw configNotFound(project);
  return validConfig(report);
}

export function validConfig({ config, errors, warnings }: ConfigReport): { config: Config; warnings: string[] } {
  if (config) return { config, warnings };
  const more = errors.length > MOST_SHOWN ? '; `looksee validate` lists the rest' : '';
  throw new DefectError(
    'config_validation_failed',
    `${errors.slice(0, MOST_SHOWN).join('; ')}${more}`,
    ['Correct the configuration at that place.', ...warnings.slice(0, 2)].join(' '),
  );
}
