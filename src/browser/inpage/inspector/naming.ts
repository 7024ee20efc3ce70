import { computeAccessibleName, getRole } from 'dom-accessibility-api';
import type { ElementFingerprint } from '../../../core/capture.ts';
import { lineage, squeeze } from './tree.ts';

export const CONTROLS = `a[href], button, input:not([type=hidden]), select, textarea, summary, [onclick],
  [contenteditable]:not([contenteditable=false]), [draggable=true], [role=button], [role=link], [role=tab],
  [role=checkbox], [role=radio], [role=switch], [role=menuitem], [role=option], [role=combobox], [role=textbox],
  [role=slider], [role=treeitem]`;

/** A short handle for messages, such as `div#promo` or `p.note`. */
export function handleOf(element: Element): string {
  const id = element.getAttribute('id');
  const testId = element.getAttribute('data-testid');
  if (id) return `${element.localName}#${CSS.escape(id)}`;
  if (testId) return `${element.localName}[data-testid=${JSON.stringify(testId)}]`;
  const classes = [...element.classList].slice(0, 2).map((name) => `.${CSS.escape(name)}`);
  return element.localName + classes.join('');
}

export function roleOf(element: Element): string {
  return getRole(element) ?? (element instanceof HTMLInputElement ? element.type : '');
}

export function nameOf(element: Element): string {
  const name = computeAccessibleName(element, { computedStyleSupportsPseudoElements: true });
  return squeeze(name || element.getAttribute('placeholder') || '');
}

export function excerptOf(element: Element): string {
  const shell = (element.cloneNode(false) as Element).outerHTML;
  return element.childElementCount > 20 ? shell : element.outerHTML;
}

/** Its place among the elements of the same tag and text, such as the "Delete" buttons of a list's rows. */
function amongTwins(element: Element): Pick<ElementFingerprint, 'twin' | 'twins'> {
  if (element.childElementCount >= 5) return { twin: 0, twins: 1 };
  const { textContent } = element;
  const alike = [...(element.getRootNode() as ParentNode).querySelectorAll(CSS.escape(element.localName))];
  const twins = alike.filter((other) => other.childElementCount < 5 && other.textContent === textContent);
  return { twin: twins.indexOf(element), twins: twins.length };
}

export function elementFingerprint(element: Element): ElementFingerprint {
  const { x, y, width, height } = element.getBoundingClientRect();
  const places = lineage(element)
    .slice(1)
    .filter((one) =>
      one.matches('[id], [data-testid], main, nav, header, footer, aside, form, dialog, section, li, tr'),
    );
  return {
    tag: element.localName,
    role: roleOf(element),
    name: nameOf(element) || (element.childElementCount < 5 ? squeeze(element.textContent ?? '') : ''),
    path: places.slice(0, 4).reverse().map(handleOf).join(' '),
    ...amongTwins(element),
    box: {
      x: Math.round(x + scrollX),
      y: Math.round(y + scrollY),
      width: Math.round(width),
      height: Math.round(height),
    },
  };
}
