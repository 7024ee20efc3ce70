import { insert, replace } from '../edits.js';
import { inside, isFunction, isString } from '../source.js';

/** A line break in these is part of a value. */
const holdsLineBreak = (source, { start, end }) =>
  source.nodes.some(
    (node) =>
      (node.type === 'TemplateLiteral' || isString(node)) &&
      node.start >= start &&
      node.end <= end &&
      source.slice(node).includes('\n'),
  );

export const formatting = {
  indentation: (source) =>
    [...source.nodes.filter((node) => isFunction(node) && !holdsLineBreak(source, node)), ...source.styleRules].map(
      (node) => replace(node, source.slice(node).replaceAll(/\n(?=[ \t]*\S)/g, '\n  ')),
    ),

  quotes: (source) =>
    source.nodes
      .filter((node) => isString(node) && !/["']/.test(inside(node).value))
      .map((node) => {
        const quote = node.raw[0] === '"' ? "'" : '"';
        return replace(node, quote + inside(node).value + quote);
      }),

  comment: (source) =>
    [...source.nodes.filter(({ parent }) => parent?.type === 'BlockStatement'), ...source.styleRules].map(({ start }) =>
      insert(start, '/* Reviewed. */\n'),
    ),

  'line-breaks': (source) =>
    [
      ...source.nodes.filter(({ type }) => type === 'CallExpression').map((call) => call.arguments.slice(1)),
      ...source.nodes.filter(({ type }) => type === 'JSXOpeningElement').map(({ attributes }) => attributes),
    ]
      .map((items) => items.map(({ start }) => start))
      .concat(source.tags)
      .filter((starts) => starts.length)
      .map((starts) => starts.map((start) => insert(start, '\n    '))),
};
