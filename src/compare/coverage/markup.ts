import type { Span } from '../../core/coverage.ts';
import { inOrder, spanOf, spansOf } from './syntax.ts';

/** A part of a page that loading it does not yet put to use. */
export interface MarkupPart extends Span {
  /** What a person would read there, as `squeezed` gives it. Absent for an expression that a framework evaluates. */
  wording?: string;
}

const TAG = /<[!/a-z](?:[^<>"']|"[^"]*"|'[^']*')*>/gi;
const DIRECTIVE = /(?<=\s)(?:(?:data-)?(?:ng|v|x|hx)-|[@:])[\w:.-]+=(?:"[^"]*"|'[^']*')|\{\{.*?\}\}/gs;
/** Their text is no part of what a page shows. */
const UNREAD = /^<(?:title|desc|option|textarea|noscript|style|script(?![^>]*template))\b/i;
const WORDING = /\{\{.*?\}\}|&#?\w+;|((?:(?!\{\{|&#?\w+;)[^\n])+)/gs;

/** Text without its case, spacing and punctuation, which styles and layout alter. */
export const squeezed = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');

/** The wordings and the expressions of a page, in order. Its comments must be blanked. */
export function markupParts(text: string): MarkupPart[] {
  const tags = [...text.matchAll(TAG)];
  const wordings = tags.flatMap((tag, at) => {
    const from = spanOf(tag).end;
    const between = UNREAD.test(tag[0]) ? '' : text.slice(from, tags[at + 1]?.index);
    return [...between.matchAll(WORDING)].map((one) => ({ ...spanOf(one, from), wording: squeezed(one[1] ?? '') }));
  });
  return inOrder([...wordings.filter(({ wording }) => wording), ...spansOf(text, DIRECTIVE)]);
}
