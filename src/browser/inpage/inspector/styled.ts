import type { EditedRule } from '../../../core/change-group.ts';
import type { PageSnapshot } from '../../../core/comparison.ts';
import { boxOf } from './survey.ts';
import { allElements } from './tree.ts';

const MOST_BOXES = 300;
const PSEUDO_ELEMENT =
  /::?(?:before|after|marker|placeholder|selection|backdrop|first-l\w+|file-selector-button|-webkit-[\w-]+)(?![\w-])/g;

/** A selector that finds the elements on which a rule draws. It comes with no quotes, and perhaps a framework's marks. */
const findable = (selector: string): string =>
  selector
    .replace(PSEUDO_ELEMENT, ':is(*)')
    .replace(/:(?:deep|global)\(/g, ':is(')
    .replace(/=([^\]]*?)( i)?\]/g, '="$1"$2]');

/** CSS modules keep a class's name within the one that they make up. */
const asModule = (selector: string): string => selector.replace(/\.([a-z][\w-]*)/gi, '[class*="_$1_"]');

function matching(roots: ParentNode[], selector: string): Element[] {
  try {
    return roots.flatMap((root) => [...root.querySelectorAll(selector)]);
  } catch {
    return [];
  }
}

/** Where the elements lie to which each edited rule applies now. */
export function styled(_: Element[], rules: EditedRule[]): NonNullable<PageSnapshot['styled']> {
  const roots = [document, ...allElements().flatMap(({ shadowRoot }) => shadowRoot ?? [])];
  const found = rules.map(({ id, selector, media }) => {
    if (!media.every((query) => matchMedia(query).matches)) return [id, []];
    const plain = matching(roots, findable(selector));
    const elements = plain.length > 0 ? plain : matching(roots, asModule(findable(selector)));
    return [id, elements.slice(0, MOST_BOXES).map(boxOf)];
  });
  return Object.fromEntries(found);
}
