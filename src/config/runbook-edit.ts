import jsonc from 'jsonc-parser';
import { DefectError } from '../core/defect.ts';
import type { Runbook } from '../core/runbook.ts';
import { hashSortedJson } from '../host/hash.ts';
import { setJsonValue, splitByteOrderMark } from './editable-text.ts';

const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** Sets only the values that differ, so that comments inside an object outlive the edit too. */
function withValue(text: string, place: string[], before: unknown, after: unknown): string {
  if (hashSortedJson([before]) === hashSortedJson([after])) return text;
  if (isObject(before) && isObject(after)) {
    const keys = Object.keys({ ...before, ...after });
    return keys.reduce((edited, key) => withValue(edited, [...place, key], before[key], after[key]), text);
  }
  return setJsonValue(text, place, after);
}

/** A configuration's text with this run-book, and all else as it was. Without a text, a new configuration. */
export function withRunbook(whole: string | undefined, runbook: Runbook): string {
  if (whole === undefined) return `${JSON.stringify({ runbook }, null, 2)}\n`;
  const [mark, text] = splitByteOrderMark(whole);
  const errors: jsonc.ParseError[] = [];
  const config: unknown = jsonc.parse(text, errors, { allowTrailingComma: true });
  if (errors.length > 0 || !isObject(config)) {
    throw new DefectError('setup_failed', 'The configuration is not valid JSON.', 'Correct it, and set up again.');
  }
  return mark + withValue(text, ['runbook'], config.runbook, runbook);
}

/** The lines from the first that differs to the last. */
export function configDiffLines(before: string, after: string): string[] {
  const linesOf = (text: string) => (text ? text.trimEnd().split(/\r?\n/) : []);
  const [lost, gained] = [linesOf(before), linesOf(after)];
  while (lost.length > 0 && lost[0] === gained[0]) for (const lines of [lost, gained]) lines.shift();
  while (lost.length > 0 && lost.at(-1) === gained.at(-1)) for (const lines of [lost, gained]) lines.pop();
  return [...lost.map((line) => `- ${line}`), ...gained.map((line) => `+ ${line}`)];
}
