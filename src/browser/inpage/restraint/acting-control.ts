import { addressMayWrite, buttonMayWrite } from '../../../core/writes.ts';

/** By these Rails, Turbo, htmx and others have a control ask first, or send another method. */
const ASKS_OR_SENDS = /^(?:data-)?(?:turbo-|hx-)?(?:confirm|method|post|put|patch|delete)$/;
const MOST_LETTERS = 80;

/** What it says to a person or, for a bare icon, to the page's own code. */
function wordsOn(element: Element): string {
  const value = element.matches('input') ? element.getAttribute('value') : element.textContent;
  const said = [element.getAttribute('aria-label'), value, element.getAttribute('title')].find((one) => one?.trim());
  const marks = [element, ...element.querySelectorAll('i, svg, img, span')].flatMap((one) =>
    ['id', 'class', 'alt'].map((name) => one.getAttribute(name) ?? ''),
  );
  return (said ?? marks.join(' ')).trim().slice(0, MOST_LETTERS);
}

/** Whether using a link or a button may write, by its words, its address, or the question that it asks first. */
export function controlMayWrite(element: Element): boolean {
  const asksOrSends = ({ name, value }: Attr) =>
    (ASKS_OR_SENDS.test(name) && !/^get$/i.test(value)) || (name === 'onclick' && /\bconfirm\s*\(/.test(value));
  if ([...element.attributes].some(asksOrSends)) return true;
  const href =
    element.matches('a[href]:not([href="#"], [href=""], [href^="javascript:"])') && element.getAttribute('href');
  return href ? addressMayWrite(href, wordsOn(element)) : buttonMayWrite(wordsOn(element));
}
