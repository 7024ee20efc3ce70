import type { Span } from '../../core/coverage.ts';
import { type FileKind, isMarkdown, kindOf } from './file-kinds.ts';
import { languageOf } from './languages.ts';
import { directivesIn, type MarkupPart, markupParts, withoutBracketedHoles } from './markup.ts';
import { scriptSyntax } from './script-syntax.ts';
import { styleSyntax } from './style-syntax.ts';
import {
  blanked,
  type CodeRegion,
  containsOffset,
  inOrder,
  LineIndex,
  type LiteralText,
  lastUpTo,
  plain,
  type Syntax,
  spanAt,
  type Token,
} from './syntax.ts';
import { type TextSyntax, textSyntax } from './text-syntax.ts';

/** A script or a style sheet within a file of another kind. */
export interface EmbeddedCode extends Span {
  text: string;
  isStyle: boolean;
  /** A template fills parts of it in, so it is not served as it is written. */
  isTemplated: boolean;
}

const INSETS =
  /(<(script|style)\b[^>]*>)([\s\S]*?)<\/\2>|(\son[a-z]+=(["']))(?<=<[a-z][^<>]{0,500})(.*?)\5|(^---\n)([\s\S]*?)\n---/dgi;
const NOT_A_SCRIPT = /\stype=(?!["']?(?:module|text\/javascript))/i;
const HOLE = /\$\{[^{}]*\}|\{\{.*?\}\}|<%.*?%>|<\?.*?\?>/g;
const PAGE_COMMENT = /<!--[\s\S]*?-->/g;

function moved({ tokens, regions }: Syntax, by: number): Syntax {
  const move = <One extends Span>(one: One) => ({ ...one, start: one.start + by, end: one.end + by });
  return {
    tokens: tokens.map(move),
    regions: regions.map((one) => ({
      ...move(one),
      guard: one.guard && move(one.guard),
      body: one.body === undefined ? undefined : one.body + by,
    })),
  };
}

/** One version of a file: its code without comments and types, and the regions that run apart. */
export class SourceFile {
  readonly file: string;
  readonly text: string;
  /** The text with spaces for its comments, unless it is a script or a style sheet. */
  readonly bare: string;
  readonly kind: FileKind;
  readonly lines: LineIndex;
  readonly insets: EmbeddedCode[] = [];
  readonly tokens: Token[];
  /** In order, each before those inside it. */
  readonly regions: CodeRegion[];
  /** Those of a page. */
  readonly parts: MarkupPart[];
  /** The attributes of a template whose code a framework in the page may never come to. */
  readonly directives: Span[];
  readonly wordings: LiteralText[];
  /** Where a PHP file is code and not markup. */
  readonly php: Span[];
  /** False if it is not valid in its language, so that only its words are known. */
  isParsed = true;
  readonly #parents = new Map<CodeRegion, CodeRegion | undefined>();

  constructor(file: string, text: string) {
    this.file = file;
    this.text = plain(text);
    this.kind = kindOf(file);
    this.lines = new LineIndex(this.text);
    const { markup, bare = this.text, wordings = [], php = [], ...host } = this.#host();
    this.bare = bare;
    this.wordings = wordings;
    this.php = php;
    this.parts = this.kind === 'page' ? markupParts(bare) : [];
    this.directives = languageOf(file).template && !isMarkdown(file) ? directivesIn(bare) : [];
    const inner = markup.flatMap((span) => this.#insetsIn(span));
    const outer = host.tokens.filter(({ start }) => !this.insetAt(start));
    this.tokens = inOrder([...outer, ...inner.flatMap(({ tokens }) => tokens)]);
    this.regions = [host, ...inner]
      .flatMap(({ regions }) => regions)
      .sort((one, other) => one.start - other.start || other.end - one.end);
    const open: CodeRegion[] = [];
    for (const region of this.regions) {
      while (open.length > 0 && !containsOffset(open.at(-1) as CodeRegion, region.start)) open.pop();
      this.#parents.set(region, open.at(-1));
      open.push(region);
    }
  }

  #host(): Syntax & Partial<TextSyntax> & { markup: Span[] } {
    const { text, file, kind } = this;
    try {
      if (kind === 'style') return { ...styleSyntax(text), markup: [] };
      if (kind === 'script') {
        const { strings, ...syntax } = scriptSyntax(text, file);
        return { ...syntax, markup: inOrder(strings) };
      }
    } catch {
      this.isParsed = false;
    }
    const hasInsets = kind !== 'data' && !isMarkdown(file);
    return { ...textSyntax(text, file), regions: [], markup: hasInsets ? [{ start: 0, end: text.length }] : [] };
  }

  #insetsIn(span: Span): Syntax[] {
    const markup = withoutBracketedHoles(this.bare.slice(span.start, span.end)).replace(PAGE_COMMENT, blanked);
    return [...markup.matchAll(INSETS)].flatMap(({ 1: tag = '', 2: name, 7: fence, indices }) => {
      const [start = 0, end = 0] = (indices?.[3] ?? indices?.[6] ?? indices?.[8] ?? []).map((at) => at + span.start);
      const isStyle = name?.toLowerCase() === 'style';
      const isKnown = start < (this.insets.at(-1)?.end ?? 0);
      if (isKnown || (fence && this.kind !== 'component') || (!isStyle && NOT_A_SCRIPT.test(tag))) return [];
      const text = this.text.slice(start, end);
      const isRaw = this.kind === 'script' || !text.includes('`');
      const bare = this.kind === 'component' ? text : this.bare.slice(start, end);
      const filled = isRaw ? bare.replace(HOLE, (hole) => hole.replace(/./g, '_')) : bare;
      try {
        const code = filled.replace(/\\(?=[`$])/g, ' ');
        const syntax = isStyle ? styleSyntax(code) : scriptSyntax(code, 'inset.ts');
        const isTemplated = filled !== text || (this.kind === 'script' && text.includes('\\'));
        this.insets.push({ start, end, text, isStyle, isTemplated });
        // What fills a hole is code too, and a change to it must show.
        const keyOf = (one: Token) => (one.key.includes('___') ? text.slice(one.start, one.end) : one.key);
        return moved({ ...syntax, tokens: syntax.tokens.map((one) => ({ ...one, key: keyOf(one) })) }, start);
      } catch {
        this.insets.push({ start, end, text, isStyle, isTemplated: true });
        const whole: CodeRegion = { start: 0, end: text.length, kind: isStyle ? 'sheet' : 'script' };
        const { tokens } = textSyntax(bare, isStyle ? 'inset.scss' : 'inset.js');
        return moved({ tokens, regions: [whole] }, start);
      }
    });
  }

  insetAt(offset: number): EmbeddedCode | undefined {
    return spanAt(this.insets, offset);
  }

  parentOf(region: CodeRegion): CodeRegion | undefined {
    return this.#parents.get(region);
  }

  /** The innermost region; undefined in markup and data. */
  regionAt(offset: number): CodeRegion | undefined {
    let region = this.regions[lastUpTo(this.regions, offset, ({ start }) => start)];
    while (region && !containsOffset(region, offset)) region = this.parentOf(region);
    return region;
  }

  tokensIn({ start, end }: Span): Token[] {
    const after = (offset: number) => lastUpTo(this.tokens, offset - 1, (token) => token.start) + 1;
    return this.tokens.slice(after(start), after(end));
  }
}
