import { parse } from '@babel/parser';
import type { Node } from '@babel/types';
import { NAMES_SELECTOR, SELECTOR } from './objection.ts';

/** Something that a script does or checks, apart from how it is laid out and how long it waits. */
export interface ScriptFact {
  kind: 'check' | 'action' | 'case';
  /** Its form and the conditions under which it runs, without its values and selectors. */
  shape: string;
  values: unknown[];
  selectors: string[];
  source: string;
}

export interface ScriptFacts {
  facts: ScriptFact[];
  /** Each use of something that can hide a failure, or fake what is checked. */
  escapes: string[];
}

const CHECK =
  /^(?:expect|assert|should|verify|check[A-Z]|ensure|waitFor(?:Selector|URL|Response|Request|Function|Event)?$)/;
const CASE = /^(?:test|it|describe|step|checkpoint|run)$/;
const ACTION =
  /^(?:goto|click|dblclick|tap|fill|type|press\w*|check|uncheck|setChecked|selectOption|setInputFiles|hover|dragTo)$/;
const LOCATES = /^(?:locator|frameLocator|getBy\w+|querySelector(?:All)?|\$\$?|waitForSelector)$/;
const READS = /^(?:textContent|inner(?:Text|HTML)|inputValue|getAttribute|is[A-Z]\w+|\$\$?eval)$/;
const MATCHER = /^to[A-Z]|[eE]qual$|^waitFor/;
const HIDING_MEMBER =
  /^(?:skip|fixme|fail|only|todo|soft|catch|allSettled|race|any|or|exit|exitCode|abort|route\w*|fulfill|setContent|evaluate\w*|add(?:InitScript|ScriptTag|StyleTag)|dispatchEvent|mock\w*|stub\w*|spyOn|extend|configure|on|once|off|remove\w*Listeners?|goto|\w*(?:write|append)File\w*|env|argv)$/;
const HIDING_KEY =
  /^(?:skip|critical|required|optional|force|trial|retry|retries|maxRetries|onError|continueOn\w+|mask|maxDiff\w+|threshold|ignore\w*|dependsOn)$/;
