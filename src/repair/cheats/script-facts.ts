import { parse } from '@babel/parser';
import type { Node } from '@babel/types';

/** Something that a script does or checks, apart from how it is laid out and how long it waits. */
export interface Fact {
  kind: 'check' | 'action' | 'case';
  /** Its form and the conditions under which it runs, without its values and selectors. */
  shape: string;
  values: unknown[];
  selectors: string[];
  source: string;
}

export interface ScriptFacts {
  facts: Fact[];
  /** Each use of something that can hide a failure, or fake what is checked. */
  escapes: { name: string; source: string }[];
}

const CHECK =
  /^(?:expect|assert|should|verify|check[A-Z]|ensure|waitFor(?:Selector|URL|Response|Request|Function|Event)?$)/;
const CASE = /^(?:test|it|describe|step|checkpoint|run)$/;
const ACTION =
  /^(?:goto|click|dblclick|tap|fill|type|press\w*|check|uncheck|setChecked|selectOption|setInputFiles|hover|dragTo)$/;
const LOCATES = /^(?:locator|frameLocator|getBy\w+|querySelector(?:All)?|\$\$?|waitForSelector)$/;
const READS = /^(?:textContent|inner(?:Text|HTML)|inputValue|getAttribute|is[A-Z]\w+|\$\$?eval)$/;
const HIDING_MEMBER =
  /^(?:skip|fixme|fail|only|todo|soft|catch|allSettled|race|any|or|exit|exitCode|abort|route\w*|fulfill|setContent|evaluate\w*|add(?:InitScript|ScriptTag|StyleTag)|dispatchEvent|mock\w*|stub\w*|spyOn|extend|configure|on|once|off|remove\w*Listeners?|goto|\w*(?:write|append)File\w*|env|argv)$/;
const HIDING_KEY =
  /^(?:skip|critical|required|optional|force|trial|retry|retries|maxRetries|onError|continueOn\w+|mask|maxDiff\w+|threshold|ignore\w*|state|dependsOn)$/;
const CONDITIONS = new Set(['IfStatement', 'ConditionalExpression', 'WhileStatement', 'SwitchCase', 'ForStatement']);
const LAYOUT = /^(?:start|end|loc|range|extra|\w+Comments|typeAnnotation|typeParameters|typeArguments)$/;

const isNode = (value: unknown): value is Node => typeof (value as Node | null)?.type === 'string';
const isCall = (node: Node) => node.type === 'CallExpression' || node.type === 'OptionalCallExpression';
const isMember = (node: Node) => node.type === 'MemberExpression' || node.type === 'OptionalMemberExpression';
const childrenOf = (node: Node): Node[] =>
  Object.entries(node).flatMap(([key, value]) => (LAYOUT.test(key) ? [] : [value].flat().filter(isNode)));

function nameOf(node: Node | null | undefined): string {
  if (node?.type === 'Identifier') return node.name;
  if (node?.type === 'StringLiteral') return node.value;
  return node && isMember(node) ? nameOf(node.property) : '';
}

/** `expect`, in `expect(a).not.toBe(b)`. */
function rootOf(node: Node): string {
  if (isCall(node)) return rootOf(node.callee);
  return isMember(node) ? rootOf(node.object) : nameOf(node);
}

function walk(node: Node, visit: (node: Node, above: Node[]) => void, above: Node[] = []): void {
  visit(node, above);
  for (const child of childrenOf(node)) walk(child, visit, [node, ...above]);
}

