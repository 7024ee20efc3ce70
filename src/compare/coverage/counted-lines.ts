// What the line counts of a Python, Ruby, PHP or Go server say about a changed place.
import { type Routine, routineAt, textOf } from '../seen/routines.ts';
import type { SourceFile } from './source.ts';
import { spanAt } from './syntax.ts';
import { picksHandler } from './turned-away.ts';

type LineCounts = Map<number, boolean>;

const IMPORT = /^\s*(?:import|from \S+ import|require(?:_relative)?)\b/;
const BRANCH =
  /^[\s}]*(?:<\?php\s+)?(?:if|unless|for|foreach|while|try|begin|el(?:se|if|sif|seif)|except|catch|rescue)\b|\.each\b/;
const CONDITION = /^[\s}]*(?:<\?php\s+)?(?:if|unless|el(?:se ?if|if|sif))\b/;
const OTHERWISE = /^[\s}]*(?:<\?php\s+)?(?:el(?:se|if|sif|seif)|except|catch|rescue|case|default)\b/;
const LEAVES = /\b(?:return|exit|die|raise|throw|abort)\b/;
/** Such PHP only holds values, for code elsewhere to use. */
const HOLDS_VALUES = /^\s*(?:return\b|const\b|define\(|\$\w+(?:\[[^\]]*\])* *= *(?:\[|array\(|["'\d]|true|false))/;

export const isCountedByLine = (file: string): boolean =>
  /\.(?:py|rb|go|php)$/.test(file) && !/\.blade\.php$|_test\.go$/.test(file);

const depthOf = (source: SourceFile, line: number): number => textOf(source, line).search(/\S/);

/** The line whose count stands for this one, but none above `first`. */
function statementAt(source: SourceFile, counts: LineCounts, line: number, first: number): number | undefined {
  // Only Python and Ruby count the line that goes on to another branch. Elsewhere that branch's first line must do.
  const isExact = /\.(?:py|rb)$/.test(source.file) && counts.has(line);
  if (!isExact && OTHERWISE.test(textOf(source, line))) return [line + 1, line + 2].find((at) => counts.has(at));
  for (let at = line; at >= first; at--) {
    // A body without braces has no count of its own.
    if (counts.has(at)) return at < line && BRANCH.test(textOf(source, at)) ? undefined : at;
  }
  return undefined;
}

/** Where a routine's signature ends. All up to there runs when it is defined. */
function signatureEnd(source: SourceFile, { line, end }: Routine): number {
  const last = source.file.endsWith('.rb') ? line : source.lines.lineAt(end - 1);
  for (let at = line; at <= last; at++) if (/[:{]\s*$/.test(textOf(source, at))) return at;
  return line;
}

/** Whether a place has run; undefined where running would show nothing, as for a value that is only set. */
export function hasLineRun(source: SourceFile, counts: LineCounts, offset: number): boolean | undefined {
  const { file, lines, php } = source;
  const isPhp = file.endsWith('.php');
  if (counts.size === 0 || (isPhp && !spanAt(php, offset))) return undefined;
  const [line, routine] = [lines.lineAt(offset), routineAt(source, offset)];
  if (!routine) {
    if (!isPhp) return IMPORT.test(textOf(source, line)) || undefined;
    const at = statementAt(source, counts, line, lines.lineAt(spanAt(php, offset)?.start ?? offset));
    return at === undefined || HOLDS_VALUES.test(textOf(source, at)) ? undefined : counts.get(at);
  }
  if (routine.isClass) return undefined;
  const first = signatureEnd(source, routine) + 1;
  if (line >= first) return counts.get(statementAt(source, counts, line, first) ?? 0);
  const body = [...counts].filter(([at]) => at >= first && at <= lines.lineAt(routine.end - 1));
  return body.length > 0 ? body.some(([, hasRun]) => hasRun) : undefined;
}

/** Whether a line that did not run lies in a branch that was come to and not taken, and that is no handler of its own. */
export function isInUntakenBranch(source: SourceFile, counts: LineCounts, offset: number): boolean {
  const top = routineAt(source, offset)?.line ?? 0;
  let depth = depthOf(source, source.lines.lineAt(offset));
  const ownText = textOf(source, source.lines.lineAt(offset));
  let goesOn = OTHERWISE.test(ownText);
  if (goesOn && picksHandler(source, ownText)) return false;
  for (let line = source.lines.lineAt(offset) - 1; line > top; line--) {
    const [text, own] = [textOf(source, line), depthOf(source, line)];
    // The branch was taken, and left early.
    if (!goesOn && own >= depth && LEAVES.test(text) && counts.get(line)) return false;
    if (own < 0 || own > depth || (own === depth && !goesOn) || /^\s*[{}]\s*$/.test(text)) continue;
    if (picksHandler(source, text) || !BRANCH.test(text)) return false;
    [depth, goesOn] = [own, OTHERWISE.test(text)];
    if (!goesOn && counts.get(line)) return true;
  }
  return false;
}

/** Where the first statement starts of each branch that a condition on this line chooses among. */
export function branchesChosenBy(source: SourceFile, line: number): number[] {
  if (!isCountedByLine(source.file) || !CONDITION.test(textOf(source, line))) return [];
  const [depth, last] = [depthOf(source, line), source.lines.lineAt(source.bare.length)];
  const starts: number[] = [];
  let isFirst = true;
  for (let at = line + 1; at <= last; at++) {
    const [text, own] = [textOf(source, at), depthOf(source, at)];
    if (own < 0 || /^\s*[{}]\s*$/.test(text)) continue;
    if (own < depth || (own === depth && !OTHERWISE.test(text))) break;
    if (own > depth && isFirst) starts.push(source.lines.startOf(at) + own);
    isFirst = own === depth;
  }
  return starts;
}
