// Puts other words into the page's text nodes for one picture.
import type { WordEdit } from '../../../../core/comparison.ts';
import { DEV_TOOL_ELEMENTS } from '../../../../core/dev-tools.ts';
import { type TextPiece, textPieces } from '../rendered-text.ts';
import { squeeze } from '../tree.ts';

let lines: TextPiece[][] = [];
const edited = new Map<Text, { was: string; is: string }>();

const textOf = (line: TextPiece[]): string => squeeze(line.map(({ text }) => text).join(''));

/** The lines that `editWords` counts in. */
export function linesToEdit(masked: Element[]): string[] {
  const leftOut = new Set([...masked, ...document.querySelectorAll(DEV_TOOL_ELEMENTS)]);
  const all: TextPiece[][] = [[]];
  for (const piece of document.body ? textPieces(document.body, { leftOut }) : []) {
    if (piece.element) all.at(-1)?.push(piece);
    else all.push([]);
  }
  lines = all.filter(textOf);
  return lines.map(textOf);
}

/** Where each character of a line stands that is no white space. */
const charactersOf = (line: TextPiece[]) =>
  line.flatMap(({ text, node }) => [...text.matchAll(/\S/g)].map(({ index }) => ({ node, index })));

function edit({ line, from, to, words }: WordEdit): void {
  const characters = charactersOf(lines[line] ?? []);
  const replaced = characters.slice(from, to);
  const previous = characters[from - 1];
  const first = replaced[0] ?? (previous && { ...previous, index: previous.index + 1 }) ?? characters[0];
  for (const node of new Set([first, ...replaced].map((one) => one?.node))) {
    if (!node || !first) continue;
    const own = replaced.filter((one) => one.node === node);
    const start = own[0]?.index ?? first.index;
    const was = edited.get(node)?.was ?? node.data;
    // The page may have written to the node since it was read.
    if (start > node.length) continue;
    node.replaceData(start, (own.at(-1)?.index ?? start - 1) + 1 - start, node === first.node ? words : '');
    edited.set(node, { was, is: node.data });
  }
}

export function editWords(_: Element[], edits: WordEdit[]): number {
  // From the end, so that no edit moves the place of another.
  for (const one of edits.toReversed()) edit(one);
  return edited.size;
}

export function restoreWords(): boolean {
  for (const [node, { was, is }] of edited) if (node.data === is) node.data = was;
  edited.clear();
  return true;
}
