// Styles that are set outside a style sheet: by classes, style attributes, CSS in scripts, and scripts that ask for the width.
import type { DiffLine } from '../../core/coverage.ts';
import { pseudoPattern } from '../../core/screen-states.ts';
import type { TouchedRule } from '../../core/touched.ts';
import { aspectsOf, whenAdded } from './aspects.ts';
import type { TouchedStyles } from './in-sheets.ts';
import { ruleOfClass } from './utility-classes.ts';

const CLASS_ATTRIBUTE = /(?:<([a-z][a-z\d]*)\b[^<>]*?)?\bclass(?:Name)?\s*[=:]\s*\{?\s*(["'`])(.*?)(?:\2|$)/g;
const SETS_CLASSES = /\b(?:class(?:Name|List|es)?|clsx|cn|cva|tw|twMerge|(?:add|remove|toggle)Class)\s*[=(.:`]/;
const HAS_VARIANT = /["'`\s](?:hover|focus[\w-]*|active|dark|print|sm|md|lg|xl):[a-z][\w-]*/;
const STRING = /(["'`])(.*?)\1/g;
const CLASS_NAME = /^[@!\w-][\w:@!./[\]%#()-]*$/;
const DECLARATION =
  /(?<![\w-])((?:min-|max-)?(?:width|height)|(?:background|border|margin|padding|font|flex|grid|outline|overflow|inset|animation|transition)(?:-[a-z]+)*|color|display|position|opacity|visibility|gap|cursor|transform|box-shadow|z-index|text-(?:align|decoration)|white-space|pointer-events)["']?\s*(?::|(?<=style\.[\w-]+\s*)=)\s*["'`]?([\w#$-][^;,"'`]*)/g;
const QUERY = /@(?:media|container)[^{"'`]+|(?<=(?:matchMedia|useMedia\w*)\(\s*["'`])[^"'`]+|(?<=\smedia=["'])[^"']+/g;
const WIDTH_TEST = /\b(?:inner|client)Width\s*([<>]=?)\s*(\d+)/g;
const OPENS_STYLES = /style|\bcss\b|\bsx\b|theme/i;
/** Chakra and Panda write `_hover`. */
const stateIn = (text: string) => text.replace(/\b_(?=[a-z]+\b)/g, ':').match(pseudoPattern())?.[0];
const MOST_LINES_UP = 40;
const MOST_LINE_LENGTH = 2000;

interface ClassList {
  tag: string;
  names: string[];
}

function classListsIn(lines: string[], isAmongClasses: boolean): ClassList[] {
  const listOf = (text = '', tag = '') => ({
    tag,
    names: text.split(/[\s"'`]+/).filter((one) => CLASS_NAME.test(one)),
  });
  return lines.flatMap((line) => {
    const attributes = [...line.matchAll(CLASS_ATTRIBUTE)].map(([, tag, , text]) => listOf(text, tag));
    if (attributes.length > 0 || !(isAmongClasses || SETS_CLASSES.test(line) || HAS_VARIANT.test(line)))
      return attributes;
    return [...line.matchAll(STRING)].map(([, , text]) => listOf(text));
  });
}

/** An element is found on both sides by the classes that it keeps. */
function touchedClasses(gone: ClassList[], come: ClassList[]): TouchedStyles {
  const touched: TouchedStyles = { rules: [], names: [] };
  for (const [lists, others] of [
    [gone, come],
    [come, gone],
  ] as [ClassList[], ClassList[]][]) {
    const kept = new Set(others.flatMap(({ names }) => names));
    for (const { tag, names } of lists) {
      const lasting = names.filter((name) => kept.has(name) && /^[a-z][\w-]*$/i.test(name)).slice(0, 3);
      const changed = names.filter((name) => !kept.has(name));
      const rules = changed.map((name) => ruleOfClass(name, [tag, ...lasting].join('.')));
      touched.rules.push(...(lists === come ? rules.map(whenAdded) : rules));
      touched.names.push(...changed);
    }
  }
  return touched;
}

function queriesIn(line: string): string[] {
  const queries = (line.match(QUERY) ?? []).map((query) => (query.startsWith('@') ? query : `@media ${query}`).trim());
  return [...queries, ...[...line.matchAll(WIDTH_TEST)].map(([, sign, size]) => `@media (width ${sign} ${size}px)`)];
}

/** The line, and those above it that open the blocks that it is in, by their indentation. */
function withOpeners(text: string, above: string[]): string[] {
  const lines = [text];
  const depthOf = (line = '') => line.search(/\S/);
  for (const line of above.toReversed()) if (line.trim() && depthOf(line) < depthOf(lines.at(-1))) lines.push(line);
  return lines;
}

function declaredIn(lines: string[]): RegExpExecArray[] {
  const kebab = (line: string) => line.replace(/(?<=[a-z])[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
  return lines.flatMap((line) => [...kebab(line).matchAll(DECLARATION)]);
}

/** `headLines` are those of the whole file. Unless that `isOfStyles`, a `width: 3` is a style only in a block that says so. */
export function touchedInLines(hunk: DiffLine[], headLines: string[], isOfStyles: boolean): TouchedStyles {
  const short = hunk.filter(({ text }) => text.length <= MOST_LINE_LENGTH);
  const marked = (mark: string) => short.flatMap((line) => (line.mark === mark ? line.text : []));
  const changed = short.filter(({ mark }) => mark !== ' ');
  const aroundOf = ({ text, number }: DiffLine) =>
    withOpeners(text, headLines.slice(Math.max(0, number - MOST_LINES_UP), number - 1));
  const isAmongClasses = changed.some((line) => /\b(?:clsx|cn|cva|twMerge)\($/m.test(aroundOf(line).join('\n')));
  const { rules, names } = touchedClasses(
    classListsIn(marked('-'), isAmongClasses),
    classListsIn(marked('+'), isAmongClasses),
  );
  const [gone, come] = ['-', '+'].map((mark) => new Set(declaredIn(marked(mark)).map(([whole]) => whole)));
  const declared = changed.flatMap((line): TouchedRule[] => {
    const around = aroundOf(line);
    const [conditions, state] = [around.flatMap(queriesIn), stateIn(around.join('\n'))];
    const aspects = declaredIn(isOfStyles || OPENS_STYLES.test(around.join()) ? [line.text] : [])
      .filter(([whole]) => !(gone?.has(whole) && come?.has(whole)))
      .flatMap(([, property = '', value = '']) => aspectsOf(property, value));
    const rule = { selector: state ?? '', conditions, aspects };
    return aspects.length + conditions.length > 0 ? [line.mark === '+' ? whenAdded(rule) : rule] : [];
  });
  return { rules: [...rules, ...declared], names };
}
