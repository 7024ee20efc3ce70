import type { Span } from '../../core/coverage.ts';
import type { SourceFile } from '../coverage/source.ts';
import { spanAt } from '../coverage/syntax.ts';

/** A function, a class or a route's block, in a language that is not parsed. */
export interface Routine extends Span {
  name?: string;
  isDeclared?: boolean;
  /** The line that opens it, below its decorators. */
  line: number;
  isClass: boolean;
}

const OPENING =
  /^\s*(?:async\s+)?(?:defp?|class)\s|\b(?:func|function|fn|fun)\b[^=;"']*\(|^\s*(?:get|post|put|patch|delete)\b.*(?:\bdo\b|\{)|^\s*(?:public|private|protected)\b[^=;]*\(/;
const NAME =
  /\b(?:defp?|class|func|function|fn|fun)\s+(?:\([^)]*\)\s*(?=\w+\()|self\.|&)?(\w+)|(["'][^"']*\/[^"']*["'])|(\w+)\(/g;
/** At the top of a file and with nothing before it, so that no class or decorator hands it to a framework. */
const DECLARATION = /^(?:(?:async )?def \w+\(.*:|func(?:tion)? (?!main\b|init\b)\w+\(.*)\s*$/;
const DECORATOR = /^\s*(?:@|#\[)/;

export const textOf = ({ bare, lines }: SourceFile, line: number): string =>
  bare.slice(lines.startOf(line), lines.startOf(line + 1));

/** The routine around an offset, as far as indentation tells. */
export function routineAt(source: SourceFile, offset: number): Routine | undefined {
  const { lines, bare, wordings, file } = source;
  const last = lines.lineAt(bare.length);
  const textAt = (line: number) => textOf(source, line);
  /** Infinity for a line that says nothing of what it is in. */
  const depthAt = (line: number) => {
    const [text, start] = [textAt(line), lines.startOf(line)];
    const isInText = (spanAt(wordings, start)?.start ?? start) < start;
    return isInText || /^\s*(?:$|\{\s*$|\).*[:{]\s*$|<\?|\?>)/.test(text) ? Infinity : text.search(/\S/);
  };
  let line = lines.lineAt(offset);
  while (line < last && DECORATOR.test(textAt(line)) && !file.endsWith('.rb')) line++;
  let depth = Infinity;
  for (; line > 0; line--) {
    if (depthAt(line) >= depth) continue;
    depth = depthAt(line);
    if (OPENING.test(textAt(line))) break;
    if (depth === 0) return undefined;
  }
  if (line === 0) return undefined;
  let [first, after] = [line, line + 1];
  while (first > 1 && DECORATOR.test(textAt(first - 1))) first--;
  while (after <= last && depthAt(after) > depth) after++;
  const names = [...textAt(line).matchAll(NAME)];
  return {
    start: lines.startOf(first),
    end: Math.min(bare.length + 1, lines.startOf(after)),
    name: [1, 2, 3].map((group) => names.find((one) => one[group])?.[group]).find(Boolean),
    line,
    isClass: /^\s*(?:\w+ )?class\s/.test(textAt(line)),
    isDeclared: first === line && DECLARATION.test(textAt(line)),
  };
}
