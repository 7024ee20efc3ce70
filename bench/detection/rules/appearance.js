// Faults in styles and in text.
import { insert, misspell, replace, wordsOf } from '../edits.js';
import { inside, isString } from '../source.js';

const LENGTH = /(?<![\w#.])(\d*\.?\d+)(px|r?em|%)/;
const COLOUR = /#[\da-f]{3,8}\b|\b(?:rgb|hsl)a?\([^()]*\)/i;

/** Browsers skip what is prefixed for another, so an edit there is no fault. */
const isStandard = (node) => !/(?<![\w-])-(?:moz|ms|o)-/.test(node.toString().split('{')[0]);
const declarationsOf = (source) => source.declarations.filter((one) => isStandard(one) && isStandard(one.parent));

const rewritten = (pattern, replacement) => (source) =>
  declarationsOf(source)
    .filter(({ value }) => pattern.test(value) && !value.includes('url('))
    .map((one) => replace(one, source.slice(one).replace(pattern, replacement)));

export const styles = {
  'loses-declaration': (source) => declarationsOf(source).map((one) => replace(one, '')),

  'double-length': rewritten(LENGTH, (_, size, unit) => `${size * 2}${unit}`),

  'wrong-colour': rewritten(COLOUR, '#d0308c'),

  hidden: (source) =>
    source.styleRules
      .filter(isStandard)
      .map((rule) => insert(source.text.indexOf('{', rule.start) + 1, ' display: none !important;')),
};

const isProse = ({ value }) => /[A-Za-z]{3,} | [A-Za-z]{3,}/.test(value) && !/^[#.[]|[<=]|^use /.test(value);

const wordings = (source) => [
  ...source.texts,
  ...source.attributes.filter(({ name }) => /^(?:title|placeholder|alt|aria-label|label|description)$/.test(name)),
  ...source.nodes
    .filter((node) => isString(node) && node.parent.type !== 'JSXAttribute')
    .map(inside)
    .filter(isProse),
];

export const text = {
  typo: (source) => wordings(source).flatMap((one) => wordsOf(one).slice(0, 1).map(misspell)),

  'loses-word': (source) =>
    wordings(source)
      .flatMap((one) => wordsOf(one).slice(-1))
      .map((word) => replace(word, '')),
};
