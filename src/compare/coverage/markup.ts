import type { Span } from '../../core/coverage.ts';
import { inOrder, spanAt, spanOf, spansOf } from './syntax.ts';

/** A part of a page that loading it does not yet put to use. */
export interface MarkupPart extends Span {
  /** What a person would read there, as `squeezed` gives it. Absent for an expression that a framework evaluates. */
  wording?: string;
}

const TAG = /<[!/a-z](?:[^<>"']|"[^"]*"|'[^']*')*>/gi;
const DIRECTIVE = /(?<=\s)(?:(?:data-)?(?:ng|v|x|hx)-|[@:])[\w:.-]+\s*=\s*(?:"[^"]*"|'[^']*')/g;
/** These take effect as their element is drawn. */
const SETTING = /^(?:data-)?(?:x-(?:transition|ref|init)|hx-(?:swap-oob|ext))/;
const EXPRESSION = new RegExp(`${DIRECTIVE.source}|\\{\\{.*?\\}\\}`, 'gs');
/** Their text is no part of what a page shows. */
const UNREAD = /^<(?:title|desc|option|textarea|noscript|style|script(?![^>]*template))\b/i;
const WORDING = /\{\{.*?\}\}|&#?\w+;|((?:(?!\{\{|&#?\w+;)[^\n])+)/gs;

const BRACKETED_HOLE = /<%(?:(?!<[a-z]).)*?%>|<\?(?:(?!<[a-z]).)*?\?>/gs;
const FORM_TAG = /^<(?:form|input|button|select|textarea)\b/i;
const ONLY_SHOWN = /\s(?:class|style|title|placeholder|aria-[\w-]+)=(?:"[^"]*"|'[^']*')/gi;

/** The brackets and quotes of such a hole would end the tag or the attribute that it stands in. */
export const withoutBracketedHoles = (text: string, filler = '_'): string =>
  text.replace(BRACKETED_HOLE, (hole) => filler.repeat(hole.length));

export const tagsIn = (markup: string): Span[] => spansOf(markup, TAG);

/** The attributes whose code a framework in the page may never come to. */
export function directivesIn(markup: string): Span[] {
  const tags = tagsIn(withoutBracketedHoles(markup));
  const isCode = ({ start, end }: Span) => spanAt(tags, start) && !SETTING.test(markup.slice(start, end));
  return spansOf(markup, DIRECTIVE).filter(isCode);
}

/** Whether any of these places is in an attribute that decides what a form sends, or when. */
export function decidesSending(text: string, offsets: number[]): boolean {
  const markup = withoutBracketedHoles(text);
  const tags = [...markup.matchAll(TAG)].filter(([tag]) => FORM_TAG.test(tag)).map((tag) => spanOf(tag));
  const shown = spansOf(markup, ONLY_SHOWN);
  return offsets.some((offset) => spanAt(tags, offset) && !spanAt(shown, offset));
}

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
  return inOrder([...wordings.filter(({ wording }) => wording), ...spansOf(text, EXPRESSION)]);
}
