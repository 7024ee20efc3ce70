// What the line counts of a Python, Ruby, PHP or Go server say about a changed place.
import { routineAt } from '../seen/routines.ts';
import type { SourceFile } from './source.ts';
import { spanAt } from './syntax.ts';
import { picksHandler } from './turned-away.ts';

type LineCounts = Map<number, boolean>;

const IMPORT = /^\s*(?:import|from \S+ import|require(?:_relative)?)\b/;
const BRANCH =
  /^[\s}]*(?:<\?php\s+)?(?:if|unless|for|foreach|while|try|begin|el(?:se|if|sif|seif)|except|catch|rescue)\b|\.each\b/;
const OTHERWISE = /^[\s}]*(?:<\?php\s+)?(?:el(?:se|if|sif|seif)|except|catch|rescue)\b/;
/** Such PHP only holds values, for code elsewhere to use. */
const HOLDS_VALUES = /^\s*(?:return\b|const\b|define\(|\$\w+(?:\[[^\]]*\])* *= *(?:\[|array\(|["'\d]|true|false))/;

export const isCountedByLine = (file: string): boolean =>
  /\.(?:py|rb|go|php)$/.test(file) && !/\.blade\.php$|_test\.go$/.test(file);

const textOf = ({ bare, lines }: SourceFile, line: number): string =>
  bare.slice(lines.startOf(line), lines.startOf(line + 1));
const depthOf = (source: SourceFile, line: number): number => textOf(source, line).search(/\S/);

/** The nearest line at or above this one that can run, but not above `first`. */
function statementAt(counts: LineCounts, line: number, first: number): number | undefined {
  for (let at = line; at >= first; at--) if (counts.has(at)) return at;
  return undefined;
}

/** Whether a place has run; undefined where running would show nothing, as for a value that is only set. */
export function hasLineRun(source: SourceFile, counts: LineCounts, offset: number): boolean | undefined {
  const { file, lines, php } = source;
  const isPhp = file.endsWith('.php');
  if (counts.size === 0 || (isPhp && !spanAt(php, offset))) return undefined;
  const [line, routine] = [lines.lineAt(offset), routineAt(source, offset)];
  if (!routine) {
    if (!isPhp) return IMPORT.test(textOf(source, line)) || undefined;
    const at = statementAt(counts, line, lines.lineAt(spanAt(php, offset)?.start ?? offset));
    return at === undefined || HOLDS_VALUES.test(textOf(source, at)) ? undefined : counts.get(at);
  }
  if (routine.isClass) return undefined;
  // Python and Ruby run a function's first line to define it.
  const first = routine.line + Number(/\.(?:py|rb)$/.test(file));
  const body = [...counts].filter(([at]) => at >= first && at <= lines.lineAt(routine.end - 1));
  const at = line > routine.line ? statementAt(counts, line, first) : undefined;
  return at ? counts.get(at) : body.length > 0 ? body.some(([, hasRun]) => hasRun) : undefined;
}

/** Whether a line that did not run lies in a branch that was come to and not taken, and that is no handler of its own. */
export function isInUntakenBranch(source: SourceFile, counts: LineCounts, offset: number): boolean {
  const top = routineAt(source, offset)?.line ?? 0;
  let depth = depthOf(source, source.lines.lineAt(offset));
  let goesOn = false;
  for (let line = source.lines.lineAt(offset) - 1; line > top; line--) {
    const [text, own] = [textOf(source, line), depthOf(source, line)];
    if (own < 0 || own > depth || (own === depth && !goesOn) || /^\s*[{}]\s*$/.test(text)) continue;
    if (picksHandler(text) || !BRANCH.test(text)) return false;
    [depth, goesOn] = [own, OTHERWISE.test(text)];
    if (!goesOn && counts.get(line)) return true;
  }
  return false;
}
