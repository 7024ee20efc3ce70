import { type Box, isEmpty, overlap } from './box.ts';
import { isOpaque } from './paint.ts';
import { allElements, containsElement, lineage } from './tree.ts';

let layers: Element[] | undefined;

/** The positioned, opaque elements. They are listed once for each question, which is answered in one go. */
function opaqueLayers(): Element[] {
  if (!layers) queueMicrotask(() => (layers = undefined));
  layers ??= allElements().filter(
    (one) => /absolute|fixed/.test(getComputedStyle(one).position) && one.checkVisibility() && isOpaque(one),
  );
  return layers;
}

/** Roughly how high an element is stacked: the first z-index on the way down from the root. */
export function heightOf(element: Element): number {
  const indexes = lineage(element).map((one) => Number(getComputedStyle(one).zIndex));
  return indexes.findLast((index) => !Number.isNaN(index)) ?? 0;
}

/** The opaque layers that may lie over an element's `box`. Only a hit test can tell, and that costs more. */
export function layersAt(element: Element, box: Box): Element[] {
  return opaqueLayers()
    .filter((layer) => !isEmpty(overlap(layer.getBoundingClientRect(), box)))
    .filter(
      (layer) =>
        !containsElement(layer, element) && !containsElement(element, layer) && heightOf(layer) >= heightOf(element),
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
