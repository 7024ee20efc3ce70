import { type MessageKind, messageKind } from './message.ts';
import { animationsOn } from './motion.ts';
import { type TextOptions, type TextPiece, textLines, textPieces } from './rendered-text.ts';
import { scrollToJudge } from './scrolling.ts';
import { type ElementObstacle, textBox, whyUnreadable } from './sight.ts';

export interface TextReport {
  readable: boolean;
  /** Why the first occurrence cannot be read, where there is one. */
  obstacle?: ElementObstacle;
  animated?: boolean;
  kind?: MessageKind;
  /** Where the text is missing: how many places were searched, and what they show instead. */
  scopes?: number;
  lines?: string[];
}

const MOST_OCCURRENCES = 300;
const MOST_ELEMENTS_FOR_GENERATED = 3000;
const BREAK = '\0';
const UNSEEN = '\\0\\u00ad\\u200b\\u2060\\ufeff';

/** Matches the words however they are spaced, cased or composed. A break between blocks is a space, or nothing. */
function patternFor(sought: string): RegExp {
  const literal = (text: string) => text.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&');
  const letter = (one: string) => (one.normalize('NFD') === one ? literal(one) : `(?:${one}|${one.normalize('NFD')})`);
  const words = sought.normalize('NFC').trim().split(/\s+/);
  const spelt = words.map((word) => [...word].map(letter).join(`[${UNSEEN}]*`));
  return new RegExp(spelt.join(`[\\s${UNSEEN}]+`), 'giu');
}

/** Each occurrence, as the parts of the pieces that it spans. */
function* occurrences(pieces: TextPiece[], pattern: RegExp): Generator<(TextPiece & { start: number; end: number })[]> {
  const texts = pieces.map(({ text, element, apart }) => (element || apart ? text : BREAK));
  let first = 0;
  let firstOffset = 0;
  for (const match of texts.join('').matchAll(pattern)) {
    while (firstOffset + (texts[first]?.length ?? Infinity) <= match.index) firstOffset += texts[first++]?.length ?? 0;
    const matchEnd = match.index + match[0].length;
    const parts = [];
    for (let index = first, offset = firstOffset; offset < matchEnd; index++) {
      const piece = pieces[index] as TextPiece;
      const [start, end] = [Math.max(0, match.index - offset), Math.min(piece.text.length, matchEnd - offset)];
      if (piece.element && /[^\s\u00ad\u200b]/.test(piece.text.slice(start, end))) parts.push({ ...piece, start, end });
      offset += piece.text.length;
    }
    yield parts;
  }
}

function search(scopes: Element[], pattern: RegExp, options: TextOptions): TextReport | undefined {
  let unreadable: TextReport | undefined;
  let tried = 0;
  for (const scope of scopes) {
    for (const parts of occurrences(textPieces(scope, options), pattern)) {
      if (tried === 0 && parts[0]?.element) scrollToJudge(parts[0].element);
      const hindered = parts.flatMap(({ element = scope, node, start, end }) => {
        const obstacle = whyUnreadable(element, node ? textBox(node, start, end) : element.getBoundingClientRect());
        return obstacle ? [{ obstacle, element }] : [];
      })[0];
      if (!hindered) return { readable: true, kind: messageKind(parts[0]?.element ?? scope) };
      const animated = animationsOn(hindered.element).length > 0;
      if (!unreadable || animated) unreadable = { readable: false, obstacle: hindered.obstacle, animated };
      if (++tried >= MOST_OCCURRENCES) return unreadable;
    }
  }
  return unreadable;
}

function missingFrom(scopes: Element[]): TextReport {
  const lines = scopes.slice(0, 20).flatMap((one) => textLines(one));
  return { readable: false, scopes: scopes.length, lines: lines.slice(0, 2000) };
}

/** Whether a person can read `value` within one of the scopes. */
export function findText(scopes: Element[], { value }: { value: string }): TextReport {
  const pattern = patternFor(value);
  const rendered = search(scopes, pattern, {});
  if (rendered?.readable) return rendered;
  const generated = document.getElementsByTagName('*').length <= MOST_ELEMENTS_FOR_GENERATED;
  const thorough = search(scopes, pattern, { hidden: true, generated });
  return thorough?.readable ? thorough : (rendered ?? thorough ?? missingFrom(scopes));
}
