import { type ParserPlugin, parse } from '@babel/parser';
import type { Span } from '../../core/coverage.ts';
import {
  type CodeRegion,
  containsOffset,
  inOrder,
  type LiteralText,
  lastUpTo,
  type Syntax,
  type Token,
  wordsIn,
} from './syntax.ts';

interface ScriptNode extends Span {
  type: string;
  [field: string]: unknown;
}

interface ParsedToken extends Span {
  type: string | { label: string };
  value?: unknown;
}

const FUNCTION = /^(?:Function(?:Declaration|Expression)|ArrowFunctionExpression|(?:Object|Class|ClassPrivate)Method)$/;
const TYPE =
  /^TS(?:TypeAnnotation|TypeParameter\w+|InterfaceDeclaration|TypeAliasDeclaration|Declare\w+|IndexSignature)$/;
const MODIFIER = /^(?:\?|readonly|private|protected|public|override|abstract)$/;
const BINDS = /^\$?(?:addEventListener|on|once|live|bind|watch|get|post|put|patch|delete|all|use)$/;
const ROUTER = /^(?:app|server|fastify|\w*[rR]oute[rs]?)$/;
const DECLARES_ROUTE = /^(?:get|post|put|patch|delete|all|use|route)$/;
/** A path with no optional part and no wildcard. */
const PLAIN_ROUTE = /^\/[^?*{]*$/;
/** Three words of a sentence, or some of a script with no case. A class list, a font or a format is neither. */
const SENTENCE = /^\P{L}{0,2}(?:\p{Lu}[\p{Ll}'’]*,? [\p{Ll}'’]+,? \p{L}|\p{Lo}{4})/u;
const SLIGHT = /^(?:\w+Literal|Identifier|BreakStatement|ContinueStatement)$/;
/** The parts of each construct that run only sometimes. */
const BRANCHES: Record<string, string[]> = {
  IfStatement: ['consequent', 'alternate'],
  ConditionalExpression: ['consequent', 'alternate'],
  LogicalExpression: ['right'],
  SwitchStatement: ['cases'],
  TryStatement: ['handler'],
  ForStatement: ['body'],
  ForInStatement: ['body'],
  ForOfStatement: ['body'],
  WhileStatement: ['body'],
  ClassProperty: ['value'],
  ClassPrivateProperty: ['value'],
};

const isNode = (value: unknown): value is ScriptNode => typeof (value as ScriptNode | null)?.type === 'string';
const nodesIn = (value: unknown): ScriptNode[] => [value].flat().filter(isNode);
const nameIn = (value: unknown) => nodesIn(value)[0]?.name as string | undefined;

/** The `save` of `save = …` and of `scope.save = …`. An `onclick` names no function in particular. */
function assignedTo(node?: ScriptNode): unknown {
  const target = node?.type === 'AssignmentExpression' ? ((node.left as ScriptNode).property ?? node.left) : undefined;
  return /^on[a-z]+$/.test(nameIn(target) ?? '') ? undefined : target;
}

function isSlight(node: ScriptNode): boolean {
  const inner = nodesIn(
    node.type === 'BlockStatement' ? node.body : (node.argument ?? node.elements ?? node.properties),
  );
  const isShell = /^(?:BlockStatement|ReturnStatement|ArrayExpression|ObjectExpression)$/.test(node.type);
  return isShell ? inner.every(isSlight) : SLIGHT.test(node.type) && node.type !== 'TemplateLiteral';
}

/** The stretch of a node that is only a type. */
function typeIn(node: ScriptNode): Span | undefined {
  if (TYPE.test(node.type) || node.declare || node.importKind === 'type' || node.exportKind === 'type') return node;
  const isCast = /^TS(?:As|Satisfies|NonNull)Expression$/.test(node.type);
  return isCast ? { start: (node.expression as ScriptNode).end, end: node.end } : undefined;
}

/** Where members and parameters may have modifiers: before their name, and between that and their type. */
function modifiedAmong(nodes: ScriptNode[]): Span[] {
  return nodes.flatMap(({ type, start, key, parameter, optional, typeAnnotation }) => {
    const [named, typed] = [nodesIn(key ?? parameter)[0], nodesIn(typeAnnotation)[0]];
    return [
      ...(named && /^(?:Class|TSParameter)/.test(type) ? [{ start, end: named.start }] : []),
      ...(optional && typed ? [{ start: typed.start - 1, end: typed.start }] : []),
    ];
  });
}

/** The values that a module names for its own use. Making one is not yet using it. */
function constantsOf(program: ScriptNode): CodeRegion[] {
  return nodesIn(program.body)
    .flatMap((statement) => (statement.kind === 'const' ? nodesIn(statement.declarations) : []))
    .filter(({ init }) =>
      nodesIn(init).some(({ type }) => /Literal$|^(?:Object|Array|Unary|Binary)Expression$/.test(type)),
    )
    .map(({ start, end, id }) => ({ start, end, kind: 'constant', name: nameIn(id) }));
}

/** The part of a node that says when a function is to be called, and the function or its name. */
function bindingIn(node: ScriptNode): { span: Span; bound: ScriptNode } | undefined {
  if (node.type === 'JSXAttribute' && /^on[A-Z]/.test(nameIn(node.name) ?? '')) {
    const [bound] = nodesIn(nodesIn(node.value)[0]?.expression);
    return bound && { span: node, bound };
  }
  const given = node.type === 'CallExpression' ? nodesIn(node.arguments) : [];
  const name = nameIn((node.callee as ScriptNode | undefined)?.property ?? node.callee) ?? '';
  const at = BINDS.test(name) ? given.findIndex(({ type }) => type === 'StringLiteral') : -1;
  const later = at < 0 ? [] : given.slice(at + 1);
  const bound = later.findLast(({ type }) => FUNCTION.test(type) || type === 'Identifier');
  return bound && { span: { start: (given[at] as ScriptNode).start, end: bound.end }, bound };
}

/** The path of `router.get('/path', …)`, and that of each call in `router.route('/path').get(…)`. */
function routePathOf(call: ScriptNode): string | undefined {
  const [[first], [receiver]] = [nodesIn(call.arguments), nodesIn(nodesIn(call.callee)[0]?.object)];
  const own = first?.type === 'StringLiteral' ? String(first.value) : undefined;
  if (receiver?.type !== 'CallExpression') return ROUTER.test(nameIn(receiver) ?? '') ? own : undefined;
  const earlier = routePathOf(receiver);
  return earlier && (own ?? earlier);
}

function routeIn(node: ScriptNode): CodeRegion | undefined {
  const [verb] = node.type === 'CallExpression' ? nodesIn(nodesIn(node.callee)[0]?.property) : [];
  const route = verb && DECLARES_ROUTE.test(String(verb.name)) ? routePathOf(node) : undefined;
  if (!verb || !route || !PLAIN_ROUTE.test(route) || (verb.name === 'use' && route === '/')) return undefined;
  return { start: verb.start, end: node.end, kind: 'route', name: `${verb.name} ${route}` };
}

/** Those whose function is in this file, and the routes whose handler is not. */
function bindingsAmong(nodes: ScriptNode[], regions: CodeRegion[]): CodeRegion[] {
  const functions = regions.filter(({ kind }) => kind === 'function');
  return nodes.flatMap((node): CodeRegion | [] => {
    const [{ span, bound } = {}, route] = [bindingIn(node), routeIn(node)];
    // What comes before a route's last argument only guards it.
    if (!span || !bound || (route && bound !== nodesIn(node.arguments).at(-1))) return route ?? [];
    const own = functions.filter(({ start, name }) => (bound.name ? name === bound.name : start === bound.start));
    const end = bound.name ? span.end : bound.start;
    return own.length === 1 ? { start: span.start, end, kind: 'binding', body: own[0]?.body } : (route ?? []);
  });
}

/** An entry of a table of translations or messages. */
const isTabledSentence = (node: ScriptNode, parent?: ScriptNode): boolean =>
  node.type === 'StringLiteral' &&
  (parent?.type === 'ArrayExpression' || (parent?.type === 'ObjectProperty' && parent.value === node)) &&
  SENTENCE.test(String(node.value));

function survey(program: ScriptNode) {
  const regions = constantsOf(program);
  const [types, strings, wordings]: [Span[], Span[], LiteralText[]] = [[], [], []];
  const nodes: ScriptNode[] = [];
  const pending: [node: ScriptNode, parent?: ScriptNode, isInFunction?: boolean][] = [[program]];
  for (let next = pending.pop(); next; next = pending.pop()) {
    const [node, parent, isInFunction] = next;
    const { start, end } = node;
    const type = typeIn(node);
    if (type) types.push(type);
    if (type === node) continue;
    nodes.push(node);
    if (/^(?:String|Template)Literal$/.test(node.type)) strings.push(node);
    if (/^(?:StringLiteral|TemplateElement|JSXText)$/.test(node.type))
      wordings.push({ start, end, ...(!isInFunction && isTabledSentence(node, parent) && { isProse: true }) });
    if (FUNCTION.test(node.type)) {
      const name = nameIn(node.id ?? node.key ?? parent?.id ?? parent?.key ?? assignedTo(parent));
      const isDeclared = node.type === 'FunctionDeclaration' || (parent?.type === 'VariableDeclarator' && !node.id);
      regions.push({ start, end, kind: 'function', body: (node.body as ScriptNode).start, name, isDeclared });
    }
    for (const arm of (BRANCHES[node.type] ?? []).flatMap((field) => nodesIn(node[field]))) {
      const kind = isSlight(arm) ? 'slight' : 'branch';
      // A mere default value, as in `name || ''`, is not worth a flow of its own.
      const [test] =
        /^(?:If|Conditional)/.test(node.type) || (node.type === 'LogicalExpression' && kind === 'branch')
          ? nodesIn(node.test ?? node.left)
          : [];
      regions.push({ start: arm.start, end: arm.end, kind, guard: test && { start: test.start, end: test.end } });
    }
    for (const child of Object.values(node).flatMap(nodesIn))
      pending.push([child, node, isInFunction || FUNCTION.test(node.type)]);
  }

  const all = [...regions, ...bindingsAmong(nodes, regions)];
  return { regions: all, strings, wordings, types: inOrder(types), modified: modifiedAmong(nodes) };
}

function tokensOf(text: string, { type, start, end, value }: ParsedToken): Token[] {
  // Comments have a plain name for a type.
  if (typeof type === 'string' || /^(?:[;,]|eof)$/.test(type.label)) return [];
  const written = text.slice(start, end);
  const isQuoted = /^(?:string|template)$/.test(type.label);
  if (type.label === 'jsxText' || (isQuoted && /<\/?\w|\n|^$/.test(written))) return wordsIn(written, start);
  return [{ start, end, key: isQuoted ? `"${value}"` : written }];
}

/** Throws if the text is not JavaScript or TypeScript. `strings` are where it may spell a page out. */
export function scriptSyntax(text: string, file: string): Syntax & { strings: Span[]; wordings: LiteralText[] } {
  const isTyped = !/\.[cm]?jsx?$/.test(file);
  const plugins: ParserPlugin[] = ['decorators-legacy'];
  if (isTyped) plugins.push('typescript');
  if (!/\.[cm]?ts$/.test(file)) plugins.push('jsx');
  const parsed = parse(text, {
    sourceType: 'unambiguous',
    plugins,
    tokens: true,
    errorRecovery: true,
    attachComment: false,
  });
  const { regions, strings, wordings, types, modified } = survey(parsed.program as unknown as ScriptNode);
  const isType = ({ start, end }: Span) => {
    if (isTyped && MODIFIER.test(text.slice(start, end)) && modified.some((one) => containsOffset(one, start)))
      return true;
    const type = types[lastUpTo(types, start, (one) => one.start)];
    return type !== undefined && containsOffset(type, start);
  };
  const tokens = (parsed.tokens as ParsedToken[]).filter((one) => !isType(one)).flatMap((one) => tokensOf(text, one));
  // `{/* a comment */}` in JSX leaves its braces behind.
  const isRemark = (open?: Token, close?: Token) =>
    open?.key === '{' && close?.key === '}' && /^\/\*/.test(text.slice(open.end, close.start));
  return {
    tokens: tokens.filter((one, at) => !isRemark(one, tokens[at + 1]) && !isRemark(tokens[at - 1], one)),
    regions: [{ start: 0, end: text.length + 1, kind: 'script' }, ...regions],
    strings,
    wordings: inOrder(wordings),
  };
}
