import { replace } from '../edits.js';

const OPPOSITES = { '===': '!==', '!==': '===', '==': '!=', '!=': '==', '<': '>=', '>=': '<', '>': '<=', '<=': '>' };
const CONNECTIVES = { '&&': '||', '||': '&&' };
const CONDITION_ATTRIBUTE = /^(?:ng|v)-(?:if|show|hide|disabled|checked)$/;

const isBranch = (node) => node.type === 'IfStatement' || node.type === 'ConditionalExpression';

function swapOperator(source, node, table) {
  const between = { start: node.left.end, end: node.right.start };
  return replace(between, source.slice(between).replace(node.operator, table[node.operator]));
}

export const conditions = {
  negated: (source) =>
    [
      ...source.nodes.filter(isBranch).map(({ test }) => test),
      ...source.attributes.filter(({ name }) => CONDITION_ATTRIBUTE.test(name)),
    ].map((test) => replace(test, `!(${source.slice(test)})`)),

  'never-true': (source) => source.nodes.filter(isBranch).map(({ test }) => replace(test, 'false')),

  'opposite-comparison': (source) =>
    source.nodes
      .filter(({ type, operator }) => type === 'BinaryExpression' && operator in OPPOSITES)
      .map((node) => swapOperator(source, node, OPPOSITES)),

  'and-for-or': (source) =>
    source.nodes
      .filter(({ type, operator }) => type === 'LogicalExpression' && operator in CONNECTIVES)
      .map((node) => swapOperator(source, node, CONNECTIVES)),
};
