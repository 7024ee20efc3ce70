import path from 'node:path';
import type { Node } from '@babel/types';
import type { AppFolder } from '../app-folder.ts';
import { unlessBroken } from '../folder.ts';
import { word } from '../shell.ts';
import { type DeclaredLines, portIn, type ShellLine } from './declaration.ts';

const CONFIGS = ['ts', 'js', 'mjs', 'mts', 'cjs'].map((extension) => `playwright.config.${extension}`);
const DEEPEST = 12;

function* nodesOf(value: unknown): Generator<Node> {
  if (!value || typeof value !== 'object') return;
  if ('type' in value) yield value as Node;
  for (const child of Object.values(value)) yield* nodesOf(child);
}

const keyOf = (node: Node): unknown =>
  node.type === 'ObjectProperty' &&
  (node.key.type === 'Identifier' ? node.key.name : 'value' in node.key && node.key.value);

/** What an expression comes to in CI with no variable set, as far as that can be told without running it. */
function evaluate(node: Node | null | undefined, constants: Map<string, Node>, depth = 0): unknown {
  const of = (inner: Node | null | undefined) => evaluate(inner, constants, depth + 1);
  if (!node || depth > DEEPEST) return undefined;
  switch (node.type) {
    case 'StringLiteral':
    case 'NumericLiteral':
      return node.value;
    case 'Identifier':
      return of(constants.get(node.name));
    case 'MemberExpression':
      return node.property.type === 'Identifier' && node.property.name === 'CI' ? 'true' : undefined;
    case 'UnaryExpression':
      return node.operator === '!' ? !of(node.argument) : of(node.argument);
    case 'ConditionalExpression':
      return of(node.test) ? (of(node.consequent) ?? of(node.alternate)) : (of(node.alternate) ?? of(node.consequent));
    case 'LogicalExpression':
      return of(node.left) ?? of(node.right);
    case 'CallExpression':
      return node.callee.type === 'Identifier' && /^(?:Number|String|parseInt)$/.test(node.callee.name)
        ? of(node.arguments[0])
        : undefined;
    case 'TSAsExpression':
    case 'TSSatisfiesExpression':
      return of(node.expression);
    case 'TemplateLiteral': {
      const values = node.expressions.map(of);
      if (values.includes(undefined)) return undefined;
      return node.quasis.map(({ value }, at) => `${value.cooked}${values[at] ?? ''}`).join('');
    }
    case 'ArrayExpression':
      return node.elements.map(of);
    case 'ObjectExpression':
      return Object.fromEntries(
        node.properties.flatMap((each) => (each.type === 'ObjectProperty' ? [[keyOf(each), of(each.value)]] : [])),
      );
    default:
      return undefined;
  }
}

type WebServer = Partial<Record<'command' | 'cwd' | 'port' | 'url' | 'name', unknown>> & { env?: object };

/** The `webServer` of a Playwright configuration, which is read and never run. */
export async function playwrightServers(app: AppFolder): Promise<DeclaredLines[]> {
  const file = await app.first(...CONFIGS);
  if (!file) return [];
  const [code, { parse }] = await Promise.all([app.text(file), import('@babel/parser')]);
  const tree = unlessBroken(() => parse(code, { sourceType: 'module', plugins: ['typescript'] }));
  const nodes = [...nodesOf(tree?.program)];
  const constants = new Map<string, Node>();
  for (const node of nodes) {
    if (node.type === 'VariableDeclarator' && node.id.type === 'Identifier' && node.init)
      constants.set(node.id.name, node.init);
  }
  const property = nodes.find((node) => keyOf(node) === 'webServer');
  const given = property?.type === 'ObjectProperty' ? evaluate(property.value, constants) : [];
  const servers = [given].flat() as (WebServer | undefined)[];
  const lines = servers.flatMap((server): ShellLine | [] => {
    if (typeof server?.command !== 'string') return [];
    const settings = Object.entries(server.env ?? {}).filter(
      ([name, value]) => value !== undefined && /^(?!PORT$)\w+$/.test(name),
    );
    return {
      folder: path.resolve(app.folder, String(server.cwd ?? '')),
      command: server.command,
      name: typeof server.name === 'string' ? server.name : undefined,
      port: portIn(`:${server.port} ${server.url}`),
      assignments: settings.map(([name, value]) => `${name}=${word(String(value))} `).join(''),
    };
  });
  return [{ source: file, lines }];
}