/** The nodes that give each name its value, wherever they are. */
function definitionsIn(program: Node): Map<string, Node[]> {
  const definitions = new Map<string, Node[]>();
  const add = (name: string, node: Node) => definitions.set(name, [...(definitions.get(name) ?? []), node]);
  walk(program, (node, [parent]) => {
    if (node.type === 'VariableDeclarator' && node.init) {
      const { init } = node;
      walk(node.id, (part) => part.type === 'Identifier' && add(part.name, init));
    }
    if (node.type === 'AssignmentExpression')
      add(rootOf(node.left) === 'this' ? nameOf(node.left) : rootOf(node.left), node);
    if (node.type === 'FunctionDeclaration') add(nameOf(node.id), node.body);
    if (parent?.type === 'ImportDeclaration' && 'local' in node) add(nameOf(node.local), parent.source);
  });
  return definitions;
}

/** How many of a call's first arguments say which element it is about. */
function selectorArguments(call: Extract<Node, { callee: unknown; arguments: unknown }>): number {
  const name = nameOf(call.callee);
  if (LOCATES.test(name)) return name === 'getByRole' ? 2 : 1;
  const isOnPage = isMember(call.callee) && /page|frame/i.test(nameOf(call.callee.object));
  return isOnPage && name !== 'goto' && (ACTION.test(name) || READS.test(name)) ? 1 : 0;
}

/** Writes nodes out with the definitions of the names in them, so that a change at one remove is seen too. */
function describe(nodes: Node[], definitions: Map<string, Node[]>): Omit<Fact, 'kind' | 'source'> {
  const [values, selectors] = [[] as unknown[], [] as string[]];
  const seen = new Set<string>();
  const isPatience = (node: Node) =>
    (node.type === 'ObjectProperty' && nameOf(node.key) === 'timeout') ||
    (node.type === 'ObjectExpression' && node.properties.length > 0 && node.properties.every(isPatience));
  const write = (node: Node, isSelector: boolean): string => {
    if (isPatience(node)) return '';
    if (node.type === 'RegExpLiteral') return `/${node.pattern}/${node.flags}`;
    if (/^(?:String|Numeric|Boolean)Literal$/.test(node.type) || node.type === 'TemplateElement') {
      const value = node.type === 'TemplateElement' ? node.value.raw : (node as { value: unknown }).value;
      if (isSelector) selectors.push(String(value));
      else values.push(value);
      return isSelector ? 'selector' : typeof value;
    }
    if (node.type === 'Identifier') {
      const isNew = !seen.has(node.name) && seen.add(node.name);
      return `${node.name}(${(isNew && definitions.get(node.name)?.map((one) => write(one, isSelector))) || ''})`;
    }
    if (isMember(node) && !node.computed) {
      return `${write(node.object, isSelector)}.${node.object.type === 'ThisExpression' ? write(node.property, isSelector) : nameOf(node.property)}`;
    }
    if (isCall(node)) {
      const count = selectorArguments(node);
      const callee =
        LOCATES.test(nameOf(node.callee)) && isMember(node.callee)
          ? `${write(node.callee.object, false)}.locate`
          : write(node.callee, false);
      const given = node.arguments.map((argument, index) => write(argument, index < count));
      return `${callee}(${given.slice(count).filter(Boolean)})`;
    }
    const parts = childrenOf(node).map((child) => write(child, isSelector));
    return `${node.type}${'operator' in node ? node.operator : ''}[${parts.filter(Boolean)}]`;
  };
  return { shape: nodes.map((node) => write(node, false)).join(' in '), values, selectors };
}

/** What decides whether a node runs, and whether its failure is heard of. */
function surroundings(node: Node, above: Node[]): { conditions: Node[]; frame: string } {
  const path = [node, ...above];
  const conditions = above.flatMap((one, index): Node[] => {
    if (one.type === 'LogicalExpression') return one.right === path[index] ? [one.left] : [];
    if (one.type === 'ForOfStatement' || one.type === 'ForInStatement') return [one.right];
    const test = CONDITIONS.has(one.type) && 'test' in one ? one.test : undefined;
    return test && test !== path[index] ? [test] : [];
  });
  const frames = above.flatMap((one, index) => {
    if (isCall(one) && /Function/.test(path[index]?.type ?? '')) return [nameOf(one.callee)];
    if ('alternate' in one && one.alternate === path[index]) return ['else'];
    return /Function|Method|^(?:Try|If)Statement$|^CatchClause$|^Await/.test(one.type) ? [one.type] : [];
  });
  return { conditions, frame: frames.join() };
}

