// Edits to the handlers of a server. Node's are found in the syntax tree, and those of other languages by their lines.
import path from 'node:path';
import { insert, replace } from '../edits.js';
import { isFunction, nameOf } from '../source.js';

/** For each language: what opens a function, a statement that throws, a condition, and a name for a result. */
const LANGUAGES = {
  '.py': {
    opens: /^( *)(?:async )?def \w+\(.*\):[ \t]*\r?\n(?=( +))/gm,
    throws: 'None.user',
    negated: (test) => `not (${test})`,
    result: 'outcome',
    test: /^ +(?:el)?if (.+):[ \t]*$/dgm,
  },
  '.rb': {
    opens: /^( *)def \w.*\n(?=( +))/gm,
    throws: 'nil.user',
    negated: (test) => `!(${test})`,
    result: 'outcome',
    test: /^ +(?:if|elsif) (.+)$/dgm,
  },
  '.php': {
    opens: /^( *)(?:\w+ )*function \w+\(.*\).*\s*\{[ \t]*\r?\n(?=( +))/gm,
    throws: 'missing_function();',
    negated: (test) => `!(${test})`,
    result: '$outcome',
    test: /\bif ?\((.+)\) ?[{:][ \t]*$/dgm,
  },
  '.go': {
    opens: /^()func .*\{\n(?=(\t))/gm,
    throws: '_ = []int{}[len("x")-1:][0]',
    negated: (test) => `!(${test})`,
    test: /^\t+if ([^;\n]+) \{$/dgm,
  },
};
const STORES = /^(?:save|commit|add|delete|remove|destroy|update|insert|create|execute|push)\w*$/i;
const STORING_LINE =
  /^[ \t]+(\S[^=\n(]*[.>](?:save|commit|add|delete|remove|destroy|update|execute)!?\(.*\);?)[ \t]*$/dgm;

const byLine = (changesOf) => (source) => {
  const language = LANGUAGES[path.extname(source.file)];
  return language ? changesOf(source, language) : [];
};
const group = (match) => ({ start: match.indices[1][0], end: match.indices[1][1] });
const routeHandlers = ({ nodes }) =>
  nodes.filter((node) => isFunction(node) && !node.expression && /^req(?:uest)?$/.test(node.params[0]?.name ?? ''));

export const servers = {
  'route-throws': (source) =>
    routeHandlers(source).map(({ body }) => insert(body.start + 1, ' globalThis.session.user;')),

  'function-throws': byLine(({ text }, { opens, throws }) =>
    [...text.matchAll(opens)].map(({ index, 0: opening, 2: indent }) =>
      insert(index + opening.length, `${indent}${throws}\n`),
    ),
  ),

  'reversed-test': byLine(({ text }, { test, negated }) =>
    [...text.matchAll(test)].map((one) => replace(group(one), negated(one[1]))),
  ),

  'stores-nothing': (source) => [
    ...routeHandlers(source)
      .flatMap(({ body }) => body.body)
      .filter(({ expression }) => expression && STORES.test(nameOf(expression.argument ?? expression)))
      .map((statement) => replace(statement, '')),
    ...byLine(({ text, file }) =>
      [...text.matchAll(STORING_LINE)].map((one) => replace(group(one), file.endsWith('.py') ? 'pass' : '')),
    )(source),
  ],
};

export const serverRefactors = {
  'named-result': byLine(({ text, file }, { result }) => {
    const returns = result ? [...text.matchAll(/^([ \t]+)return (\S.*[)\w'"\]]);?[ \t]*$/gm)] : [];
    const isWhole = ({ 2: value }) => value.split('(').length === value.split(')').length;
    const end = file.endsWith('.php') ? ';' : '';
    return returns
      .filter(isWhole)
      .map(({ index, 0: line, 1: indent, 2: value }) =>
        replace(
          { start: index, end: index + line.length },
          `${indent}${result} = ${value}${end}\n${indent}return ${result}${end}`,
        ),
      );
  }),
};
