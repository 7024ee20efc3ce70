import { parseExpression } from '@babel/parser';
import type { Span } from '../../core/coverage.ts';
import type { BuildNames, MaskedText } from './build-names.ts';

/** So much of what follows a function finds its end on the head. */
const ANCHOR_LENGTH = 40;
const MOST_ENDS = 8;

/** All of a function that shows without calling it: what comes before its body. Undefined if the text is no one function. */
function signatureOf(text: string): string | undefined {
  for (const [before, after] of ['()', '{}']) {
    try {
      const node = parseExpression(`${before}${text}${after}`, { sourceType: 'module' });
      const one = before === '{' && node.type === 'ObjectExpression' ? node.properties[0] : node;
      const isWhole = one?.start === 1 && one.end === text.length + 1;
      if (isWhole && 'params' in one && 'body' in one) return text.slice(0, (one.body.start ?? 1) - 1);
    } catch {
      // A method is no expression.
    }
  }
  return undefined;
}

/** Where the head's version of a function ends, if it has only another body. */
function endOnHead(base: string, head: string, { start, end }: Span, shift: number): number | undefined {
  const [signature, anchor] = [signatureOf(base.slice(start, end)), base.slice(end, end + ANCHOR_LENGTH)];
  let found = start + shift;
  for (let tries = 0; signature !== undefined && tries < MOST_ENDS; tries++) {
    found = anchor ? head.indexOf(anchor, found + 1) : head.length;
    if (found < 0) break;
    if (signatureOf(head.slice(start + shift, found)) === signature) return found;
  }
  return undefined;
}

/** Whether two texts differ only in the names of built files, and within the bodies of `idle` functions. */
export function isSameText(base: MaskedText, head: MaskedText, names: BuildNames, idle: Span[] = []): boolean {
  let [at, shift] = [0, 0];
  for (;;) {
    const from = at;
    while (at < base.text.length && base.text[at] === head.text[at + shift]) at++;
    const [outermost] = idle
      .filter(({ start, end }) => start < at && at < end)
      .sort((one, other) => one.start - other.start);
    for (const [offset, name] of base.names)
      if (offset >= from && offset < (outermost?.start ?? at) && !names.pair(name, head.names.get(offset + shift)))
        return false;
    if (at === base.text.length) return at + shift === head.text.length;
    const end = outermost && endOnHead(base.text, head.text, outermost, shift);
    if (!outermost || end === undefined) return false;
    [at, shift] = [outermost.end, end - outermost.end];
  }
}
