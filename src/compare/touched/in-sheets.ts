import type { AtRule, ChildNode, Node, Rule } from 'postcss';
import scss from 'postcss-scss';
import type { Touched, TouchedRule } from '../../core/touched.ts';
import { aspectsOf, isVariable, UNKNOWN_ASPECTS, whenAdded } from './aspects.ts';
import { ruleOfClass } from './utility-classes.ts';

export type TouchedStyles = Pick<Touched, 'rules' | 'names'>;

interface Declaration extends Pick<TouchedRule, 'selector' | 'conditions'> {
  property: string;
  value: string;
  isAdded?: boolean;
}

const MOST_SELECTORS = 50;
const BREAKPOINT = /^(?:[3-9]\d\d|[12]\d{3})(?:\.\d+)?px$|^(?:[2-9]\d)(?:\.\d+)?r?em$/;
const squeezed = (text: string): string => text.replace(/\s+/g, ' ').trim();

function selectorsAround(node: Node | undefined): string[] {
  if (!node) return [''];
  const outer = selectorsAround(node.parent);
  if (node.type !== 'rule' || /keyframes$/.test((node.parent as AtRule).name ?? '')) return outer;
  const within = (own: string, around: string) =>
    own.includes('&') ? own.replaceAll('&', around) : `${around} ${own}`;
  return (node as Rule).selectors
    .flatMap((own) => outer.map((around) => squeezed(within(own, around))))
    .slice(0, MOST_SELECTORS);
}

function conditionsAround(node: Node | undefined): string[] {
  if (!node) return [];
  const { name, params } = node as AtRule;
  const own = /^(?:media|container)$/.test(name) ? [`@${name} ${squeezed(params)}`] : [];
  return [...conditionsAround(node.parent), ...own];
}

/** An at-rule that is no query, such as `@include`, counts as one more declaration of the rule that it is in. */
function written(node: ChildNode): Pick<Declaration, 'property' | 'value'> | undefined {
  if (node.type === 'decl') return { property: node.prop, value: squeezed(node.value) + (node.important ? '!' : '') };
  const isStatement = node.type === 'atrule' && !/^(?:media|container)$/.test(node.name);
  return isStatement ? { property: `@${node.name}`, value: squeezed(node.params) } : undefined;
}

/** One for each selector of a list, so that adding to the list touches only what was added. */
function declarationsIn(sheets: string[]): Declaration[] {
  const declarations: Declaration[] = [];
  for (const sheet of sheets) {
    scss.parse(sheet, { map: false }).walk((node) => {
      const [own, conditions] = [written(node), conditionsAround(node.parent)];
      if (own) declarations.push(...selectorsAround(node.parent).map((selector) => ({ selector, conditions, ...own })));
    });
  }
  return declarations;
}

function changedDeclarations(before: Declaration[], after: Declaration[]): Declaration[] {
  const [old, now] = [before, after].map((all) => all.map((one) => JSON.stringify(one))) as [string[], string[]];
  const counts = new Map<string, number>();
  for (const key of old) counts.set(key, (counts.get(key) ?? 0) - 1);
  for (const key of now) counts.set(key, (counts.get(key) ?? 0) + 1);
  const changed = [...counts].flatMap(([key, count]) =>
    count === 0 ? [] : { ...JSON.parse(key), isAdded: count > 0 },
  );
  if (changed.length > 0) return changed;
  // The later of two rules wins, so their order alone is a change.
  return after.slice(
    Math.max(
      0,
      now.findIndex((key, at) => key !== old[at]),
    ),
    now.findLastIndex((key, at) => key !== old[at]) + 1,
  );
}

function rulesOf({ selector, conditions, property, value }: Declaration): TouchedRule[] {
  if (property === '@apply') {
    const classes = value.split(' ').map((name) => ruleOfClass(name, selector));
    return classes.map((rule) => ({ ...rule, conditions: [...conditions, ...rule.conditions] }));
  }
  const aspects = property.startsWith('@') ? UNKNOWN_ASPECTS : aspectsOf(property, value);
  const rule = { selector, conditions, aspects };
  // A build puts such a variable into queries, where each side then has only its own value.
  const sizes = isVariable(property) && !selector ? value.split(/[\s,():]+/).filter((one) => BREAKPOINT.test(one)) : [];
  return [rule, ...sizes.map((size) => ({ ...rule, conditions: [`@media (max-width: ${size})`] }))];
}

/** What differs between two versions of a file's style sheets. It throws if one is not CSS or SCSS. */
export function touchedInSheets(before: string[], after: string[]): TouchedStyles {
  const changed = changedDeclarations(declarationsIn(before), declarationsIn(after));
  return {
    rules: changed.flatMap((one) => (one.isAdded ? rulesOf(one).map(whenAdded) : rulesOf(one))),
    names: changed.flatMap(({ property }) => (property.startsWith('--') ? property : [])),
  };
}