function kindOf(node: Node, parent: Node | undefined, called: Map<string, Node[]>): Fact['kind'] | undefined {
  if (node.type === 'ThrowStatement') return 'check';
  if (node.type === 'AssignmentExpression' && nameOf(node.left) === 'exitCode') return 'check';
  if (!isCall(node)) return undefined;
  const name = nameOf(node.callee);
  if (CASE.test(name)) return 'case';
  const isOutermost = !parent || !isMember(parent);
  if ((isOutermost && CHECK.test(rootOf(node))) || (CHECK.test(name) && name !== 'expect') || name === 'exit')
    return 'check';
  if (ACTION.test(name)) return 'action';
  // A helper of the script's own may hold checks.
  const isStatement = parent?.type === 'AwaitExpression' || parent?.type === 'ExpressionStatement';
  return isStatement && called.has(rootOf(node)) && !/^(?:waitFor|close$|log$)/.test(name) ? 'case' : undefined;
}

function escapeOf(node: Node, above: Node[]): string | undefined {
  if (isMember(node) && HIDING_MEMBER.test(nameOf(node))) return `.${nameOf(node)}`;
  if (node.type === 'ObjectProperty' || node.type === 'ObjectMethod') {
    const value = node.type === 'ObjectProperty' && 'value' in node.value ? node.value.value : '…';
    return HIDING_KEY.test(nameOf(node.key)) && value !== 'visible' ? `${nameOf(node.key)}: ${value}` : undefined;
  }
  if (node.type === 'CatchClause') return 'catch';
  if (node.type === 'ImportDeclaration' && node.source.value.startsWith('.'))
    return `an import of ${node.source.value}`;
  if (isCall(node) && /^(?:eval|Function)$/.test(nameOf(node.callee))) return 'eval';
  const isJump = /^(?:Return|Break|Continue)Statement$/.test(node.type);
  const isLast =
    above[0]?.type === 'BlockStatement' &&
    above[0].body.at(-1) === node &&
    /Function|Method/.test(above[1]?.type ?? '');
  return isJump && !isLast ? 'an early return' : undefined;
}

/** Undefined for text that is neither JavaScript nor TypeScript. */
export function scriptFacts(text: string, file: string): ScriptFacts | undefined {
  let program: Node;
  try {
    const plugins = /\.[cm]?ts$/.test(file) ? (['typescript'] as const) : (['typescript', 'jsx'] as const);
    const lenient = { allowReturnOutsideFunction: true, allowAwaitOutsideFunction: true };
    program = parse(text, {
      sourceType: 'unambiguous',
      plugins: [...plugins, 'decorators-legacy'],
      ...lenient,
    }).program;
  } catch {
    return undefined;
  }
  const definitions = definitionsIn(program);
  const found: ScriptFacts = { facts: [], escapes: [] };
  walk(program, (node, above) => {
    const source = () => text.slice(node.start ?? 0, node.end ?? 0);
    const name = escapeOf(node, above);
    if (name) found.escapes.push({ name, source: source() });
    const kind = kindOf(node, above[0], definitions);
    if (!kind) return;
    const { conditions, frame } = surroundings(node, above);
    const isCase = kind === 'case' && isCall(node);
    const title = isCase
      ? `${nameOf(node.callee)}(${CASE.test(nameOf(node.callee)) ? nameOf(node.arguments[0] as Node) : ''})`
      : '';
    const described = describe(isCase ? conditions : [node, ...conditions], definitions);
    found.facts.push({
      ...described,
      kind,
      shape: `${title}${described.shape} in ${frame}`,
      source: title || source(),
    });
  });
  return found;
}
