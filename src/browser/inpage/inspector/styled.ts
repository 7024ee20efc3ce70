import type { EditedRule } from '../../../core/change-group.ts';
import type { PageSnapshot } from '../../../core/comparison.ts';
import { asBuilt, matching, styleRoots } from './states/matching.ts';
import { boxOf } from './survey.ts';

const MOST_BOXES = 300;
/** A rule's name has one colon before a pseudo-element, and no quotes. */
const PSEUDO_ELEMENT =
  /:(?:before|after|marker|placeholder|selection|backdrop|first-l\w+|file-selector-button|-webkit-[\w-]+)(?![\w-])/g;
const ATTRIBUTE_VALUE = /=([^\]]*?)( i)?\]/g;

/** What is in a frame is, on the page, the frame. */
function onPage(element: Element): Element {
  const holder = element.ownerDocument === document ? null : element.ownerDocument.defaultView?.frameElement;
  return holder ? onPage(holder) : element;
}

/** Where the elements lie to which each edited rule applies now. */
export function styled(_: Element[], rules: EditedRule[]): NonNullable<PageSnapshot['styled']> {
  const roots = styleRoots();
  const found = rules.map(({ id, selector, media }) => {
    const findable = asBuilt(selector.replace(PSEUDO_ELEMENT, ':where(*)').replace(ATTRIBUTE_VALUE, '="$1"$2]'));
    const elements = media.every((query) => matchMedia(query).matches) ? matching(findable, roots) : [];
    return [id, elements?.slice(0, MOST_BOXES).map(onPage).map(boxOf) ?? []];
  });
  return Object.fromEntries(found);
}
