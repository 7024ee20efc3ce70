// Faults in routes and in requests. No edit makes an address lead to another origin.
import { isLocal, misspellPath, replace } from '../edits.js';
import { inside, isString, nameOf } from '../source.js';

const DECLARES_ROUTE = /^(?:when|route|get|post|put|patch|delete)$/;
const NAVIGATES = /^(?:path|navigate|redirect|goto)$/;
const FETCHES = /^(?:fetch|\$resource)$/;

const calls = ({ nodes }, names) => nodes.filter((node) => node.type === 'CallExpression' && names.test(nameOf(node)));
const properties = ({ nodes }, names) =>
  nodes.filter(({ type, key }) => type === 'Property' && names.test(nameOf(key))).map(({ value }) => value);
const attributes = (source, elements, names) =>
  source.attributes.filter(({ element, name }) => elements.test(element) && names.test(name));

/** The literal with which an address begins: the first of `'item/' + id`. */
const beginning = (node) => (node?.type === 'BinaryExpression' ? beginning(node.left) : node);
const literals = (nodes) => nodes.map(beginning).filter(isString).map(inside);
const firstArguments = (found) => literals(found.map((call) => call.arguments[0]));
const isPath = ({ value }) => value.startsWith('/');
const misspelt = (addresses) => addresses.filter(isLocal).map(misspellPath);

export const routes = {
  moved: (source) =>
    misspelt(
      [...firstArguments(calls(source, DECLARES_ROUTE)), ...attributes(source, /Route$/, /^path$/)].filter(isPath),
    ),

  'wrong-link': (source) => misspelt(attributes(source, /^(?:a|\w*Link)$/, /^(?:(?:ng-)?href|to)$/)),

  'wrong-redirect': (source) =>
    misspelt(
      [...firstArguments(calls(source, NAVIGATES)), ...literals(properties(source, /^redirectTo$/))].filter(isPath),
    ),
};

const answers = (source) =>
  calls(source, /^(?:json|send)$/).filter(
    ({ callee, arguments: [body] }) => body && /^res(?:ponse)?$/.test(callee.object?.name),
  );

export const requests = {
  'wrong-address': (source) =>
    misspelt([
      ...firstArguments(calls(source, FETCHES)),
      ...literals(properties(source, /^(?:url|\w+Url)$/)),
      ...attributes(source, /^(?:img|use|iframe|script)$/, /^(?:src|href)$/),
    ]),

  'wrong-method': (source) =>
    literals(properties(source, /^method$/)).map((method) => replace(method, method.value === 'POST' ? 'PUT' : 'POST')),

  'answers-500': (source) =>
    answers(source).map(({ callee: { object } }) => replace(object, `${object.name}.status(500)`)),

  'answers-nothing': (source) => answers(source).map(({ arguments: [body] }) => replace(body, 'null')),
};
