// Puts what a script moves at every frame, such as a ticker, back at its start.
import { allElements } from '../tree.ts';

/** Each property by which a script moves an element, with its value at rest. */
const AT_REST = {
  transform: 'none',
  translate: 'none',
  rotate: 'none',
  scale: 'none',
  left: '0px',
  right: '0px',
  top: '0px',
  bottom: '0px',
  marginLeft: '0px',
  marginTop: '0px',
  textIndent: '0px',
  backgroundPosition: '0px 0px',
};
const PROPERTIES = Object.keys(AT_REST) as (keyof typeof AT_REST)[];

let places = new Map<Element, { style: string[]; left: number; top: number }>();
let undoing: (() => void)[] = [];

const placeOf = (element: Element) => ({
  style: element.hasAttribute('style') ? PROPERTIES.map((name) => (element as HTMLElement).style?.[name]) : [],
  left: element.scrollLeft,
  top: element.scrollTop,
});

export function notePlaces(): number {
  places = new Map(allElements(document.body ?? document).map((element) => [element, placeOf(element)]));
  return places.size;
}

/** Pins what has moved since `notePlaces`. An animation does that without touching the page's own attributes. */
export function pinMoved(): number {
  for (const [element, old] of places) {
    const { style, left, top } = placeOf(element);
    const moved = PROPERTIES.filter((_, at) => style[at] && style[at] !== old.style[at]);
    if (moved.length > 0) {
      const pin = element.animate(Object.fromEntries(moved.map((name) => [name, AT_REST[name]])), { fill: 'forwards' });
      undoing.push(() => pin.cancel());
    }
    if (left === old.left && top === old.top) continue;
    element.scrollTo({ left: 0, top: 0, behavior: 'instant' });
    undoing.push(() => element.scrollTo({ left, top, behavior: 'instant' }));
  }
  places.clear();
  return undoing.length;
}

export function unpin(): void {
  for (const undo of undoing) undo();
  undoing = [];
}
