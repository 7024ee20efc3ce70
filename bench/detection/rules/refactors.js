import { insert, replace } from '../edits.js';
import { isFunction, isString } from '../source.js';
import { freshName } from './renames.js';

const MIRRORS = { '===': '===', '!==': '!==', '==': '==', '!=': '!=', '<': '>', '>': '<', '<=': '>=', '>=': '<=' };

const ofType = ({ nodes }, wanted) => nodes.filter(({ type }) => type === wanted);

function longHand(colour) {
  const digits = colour.length === 4 ? colour.slice(1).replaceAll(/./g, '$&$&') : colour.slice(1);
  return `rgb(${digits
    .match(/../g)
    .map((pair) => Number.parseInt(pair, 16))
    .join(', ')})`;
}

export const refactors = {
  'swapped-branches': (source) =>
    [...ofType(source, 'IfStatement'), ...ofType(source, 'ConditionalExpression')]
      .filter(({ alternate }) => alternate)
      .map((node) => {
        const [test, yes, no] = [node.test, node.consequent, node.alternate].map(source.slice);
        const block = (statement) => (statement.startsWith('{') ? statement : `{ ${statement} }`);
        const isStatement = node.type === 'IfStatement';
        return replace(
          node,
          isStatement ? `if (!(${test})) ${block(no)} else ${block(yes)}` : `!(${test}) ? (${no}) : (${yes})`,
        );
      }),

  // A function would take the variable's name as its own.
  'extracted-variable': (source) =>
    [...ofType(source, 'IfStatement'), ...ofType(source, 'ReturnStatement')]
      .map((statement) => ({ statement, value: statement.test ?? statement.argument }))
      .filter(({ statement, value }) => value && !isFunction(value) && statement.parent.type === 'BlockStatement')
      .map(({ statement, value }) => {
        const name = freshName(source, 'outcome');
        return [insert(statement.start, `const ${name} = (${source.slice(value)});\n`), replace(value, ` ${name}`)];
      }),

  // With a literal on one side, the order of evaluation cannot matter.
  'mirrored-comparison': (source) =>
    ofType(source, 'BinaryExpression')
      .filter(({ operator, right }) => operator in MIRRORS && right.type === 'Literal')
      .map((node) =>
        replace(node, `${source.slice(node.right)} ${MIRRORS[node.operator]} (${source.slice(node.left)})`),
      ),

  'jsx-expression': (source) =>
    ofType(source, 'JSXAttribute')
      .filter(({ value }) => isString(value) && !/[&\\\n]/.test(value.raw))
      .map(({ value }) => replace(value, `{${value.raw}}`)),

  'colour-notation': (source) =>
    source.declarations
      .filter(({ value }) => /^#(?:[\da-f]{3}){1,2}$/i.test(value))
      .map((one) => replace(one, source.slice(one).replace(one.value, longHand))),
};
