import type { Touched } from '../../../../core/touched.ts';
import { allElements, ownText, parentOf, squeeze } from '../tree.ts';
import { scrollRoom } from './scroll-areas.ts';
import { mayBeAnywhere, touchedElements, touchedPage } from './touched-parts.ts';

const MOST_ELEMENTS = 2000;
const INHERITED = ['cursor', 'pointer-events', 'user-select'];
const USUAL = { 'scroll-behavior': 'auto', 'scroll-snap-type': 'none', resize: 'none', 'touch-action': 'auto' };

/** An animation's name is left out, since a build may hash it. */
function motionOf(style: CSSStyleDeclaration): (string | false)[] {
  const { animationName, animationDuration, animationIterationCount, animationPlayState } = style;
  return [
    animationName !== 'none' && `animation: ${animationDuration} × ${animationIterationCount} ${animationPlayState}`,
    /[1-9]/.test(style.transitionDuration) && `transition: ${style.transitionProperty} ${style.transitionDuration}`,
  ];
}

function undrawnStyle(element: Element): string {
  const [style, around] = [getComputedStyle(element), getComputedStyle(parentOf(element) ?? element)];
  const unless = (name: string, usual: string) =>
    style.getPropertyValue(name) !== usual && `${name}: ${style.getPropertyValue(name)}`;
  const decorations = ['::before', '::after'].map((part) => getComputedStyle(element, part));
  const room = scrollRoom(element);
  return [
    ...INHERITED.map((name) => unless(name, around.getPropertyValue(name))),
    ...Object.entries(USUAL).map(([name, usual]) => unless(name, usual)),
    ...[style, ...decorations.filter(({ content }) => content !== 'none')].flatMap(motionOf),
    room.down > 0 && 'scrolls down',
    room.across > 0 && 'scrolls across',
  ]
    .filter(Boolean)
    .join('; ');
}

/** What no still picture shows of the touched elements, by a name that no class is part of. */
export function undrawnStyles(_: Element[], touched: Touched): Record<string, string> {
  const page = touchedPage(touched);
  const wanted = mayBeAnywhere(page) ? undefined : new Set(touchedElements(page));
  const counts = new Map<string, number>();
  const named = allElements().flatMap((element) => {
    if (!element.checkVisibility()) return [];
    const text = squeeze(ownText(element));
    const name = element.localName + (text && ` "${text}"`);
    const count = (counts.get(name) ?? 0) + 1;
    counts.set(name, count);
    return wanted?.has(element) === false ? [] : { element, name, count };
  });
  // With one more of its kind above it, a number would stand for another element on each side.
  const keyOf = (name: string, count: number) =>
    counts.get(name) === 1 ? name : `${name} ${count} of ${counts.get(name)}`;
  return Object.fromEntries(
    named.slice(0, MOST_ELEMENTS).map(({ element, name, count }) => [keyOf(name, count), undrawnStyle(element)]),
  );
}
