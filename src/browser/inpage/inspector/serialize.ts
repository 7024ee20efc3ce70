const VOID = /^(?:area|base|br|col|embed|hr|img|input|link|meta|source|track|wbr)$/;
const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;' };
/** Whoever opens the saved page must not run the app's scripts, load its resources or be sent elsewhere. */
const INERT = `<meta charset="utf-8"><meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">`;

const escapeHtml = (text: string): string => text.replace(/[&<>"]/g, (character) => ENTITIES[character] ?? character);

function styleTag(sheet: CSSStyleSheet | null): string {
  try {
    const rules = [...(sheet?.cssRules ?? [])].map(({ cssText }) => cssText).join('\n');
    const media = sheet?.media.mediaText ? ` media="${escapeHtml(sheet.media.mediaText)}"` : '';
    return rules && `<style${media}>${rules.replaceAll('</', '<\\/')}</style>`;
  } catch {
    // A sheet from another origin cannot be read.
    return '';
  }
}

function attributesOf(element: Element): string {
  const attributes = new Map([...element.attributes].map(({ name, value }) => [name, value]));
  if (element instanceof HTMLInputElement) {
    if (element.type === 'password') attributes.delete('value');
    else if (element.value !== element.defaultValue && !/checkbox|radio/.test(element.type)) {
      attributes.set('value', element.value);
    }
    if (element.checked) attributes.set('checked', '');
    else attributes.delete('checked');
  }
  return [...attributes].map(([name, value]) => ` ${name}="${escapeHtml(value)}"`).join('');
}

function childrenOf(parent: ParentNode): string {
  return [...parent.childNodes].map(serializeNode).join('');
}

function serializeNode(node: Node): string {
  if (node instanceof Text) return escapeHtml(node.data);
  if (!(node instanceof Element) || node.matches('script, noscript, meta[http-equiv], meta[charset]')) return '';
  if (node instanceof HTMLStyleElement || node.matches('link[rel=stylesheet]')) {
    return styleTag((node as HTMLStyleElement).sheet);
  }
  const { localName, shadowRoot } = node;
  const opening = `<${localName}${attributesOf(node)}>`;
  if (VOID.test(localName)) return opening;
  const adopted = (root: Document | ShadowRoot) => root.adoptedStyleSheets.map(styleTag).join('');
  const shadow = shadowRoot
    ? `<template shadowrootmode="open">${childrenOf(shadowRoot)}${adopted(shadowRoot)}</template>`
    : '';
  const content = node === document.head ? INERT + childrenOf(node) + adopted(document) : childrenOf(node);
  return `${opening}${shadow}${content}</${localName}>`;
}

/** The page as one inert HTML file, with its styles and shadow roots, so that visibility can be judged from it. */
export function html(): string {
  return (document.compatMode === 'CSS1Compat' ? '<!doctype html>' : '') + childrenOf(document);
}
