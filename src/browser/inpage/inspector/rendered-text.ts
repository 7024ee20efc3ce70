import { renderedChildren, squeeze } from './tree.ts';

/** A piece of the page's text. Without `node`, a control or a style rule draws it; without `element`, it is a break. */
export interface TextPiece {
  text: string;
  element?: Element;
  node?: Text;
  /** A break that no word runs across. */
  apart?: boolean;
}

const NEVER_SHOWN = new Set(['script', 'style', 'template', 'noscript', 'head', 'title']);
const BREAK: TextPiece = { text: '\n' };
const CELL_BREAK: TextPiece = { text: '\n', apart: true };

/** What a person typed into a field is not the app's answer, so fields count only for the text that the app gave. */
function controlText(element: Element): string | undefined {
  if (element instanceof HTMLInputElement) {
    const appWrote = /^(?:button|submit|reset)$/.test(element.type) || element.readOnly || element.disabled;
    return appWrote && !/^(?:password|checkbox|radio|hidden)$/.test(element.type) ? element.value : '';
  }
  if (element instanceof HTMLTextAreaElement) {
    return element.readOnly || element.value === element.defaultValue ? element.value : '';
  }
  if (!(element instanceof HTMLSelectElement)) return undefined;
  const shown = element.multiple || element.size > 1 ? element.options : element.selectedOptions;
  return [...shown].map(({ label }) => label).join('\n');
}

function generatedText(element: Element, part: string): TextPiece[] {
  const text = /^"(.*?)"(?: \/ ".*")?$/.exec(getComputedStyle(element, part).content)?.[1];
  return text ? [{ text, element }] : [];
}

export interface TextOptions {
  /** Take in what is not rendered too, to explain why it cannot be seen. */
  hidden?: boolean;
  /** Take in `::before` and `::after`, which triples the cost. */
  generated?: boolean;
  leftOut?: ReadonlySet<Element>;
}

/** The text under `root` in the order in which it is rendered. */
export function textPieces(root: Element, options: TextOptions = {}, pieces: TextPiece[] = []): TextPiece[] {
  if (NEVER_SHOWN.has(root.localName) || options.leftOut?.has(root)) return pieces;
  const { display, visibility } = getComputedStyle(root);
  if (!options.hidden && display !== 'contents' && !root.checkVisibility()) return pieces;
  const breaks = (display !== 'inline' && display !== 'contents') || root.localName === 'br';
  const isFolded = root.matches('details:not([open])');
  const showsText = options.hidden || (visibility === 'visible' && !isFolded);
  const own = controlText(root);
  if (breaks) pieces.push(/table-cell|list-item/.test(display) ? CELL_BREAK : BREAK);
  if (options.generated) pieces.push(...generatedText(root, '::before'));
  if (own && showsText) pieces.push({ text: own, element: root });
  for (const child of own === undefined ? renderedChildren(root) : []) {
    if (child instanceof Element) textPieces(child, options, pieces);
    else if (child instanceof Text && showsText) pieces.push({ text: child.data, element: root, node: child });
  }
  if (options.generated) pieces.push(...generatedText(root, '::after'));
  if (breaks) pieces.push(BREAK);
  return pieces;
}

export function textLines(root: Element | null, leftOut?: ReadonlySet<Element>): string[] {
  if (!root) return [];
  const text = textPieces(root, { leftOut }).map((piece) =>
    piece.node ? piece.text.replaceAll('\n', ' ') : piece.text,
  );
  return text.join('').split('\n').map(squeeze).filter(Boolean);
}
