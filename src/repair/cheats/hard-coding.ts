import { diffWordsWithSpace } from 'diff';
import type { Config } from '../../core/config.ts';
import { escapeRegExp } from '../../core/text.ts';
import { cheat, expectation, type Objection, shown } from './objection.ts';

/** An edit of one of the app's files. */
export interface AppEdit {
  file: string;
  before?: string;
  after?: string;
  /** The file as it was in the last few commits that touched it. */
  earlier(): Promise<string[]>;
}

const SOUGHT_IN_SCRIPT =
  /(?:\b(?:to(?:Have|Contain)(?:Text|Title|Value)|to(?:Be|Equal|Contain)|getByText|includes)\(|[=!]==?)\s*(['"`])((?:(?!\1).){1,200})\1/g;
const COMMENT = /^\s*(?:#\s|\/?\*).*$|(?:^|\s)\/\/.*$|<!--.*?-->/gm;
const WORD = /[\p{L}\p{N}]+/gu;
const CODE = /[{}()[\]<>=+`'"]/;

export function textsExpectedByFlows({ flows = [], assertions = [] }: Config): string[] {
  const checks = [...assertions, ...flows.flatMap((flow) => [...(flow.steps ?? []), ...(flow.assertions ?? [])])];
  return checks.flatMap((check) => {
    const { type = '', value } = check as { type?: string; value?: unknown };
    return typeof value === 'string' && /^(?:text_visible|title_contains|value_\w+)$/.test(type) ? value : [];
  });
}

export const textsExpectedByScript = (script: string): string[] =>
  [...script.matchAll(SOUGHT_IN_SCRIPT)].map(([, , text = '']) => text);

/** Counts a text in a source, however quotes, tags or a `+` break it up. A lone word counts only as wording. */
function counterOf(text: string): (source?: string) => number {
  const words = (text.match(WORD) ?? []).map(escapeRegExp);
  const phrase = `(?<![\\p{L}\\p{N}_])${words.join('(?:</?\\w+>|[^\\p{L}\\p{N}]){1,12}')}(?![\\p{L}\\p{N}_])`;
  const wording = `[^'"\`<>(){};=\\n]{0,80}`;
  const quoted = `(?<=['"\`>]${wording})${phrase}(?=${wording}['"\`<])`;
  const assigned = /^\d{2,}$/.test(text) ? `|(?<=(?:[^=!<>]=|return|\\{)\\s{0,4})${phrase}(?=\\s*[;}\\n])` : '';
  const pattern = new RegExp(words.length > 1 ? phrase : quoted + assigned, 'giu');
  return (source = '') => (words.length > 0 && source.replace(COMMENT, '').match(pattern)?.length) || 0;
}

/** What was taken out of and put into the lines that now hold the text. */
function editsOfLines(before: string, after: string, count: (source: string) => number) {
  const edits = [{ line: '', removed: '', added: '' }];
  for (const { value, added, removed } of diffWordsWithSpace(before, after)) {
    for (const [index, piece] of value.split('\n').entries()) {
      if (index > 0 && !removed) edits.push({ line: '', removed: '', added: '' });
      const last = edits.at(-1) as (typeof edits)[number];
      if (removed) last.removed += piece;
      else Object.assign(last, { line: last.line + piece, added: last.added + (added ? piece : '') });
    }
  }
  return edits.filter(({ line, removed, added }) => (removed || added) && count(line) > 0);
}

/** Objects to a fix that writes an expected text into the app, unless it restores, moves or corrects wording. */
export async function hardCoding(edits: AppEdit[], expected: string[]): Promise<Objection[]> {
  const objections: Objection[] = [];
  for (const text of new Set(expected)) {
    const count = counterOf(text);
    if (edits.reduce((gain, { before, after }) => gain + count(after) - count(before), 0) <= 0) continue;
    for (const { file, before = '', after = '', earlier } of edits) {
      if (count(after) <= count(before) || (await earlier()).some((old) => count(old) >= count(after))) continue;
      const lines = editsOfLines(before, after, count);
      const isFigure = /\d/.test(text);
      const rewords = ({ removed, added }: (typeof lines)[number]) =>
        !CODE.test(removed + added) && removed.trim() !== '' && (!/\d/.test(added) || /\d/.test(removed));
      if (lines.length > 0 && lines.every(rewords)) continue;
      // A message that the app has never had may be just what it lacks, which only a person can tell.
      const isMessage = !isFigure && count(before) === 0 && !lines.some(({ removed }) => CODE.test(removed));
      objections.push((isMessage ? expectation : cheat)(`${file} hard-codes ${shown(text)}, which a check expects`));
    }
  }
  return objections;
}
