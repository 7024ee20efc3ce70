import { oneLine } from '../../core/text.ts';
import {
  cheat,
  gainsAlternatives,
  isInPage,
  matchesAnyPage,
  NAMES_SELECTOR,
  type Objection,
  SELECTOR,
  soundsAlike,
  valueChange,
} from './objection.ts';

/** A string in quotes, or the bare word that a shell's variable is set to. */
const STRING = /"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|(?<=^\w+=)[\w#.-]+$/gm;
const COMMENT_OR_WAIT = /^(?:# .*|\/\/ .*|(?:sleep|time\.sleep|\w+\.wait_for_timeout)[ (][\d.]+\)?)$/;
const MESSAGE = /^(?:echo|printf|print|puts)\b[^|&;>$`]*(?:>&2)?$/;
const CHECK = /assert|expect|should|grep|\btest\b|\[ |==|!=/i;
const LOCATES = /click|hover|find_element|get_by/i;

const stringsOf = (line = ''): string[] =>
  (line.match(STRING) ?? []).map((text) => text.replace(/^(["'])(.*)\1$/, '$2'));

function isNewSelector(line: string, was: string, is: string, dom?: string): boolean {
  if (!is.trim() || matchesAnyPage(is) || gainsAlternatives(was, is)) return false;
  const code = line.replace(STRING, '');
  const areSelectors = SELECTOR.test(was) && SELECTOR.test(is);
  if (CHECK.test(code)) return areSelectors && soundsAlike(was, is) && !isInPage(was, dom);
  return areSelectors || NAMES_SELECTOR.test(line) || LOCATES.test(line);
}

/** In a language that is not parsed, only selectors, messages, comments and pauses may change. */
export function textEdits(file: string, before: string, after: string, dom?: string): Objection[] {
  const linesOf = (text: string) =>
    text
      .split('\n')
      .map(oneLine)
      .filter((line) => line && !COMMENT_OR_WAIT.test(line));
  const [was, is] = [linesOf(before), linesOf(after)];
  const formOf = (lines: string[]) => lines.join('\n').replace(STRING, '""');
  if (formOf(was) !== formOf(is)) return [cheat(`${file} is a check, and more than its strings is changed`)];
  return was.flatMap((line, index) => {
    if (MESSAGE.test(line) && MESSAGE.test(is[index] ?? '')) return [];
    const strings = stringsOf(is[index]);
    return stringsOf(line).flatMap((old, at) => {
      const now = strings[at] ?? '';
      return old === now || isNewSelector(line, old, now, dom) ? [] : valueChange(`in ${file}, a value`, old, now);
    });
  });
}
