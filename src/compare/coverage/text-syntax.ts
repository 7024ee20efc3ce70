import type { Span } from '../../core/coverage.ts';
import { isMarkdown } from './file-kinds.ts';
import { type Language, languageOf } from './languages.ts';
import { lex } from './lexing.ts';
import { blanked, inOrder, type LiteralText, spanAt, spansOf, type Token, wordsIn } from './syntax.ts';

/** What can be told of a file without parsing it. */
export interface TextSyntax {
  /** The text, with spaces for its comments. */
  bare: string;
  tokens: Token[];
  wordings: LiteralText[];
  /** Where a PHP file is code and not markup. */
  php: Span[];
}

/** A comment of a page, after the things in which `<!--` starts none. */
const PAGE_COMMENT = /<(script|style|textarea)\b[\s\S]*?<\/\1>|<!--[\s\S]*?-->/gi;
const QUOTED_CODE = /^ *(`{3,}|~{3,})[\s\S]*?^ *\1|`[^`\n]+`/gm;
const FRONT_MATTER = /^(---|\+\+\+)\n([\s\S]*?\n)\1$/my;
const DOCSTRING = /(?<=^\s*|[\w)\]]:\s*\n\s*)r?("""|''')[\s\S]*?\1(?= *(?:\n|$))/y;
const EMPTY_HOLE = /<%[-_]?\s*[-_]?%>|<\?php\s*\?>|@php\s*@endphp/g;

/** The stretches of a text that lie outside all the spans. */
function between(spans: Span[], length: number): Span[] {
  let reached = 0;
  return [...inOrder(spans), { start: length, end: length }].flatMap(({ start, end }) => {
    const gap = start > reached ? { start: reached, end: start } : [];
    reached = Math.max(reached, end);
    return gap;
  });
}

function without(text: string, spans: Span[]): string {
  const all = blanked(text);
  let copied = 0;
  const pieces = between(spans, text.length).map(({ start, end }) => {
    const piece = all.slice(copied, start) + text.slice(start, end);
    copied = end;
    return piece;
  });
  return pieces.join('') + all.slice(copied);
}

function frontMatter(text: string): { span: Span; comments: Span[] } | undefined {
  FRONT_MATTER.lastIndex = 0;
  const [whole, fence, settings = ''] = FRONT_MATTER.exec(text) ?? [];
  if (!whole) return undefined;
  return {
    span: { start: 0, end: whole.length },
    comments: lex(settings, fence === '---' ? 'yaml' : 'toml', 4).comments,
  };
}

function templateParts(text: string, file: string, { grammar, template }: Language) {
  // What a page quotes as code is shown as it is written.
  const unquoted = isMarkdown(file) ? without(text, spansOf(text, QUOTED_CODE)) : text;
  const front = file.endsWith('.astro') ? undefined : frontMatter(text);
  const remarks = template?.comments ? spansOf(unquoted, template.comments) : [];
  const live = without(unquoted, remarks);
  const holes = spansOf(live, template?.holes as RegExp);
  const delimited = holes.filter(({ start }) => !/^@(?!php)/.test(live.slice(start, start + 4)));
  const inner = delimited.map(({ start, end }) => lex(live.slice(start + 2, end - 2), grammar, start + 2));
  if (grammar === 'php' && live.includes('<?')) inner.push(lex(live, grammar));
  const php = inner.flatMap((one) => one.php);
  const code = inOrder([...holes, ...php]);
  // A server fills the holes of a comment too.
  const isFilled = ({ start, end }: Span) =>
    !/\.(?:vue|svelte|astro|html?|md)$/.test(file) && code.some((hole) => start <= hole.start && hole.start < end);
  const pageComments = spansOf(without(live, php), PAGE_COMMENT).filter(
    (one) => text.startsWith('<!--', one.start) && !isFilled(one),
  );
  const comments = [...remarks, ...pageComments, ...inner.flatMap((one) => one.comments), ...(front?.comments ?? [])];
  const bare = without(text, comments).replace(EMPTY_HOLE, blanked);
  const isProse = !/\.(?:vue|svelte|astro|xml)$/.test(file);
  const prose = between([...code, ...(front ? [front.span] : [])], text.length).map((one) => ({ ...one, isProse }));
  const strings = inOrder(inner.flatMap((one) => one.strings).filter(({ start }) => spanAt(code, start)));
  return { bare, strings, php, wordings: inOrder([...prose, ...strings, ...(front ? [front.span] : [])]) };
}

function codeParts(text: string, { grammar }: Language) {
  const { comments, strings: all } = lex(text, grammar);
  const uncommented = without(text, comments);
  const isDocstring = ({ start }: Span) => {
    DOCSTRING.lastIndex = start;
    return grammar === 'python' && /^r?(?:"""|''')/.test(text.slice(start, start + 4)) && DOCSTRING.test(uncommented);
  };
  const strings = all.filter((one) => !isDocstring(one));
  // In these, values need no quotes.
  const isAllWording = !grammar || /^(?:yaml|ini)$/.test(grammar);
  const wordings = isAllWording ? spansOf(text, /.+/g) : strings;
  return { bare: without(uncommented, all.filter(isDocstring)), strings, php: [], wordings };
}

/** Gives the first token of each line its depth, which stays the same when the width of the indentation changes. */
function withDepths(tokens: Token[], bare: string, strings: Span[]): Token[] {
  const widths = [0];
  let [open, end] = [0, -1];
  return tokens.map((token) => {
    const gap = bare.slice(Math.max(0, end), token.start);
    const isInString = (spanAt(strings, token.start)?.start ?? token.start) < token.start;
    const startsLine = open === 0 && !isInString && (end < 0 || gap.includes('\n'));
    end = token.end;
    if (!isInString) open = Math.max(0, open + Number(/^[([{]$/.test(token.key)) - Number(/^[)\]}]$/.test(token.key)));
    if (!startsLine) return token;
    const width = gap.length - gap.lastIndexOf('\n') - 1;
    while (width < (widths.at(-1) as number)) widths.pop();
    if (width > (widths.at(-1) as number)) widths.push(width);
    return { ...token, key: `${'\t'.repeat(widths.length)}${token.key}` };
  });
}

/** Reads a file in any language as words, without its comments. */
export function textSyntax(text: string, file: string): TextSyntax {
  const language = languageOf(file);
  const { bare, strings, ...rest } = language.template
    ? templateParts(text, file, language)
    : codeParts(text, language);
  // Within a line of a string, spaces count.
  const words = wordsIn(bare).map((token, at, all) => {
    const before = all[at - 1]?.end ?? 0;
    const gap = bare.slice(before, token.start);
    const isInString = gap && !gap.includes('\n') && (spanAt(strings, before)?.end ?? 0) >= token.start;
    return isInString && language.grammar !== 'pug' ? { ...token, key: gap + token.key } : token;
  });
  return { ...rest, bare, tokens: language.isIndented ? withDepths(words, bare, strings) : words };
}
