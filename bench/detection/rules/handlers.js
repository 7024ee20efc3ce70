import { insert, misspell, replace, wordsOf } from '../edits.js';
import { inside, isFunction, isString, nameOf } from '../source.js';

const LISTENS = /^(?:addEventListener|\$?on|bind|\$live)$/;
const EVENT_ATTRIBUTE = /^(?:on|@|v-on:|ng-)(?:click|dblclick|change|submit|input|key\w+)$/;

const listenerCalls = ({ nodes }) =>
  nodes.filter((node) => node.type === 'CallExpression' && LISTENS.test(nameOf(node)) && node.arguments.some(isString));
const eventAttributes = ({ attributes }) => attributes.filter(({ name }) => EVENT_ATTRIBUTE.test(name));

/** Functions that are given to a listening call or a JSX event, or that one of those or a template names. */
function handlersOf(source, sources) {
  const given = [
    ...listenerCalls(source).map((call) => call.arguments.findLast((one) => one.type !== 'Literal')),
    ...source.nodes
      .filter(({ type, name }) => type === 'JSXAttribute' && /^on[A-Z]/.test(name.name))
      .map(({ value }) => value?.expression),
  ].filter(Boolean);
  const names = new Set([
    ...given.map(nameOf),
    ...sources.flatMap(eventAttributes).map(({ value }) => /(\w+)\(/.exec(value)?.[1]),
  ]);
  const isNamed = ({ id, parent }) => {
    const name = nameOf(id ?? parent.id ?? parent.left ?? parent.key);
    return name && names.has(name);
  };
  return source.nodes.filter((node) => isFunction(node) && (given.includes(node) || isNamed(node)));
}

const THROWING = 'globalThis.session.user;';

export const handlers = {
  throws: (source, sources) =>
    handlersOf(source, sources).map(({ body, expression }) =>
      expression
        ? replace(body, `(${THROWING.slice(0, -1)}, ${source.slice(body)})`)
        : insert(body.start + 1, ` ${THROWING}`),
    ),

  'does-nothing': (source, sources) =>
    handlersOf(source, sources).map(({ body, expression }) => replace(body, expression ? 'undefined' : '{}')),

  'loses-statement': (source, sources) =>
    handlersOf(source, sources)
      .flatMap(({ body, expression }) => (!expression && body.body.length > 1 ? body.body : []))
      .filter(({ type }) => type === 'ExpressionStatement')
      .map((statement) => replace(statement, '')),

  unbound: (source) =>
    [...listenerCalls(source).map((call) => inside(call.arguments.findLast(isString))), ...eventAttributes(source)]
      .flatMap((name) => wordsOf(name).slice(0, 1))
      .map(misspell),
};
