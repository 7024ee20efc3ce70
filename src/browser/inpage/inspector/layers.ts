import { type Box, isEmpty, overlap } from './box.ts';
import { isOpaque } from './paint.ts';
import { allElements, holds } from './tree.ts';

let layers: Element[] | undefined;

/** The positioned, opaque elements. They are listed once for each question, which is answered in one go. */
function opaqueLayers(): Element[] {
  if (!layers) queueMicrotask(() => (layers = undefined));
  layers ??= allElements().filter(
    (one) => /absolute|fixed/.test(getComputedStyle(one).position) && one.checkVisibility() && isOpaque(one),
  );
  return layers;
}

/** The opaque layers that share the place of an element's `box`, above it or below. */
export function layersAt(element: Element, box: Box): Element[] {
  return opaqueLayers().filter(
    (layer) =>
      !isEmpty(overlap(layer.getBoundingClientRect(), box)) && !holds(layer, element) && !holds(element, layer),
  );
}

/** A hit test passes through `pointer-events: none`, and an eye does not. No script can run while this is in force. */
export function withEverythingSolid<Value>(hitTest: () => Value): Value {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync('* { pointer-events: auto !important }');
  document.adoptedStyleSheets.push(sheet);
  try {
    return hitTest();
  } finally {
    document.adoptedStyleSheets.pop();
  }
}
