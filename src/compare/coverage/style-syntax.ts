import type { AtRule, Node, Rule } from 'postcss';
import scss from 'postcss-scss';
import { blanked, type CodeRegion, type Syntax, wordsIn } from './syntax.ts';

/** What Vue, Svelte, Astro and Angular add to a selector, to keep a rule within its component. */
export const SCOPE = /\[(?:data-v-|data-astro-cid-|_ngcontent-)[^\]]+\]|:where\(\.svelte-\w+\)|\.svelte-\w+/g;
const CONDITIONAL = /^(?:media|container|supports)$/;

/** A selector as a minifier would leave it, without the hashes of Vite's CSS modules, and with those of the rules around it. */
function selectorOf({ selector, parent }: Rule): string {
  const own = selector
    .replace(SCOPE, '')
    .replace(/\._([\w-]+)_[\w-]{5}_\d+\b/g, '.$1')
    .replace(/\s*([>+~,])\s*/g, '$1')
    .replace(/\s+/g, ' ')
    .replace(/::|["']/g, (mark) => (mark === '::' ? ':' : ''));
  let outer: Node | undefined = parent;
  while (outer && outer.type !== 'rule') outer = outer.parent;
  if (!outer) return own;
  const around = selectorOf(outer as Rule);
  return own.includes('&') ? own.replaceAll('&', around) : `${around} ${own}`.replace(/ (?=[>+~])/, '');
}

/** A rule's selector, and what a minifier leaves of the conditions under which it holds. */
function nameOf(node: Rule | AtRule): string | undefined {
  const around: Node[] = [];
  for (let one: Node | undefined = node; one; one = one.parent) around.push(one);
  const rule = around.find(({ type }) => type === 'rule') as Rule | undefined;
  const conditions = (around as AtRule[]).flatMap(({ name, params }) =>
    CONDITIONAL.test(name)
      ? (
          params
            .replaceAll('min-', '>')
            .replaceAll('max-', '<')
            .match(/[a-z]+|\d+|[<>]/g) ?? []
        ).sort()
      : [],
  );
  return rule && [selectorOf(rule), ...conditions].join('@');
}

/** The name by which rules use an animation, a mixin or a font. */
function usedAs({ name, params, nodes = [] }: AtRule): string | undefined {
  if (/(?:keyframes|mixin|function|property)$/.test(name)) return /[\w-]+/.exec(params)?.[0];
  const family = nodes.find((one) => one.type === 'decl' && one.prop === 'font-family');
  return name === 'font-face' && family?.type === 'decl' ? family.value.replace(/["']/g, '') : undefined;
}

/** Throws if the text is not CSS or SCSS. */
export function styleSyntax(text: string): Syntax {
  const regions: CodeRegion[] = [{ start: 0, end: text.length + 1, kind: 'sheet' }];
  const pieces: string[] = [];
  /** In a selector, a space between two parts is a combinator. */
  const descendants = new Set<number>();
  let copied = 0;
  scss.parse(text, { map: false }).walk((node) => {
    const [start, end] = [node.source?.start?.offset ?? 0, node.source?.end?.offset ?? text.length];
    if (node.type === 'comment' && start >= copied) {
      pieces.push(text.slice(copied, start), blanked(text.slice(start, end)));
      copied = end;
    }
    const isFrame = /keyframes$/.test((node.parent as { name?: string }).name ?? '');
    if (node.type === 'rule' && !isFrame) {
      regions.push({ start, end, kind: 'rule', name: nameOf(node) });
      for (const { 0: space, index } of node.selector.matchAll(/(?<=[^\s,>+~(])\s+(?=[.#:[])/g))
        descendants.add(start + index + space.length);
    }
    if (node.type === 'atrule' && node.nodes) {
      // Within a rule, a condition that holds declarations is a rule of its own.
      const name = CONDITIONAL.test(node.name) && node.some(({ type }) => type === 'decl') && nameOf(node);
      regions.push(name ? { start, end, kind: 'rule', name } : { start, end, kind: 'at-rule', name: usedAs(node) });
    }
    if (node.type === 'decl' && node.prop.startsWith('$'))
      regions.push({ start, end, kind: 'at-rule', name: node.prop });
  });
  const tokens = wordsIn(pieces.join('') + text.slice(copied)).filter(({ key }) => !/^[;"']$/.test(key));
  return { tokens: tokens.map((one) => (descendants.has(one.start) ? { ...one, key: ` ${one.key}` } : one)), regions };
}
