// Parses a script, a style sheet or a page into the lists that rules look through.
import { parseSync, visitorKeys } from 'oxc-parser';
import { parse as parsePage } from 'parse5';
import postcss from 'postcss';

function* descend(node, parent) {
  Object.defineProperty(node, 'parent', { value: parent, configurable: true });
  yield node;
  for (const key of visitorKeys[node.type]) {
    for (const child of [node[key]].flat()) if (child) yield* descend(child, node);
  }
}

export const isString = (node) => node?.type === 'Literal' && typeof node.value === 'string';
export const isFunction = (node) => /Function(Expression|Declaration)$/.test(node?.type);

/** What stands between a literal's quotes, as written. */
export const inside = ({ start, end, raw }) => ({ start: start + 1, end: end - 1, value: raw.slice(1, -1) });

/** The last name of `save`, `store.save` or `store.save()`. */
export const nameOf = (node) => node?.name ?? node?.property?.name ?? (node?.callee ? nameOf(node.callee) : '');

function script(text, file) {
  const { program, errors } = parseSync(file, text, { range: true, preserveParens: false });
  if (errors.length) throw new Error(`${file} does not parse: ${errors[0].message}`);
  const nodes = [...descend(program)];
  const attributes = nodes
    .filter(({ type, value }) => type === 'JSXAttribute' && isString(value))
    .map(({ name, value, parent }) => ({ element: nameOf(parent.name), name: name.name, ...inside(value) }));
  const texts = nodes
    .filter(({ type }) => type === 'JSXText')
    .map(({ start, end }) => ({ start, end, value: text.slice(start, end) }));
  return { program, nodes, attributes, texts };
}

function sheet(text) {
  const styleRules = [];
  postcss.parse(text).walkRules((rule) => {
    if (!/keyframes$/.test(rule.parent.name)) styleRules.push(rule);
  });
  const declarations = styleRules.flatMap(({ nodes }) => nodes.filter(({ type }) => type === 'decl'));
  for (const node of [...styleRules, ...declarations])
    Object.assign(node, { start: node.source.start.offset, end: node.source.end.offset });
  return { styleRules, declarations };
}

function page(text) {
  const found = { tags: [], attributes: [], texts: [] };
  const visit = ({ nodeName: element, childNodes = [], sourceCodeLocation: place }) => {
    if (element === '#text') {
      const { startOffset: start, endOffset: end } = place;
      found.texts.push({ start, end, value: text.slice(start, end) });
    }
    const attributes = Object.entries(place?.attrs ?? {});
    if (attributes.length) found.tags.push(attributes.map(([, one]) => one.startOffset));
    for (const [name, { startOffset, endOffset }] of attributes) {
      const value = /=\s*(["'])(.*)\1$/s.exec(text.slice(startOffset, endOffset))?.[2];
      if (value)
        found.attributes.push({ element, name, value, start: endOffset - 1 - value.length, end: endOffset - 1 });
    }
    if (element !== 'script' && element !== 'style') childNodes.forEach(visit);
  };
  visit(parsePage(text, { sourceCodeLocationInfo: true }));
  return found;
}

const PARSERS = [
  [/\.(?:html|ejs|hbs|erb|njk)$/, page],
  [/\.css$/, sheet],
  [/\.[cm]?[jt]sx?$/, script],
];

/** Every list is there for every kind of file, and every item in one but `tags` has a `start` and an `end`. */
export function parseSource(file, text) {
  const empty = { nodes: [], attributes: [], texts: [], tags: [], styleRules: [], declarations: [] };
  const [, parse] = PARSERS.find(([name]) => name.test(file)) ?? [];
  const slice = ({ start, end }) => text.slice(start, end);
  return { file, text, slice, ...empty, ...parse?.(text, file) };
}