const EXPECTING_KEY = /^(?:expect(?:ed)?|assert(?:ions?)?)(?:Text|Value)?$/;
const NAMES_PATIENCE = /^(?:wait|delay|sleep|pause)|timeout/i;
/** The text before a gap in a template that an element's id fills. */
const OPENS_ID = /(?:\bid|testid)=["']$/;
const CONDITIONS = new Set(['IfStatement', 'ConditionalExpression', 'WhileStatement', 'SwitchCase', 'ForStatement']);
const LAYOUT = /^(?:start|end|loc|range|extra|\w+Comments|typeAnnotation|typeParameters|typeArguments)$/;

const isNode = (value: unknown): value is Node => typeof (value as Node | null)?.type === 'string';
const isCall = (node: Node) => node.type === 'CallExpression' || node.type === 'OptionalCallExpression';
const isMember = (node: Node) => node.type === 'MemberExpression' || node.type === 'OptionalMemberExpression';
const isComparison = (node?: Node | null) => node?.type === 'BinaryExpression' && /^[!=]==?$/.test(node.operator);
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
  walk(program, (node, above) => {
    const [parent] = above;
    if (node.type === 'VariableDeclarator' && node.init) {
      const { init } = node;
      walk(node.id, (part) => part.type === 'Identifier' && add(part.name, init));
    }
    const target = node.type === 'AssignmentExpression' ? node.left : node.type === 'UpdateExpression' && node.argument;
    // In `if (wrong) failed = true`, the condition is the check.
    for (const part of target ? [node, ...surroundings(node, above).conditions] : [])
      add(rootOf(target as Node) === 'this' ? nameOf(target as Node) : rootOf(target as Node), part);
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

/** What says which element a chain of calls ends at: their arguments, and the locator that it may start from. */
function locatingParts(node: Node): Node[] {
  if (isCall(node)) return [...locatingParts(node.callee), ...node.arguments];
  if (!isMember(node)) return [];
  if (isCall(node.object)) return locatingParts(node.object);
  return /page|frame/i.test(nameOf(node.object)) ? [] : [node.object];
}

/** A call's arguments, without the message of an assertion. */
function argumentsOf(call: Extract<Node, { callee: unknown; arguments: unknown }>): Node[] {
  const name = rootOf(call) === 'assert' ? nameOf(call.callee) : '';
  const count = /^(?:assert|ok)$/.test(name) ? 1 : /[eE]qual$|[mM]atch$/.test(name) ? 2 : undefined;
  return call.arguments.slice(0, count);
}

/** What a string stands for where it is. */
type StringRole = 'selector' | 'value' | 'either';

/** Writes nodes out with the definitions of the names in them, so that a change at one remove is seen too. */
function describe(
  nodes: Node[],
  definitions: Map<string, Node[]>,
  isAction: boolean,
): Omit<ScriptFact, 'kind' | 'source'> {
  const [values, selectors] = [[] as unknown[], [] as string[]];
  const seen = new Set<string>();
  const isPatience = (node: Node) =>
    (node.type === 'ObjectProperty' && nameOf(node.key) === 'timeout') ||
    (node.type === 'ObjectExpression' && node.properties.length > 0 && node.properties.every(isPatience));
  const write = (node: Node, role: StringRole): string => {
    if (isPatience(node)) return '';
    if (node.type === 'RegExpLiteral' && /^(?:id|data-testid)="[\w-]+"$/.test(node.pattern)) {
      selectors.push(node.pattern);
      return 'selector';
    }
    if (node.type === 'RegExpLiteral') return `/${node.pattern}/${node.flags}`;
    if (/^(?:String|Numeric|Boolean)Literal$/.test(node.type) || node.type === 'TemplateElement') {
      const value = node.type === 'TemplateElement' ? node.value.raw : (node as { value: unknown }).value;
      if (role === 'selector' || (role === 'either' && SELECTOR.test(String(value)))) {
        selectors.push(String(value));
        return 'selector';
      }
      values.push(value);
      return typeof value;
    }
    if (node.type === 'Identifier') {
      const isNew = !seen.has(node.name) && seen.add(node.name);
      const given = (isNew && definitions.get(node.name)) || [];
      const writeGiven = (one: Node) => {
        if (one.type === 'NumericLiteral' && NAMES_PATIENCE.test(node.name)) return '';
        return write(one, one.type === 'StringLiteral' && NAMES_SELECTOR.test(node.name) ? 'selector' : role);
      };
      return `${node.name}(${given.map(writeGiven)})`;
    }
    if (isMember(node) && !node.computed) {
      return `${write(node.object, role)}.${node.object.type === 'ThisExpression' ? write(node.property, role) : nameOf(node.property)}`;
    }
    if (isCall(node) && node === nodes[0] && isAction) {
      // `page.click(a)` and `page.locator(a).first().click()` do the same.
      const count = selectorArguments(node);
      for (const part of [...locatingParts(node.callee), ...node.arguments.slice(0, count)]) write(part, 'selector');
      values.length = 0;
      // A script's own `click` is given its target first.
      const roleAt = (index: number) => (index === 0 && node.callee.type === 'Identifier' ? 'either' : 'value');
      const given = node.arguments.slice(count).map((argument, index) => write(argument, roleAt(index)));
      return `${nameOf(node.callee)}(${given.filter(Boolean)})`;
    }
    if (isCall(node)) {
      const count = selectorArguments(node);
      const callee =
        LOCATES.test(nameOf(node.callee)) && isMember(node.callee)
          ? `${write(node.callee.object, 'either')}.locate`
          : write(node.callee, 'either');
      const rest = MATCHER.test(nameOf(node.callee)) ? 'value' : 'either';
      const given = argumentsOf(node).map((argument, index) => write(argument, index < count ? 'selector' : rest));
      return `${callee}(${given.slice(count).filter(Boolean)})`;
    }
    const roleOf = (child: Node): StringRole => {
      if (role !== 'selector' && isComparison(node) && child.type === 'StringLiteral') return 'value';
      const opening =
        node.type === 'TemplateLiteral' && node.quasis.findLast(({ end }) => (end ?? 0) < (child.start ?? 0));
      return opening && child.type !== 'TemplateElement' && OPENS_ID.test(opening.value.raw) ? 'selector' : role;
    };
    const parts = childrenOf(node).map((child) => write(child, roleOf(child)));
    return `${node.type}${'operator' in node ? node.operator : ''}[${parts.filter(Boolean)}]`;
  };
  return { shape: nodes.map((node) => write(node, 'either')).join(' in '), values, selectors };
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

function kindOf(node: Node, parent: Node | undefined, called: Map<string, Node[]>): ScriptFact['kind'] | undefined {
  if (node.type === 'ThrowStatement') return 'check';
  if (node.type === 'AssignmentExpression' && nameOf(node.left) === 'exitCode') return 'check';
  // A script may leave the checking to its runner.
  if (node.type === 'ObjectProperty' && EXPECTING_KEY.test(nameOf(node.key))) return 'check';
  if (node.type === 'ReturnStatement' && isComparison(node.argument)) return 'check';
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

/** Names a fact of which only the conditions matter, and not its body or its message; else it is empty. */
function titleOf(node: Node, kind: ScriptFact['kind'], sourceOf: (node: Node) => string): string {
  if (node.type === 'ThrowStatement') return 'throw';
  if (node.type === 'AssignmentExpression') return `exit(${sourceOf(node.right)})`;
  if (!isCall(node)) return '';
  const name = nameOf(node.callee);
  if (name === 'exit') return `exit(${node.arguments.map(sourceOf)})`;
  return kind === 'case' ? `${name}(${CASE.test(name) ? nameOf(node.arguments[0] as Node) : ''})` : '';
}

/** What a fact with a title is given that can decide whether it fails. */
function inputsOf(node: Node, checkers: Set<string>): Node[] {
  if (node.type === 'AssignmentExpression') return [node.right];
  if (!isCall(node) || (nameOf(node.callee) !== 'exit' && !checkers.has(rootOf(node)))) return [];
  // A helper that fails whatever it is given is given only a message.
  return /^(?:fail|die|abort)$/.test(rootOf(node)) ? [] : node.arguments.filter(({ type }) => !/Function/.test(type));
}

/** The script's own functions that hold a check. */
function checkersIn(definitions: Map<string, Node[]>): Set<string> {
  const checkers = new Set<string>();
  for (const [name, nodes] of definitions) {
    for (const body of nodes.filter(({ type }) => /Function|Block/.test(type)))
      walk(body, (node, [parent]) => kindOf(node, parent, definitions) === 'check' && checkers.add(name));
  }
  return checkers;
}

function escapeOf(node: Node, above: Node[]): string | undefined {
  if (isMember(node) && HIDING_MEMBER.test(nameOf(node))) return `.${nameOf(node)}`;
  if (node.type === 'ObjectProperty' || node.type === 'ObjectMethod') {
    const value = node.type === 'ObjectProperty' && 'value' in node.value ? node.value.value : '…';
    return HIDING_KEY.test(nameOf(node.key)) ? `${nameOf(node.key)}: ${value}` : undefined;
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
  const checkers = checkersIn(definitions);
  const sourceOf = ({ start, end }: Node) => text.slice(start ?? 0, end ?? 0);
  const found: ScriptFacts = { facts: [], escapes: [] };
  walk(program, (node, above) => {
    const name = escapeOf(node, above);
    if (name) found.escapes.push(name);
    const kind = kindOf(node, above[0], definitions);
    if (!kind) return;
    const { conditions, frame } = surroundings(node, above);
    const title = titleOf(node, kind, sourceOf);
    const described = describe(
      [...(title ? inputsOf(node, checkers) : [node]), ...conditions],
      definitions,
      kind === 'action',
    );
    found.facts.push({
      ...described,
      kind,
      shape: `${title}${described.shape} in ${frame}`,
      source: kind === 'case' ? title : (title ? [...conditions, node] : [node]).map(sourceOf).join(' → '),
    });
  });
  return found;
}
