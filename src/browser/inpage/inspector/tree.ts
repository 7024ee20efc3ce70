/** The parent in the tree as it is rendered: through slots and out of shadow roots. */
export function parentOf(node: Node): Element | null {
  const slot = (node as Element).assignedSlot;
  return slot ?? node.parentElement ?? (node.parentNode as ShadowRoot | null)?.host ?? null;
}

/** The element, then its ancestors. */
export function lineage(element: Element): Element[] {
  const line: Element[] = [];
  for (let at: Element | null = element; at; at = parentOf(at)) line.push(at);
  return line;
}

export function containsElement(ancestor: Element, element: Element): boolean {
  return lineage(element).includes(ancestor);
}

export function renderedChildren(element: Element): Iterable<Node> {
  const assigned = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
  return assigned.length ? assigned : (element.shadowRoot ?? element).childNodes;
}

/** Every element, those in open shadow roots included. */
export function allElements(root: ParentNode = document, found: Element[] = []): Element[] {
  for (const element of root.querySelectorAll('*')) {
    found.push(element);
    if (element.shadowRoot) allElements(element.shadowRoot, found);
  }
  return found;
}

/** What lies at a point, topmost first, inside open shadow roots too. */
export function stackAt(x: number, y: number, root: Document | ShadowRoot = document): Element[] {
  return root
    .elementsFromPoint(x, y)
    .filter((element) => element.getRootNode() === root)
    .flatMap((element) => (element.shadowRoot ? [...stackAt(x, y, element.shadowRoot), element] : [element]));
}

export function squeeze(text: string): string {
  return text.replace(/\s+/g, ' ').trim();
}

/** An element's text without that of its children. */
export const ownText = (element: Element): string =>
  [...element.childNodes].map((node) => (node instanceof Text ? node.data : '')).join('');
