// Finds the elements that a rule is for, in whatever state they are, in shadow roots and frames too.
import { DARK_MARK, type PseudoState, pseudoPattern, RIGHT_TO_LEFT } from '../../../../core/screen-states.ts';
import { allElements } from '../tree.ts';

export type StyleRoot = Document | ShadowRoot;

const STATES = pseudoPattern();
const ANY = ':where(*)';
const PSEUDO_ELEMENT = /(?<!\\)(?:::[\w-]+(?:\([^)]*\))?|:(?:before|after|first-l\w+)\b)/g;
const OPENED = /\[open\]|:(?:popover-open|open|modal)\b/g;
const UNSCOPED = /:(?:global|deep|slotted)\(((?:[^()]|\([^()]*\))*)\)|:global\b|>>>|\/deep\//g;
const CLASS_OR_ATTRIBUTE = /\[[^\]]*\]|\.([a-z_][\w-]*)(?![\w\\-])/gi;

export function styleRoots(top: Document = document): StyleRoot[] {
  return [
    top,
    ...allElements(top).flatMap((element) => {
      const inner = element.localName === 'iframe' && (element as HTMLIFrameElement).contentDocument;
      return inner ? styleRoots(inner) : (element.shadowRoot ?? []);
    }),
  ];
}

/** A selector that matches at rest what it would match in its state. */
export const atRest = (selector: string): string =>
  [STATES, OPENED, DARK_MARK, RIGHT_TO_LEFT]
    .reduce((text, state) => text.replace(state, ANY), selector)
    .replace(PSEUDO_ELEMENT, ANY);

/** A selector of the source as the build may have left it: CSS modules put a hash beside each class. */
export const asBuilt = (selector: string): string =>
  selector
    .replace(UNSCOPED, ' $1')
    .replace(CLASS_OR_ATTRIBUTE, (whole, name) =>
      name && whole.search(DARK_MARK) < 0 && name !== 'rtl'
        ? `:is(.${name},[class*="_${name}_"],[class*="__${name}"])`
        : whole,
    );

export const namesNoElement = (selector: string): boolean => !atRest(selector).replaceAll(ANY, '').trim();

/** Undefined if the browser cannot read the selector, as where a build fills a part of it in. */
export function matching(selector: string, roots: StyleRoot[]): Element[] | undefined {
  try {
    if (/^:host$/.test(selector.replaceAll(ANY, '').replace('()', '')))
      return roots.flatMap((root) => (root as ShadowRoot).host ?? []);
    return roots.flatMap((root) => [...root.querySelectorAll(selector)]);
  } catch {
    return undefined;
  }
}

/** For `.menu:hover > ul`, the selector of what must be in the state: `.menu`. */
export function bearersOf(selector: string, pseudo: PseudoState): string[] {
  return [...selector.matchAll(pseudoPattern([pseudo]))].map(({ index }) => {
    const before = selector.slice(0, index);
    const open = before.split(/(?<!\\)\(/).length - before.split(/(?<!\\)\)/).length;
    // In `.card:has(input:checked)` the state is that of the input.
    return atRest(open > 0 ? before.replace(/^.*(?<!\\)\(/, '').replace(/^[\s>+~]+/, '') : before) + ANY;
  });
}
