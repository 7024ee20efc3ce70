import { pseudoPattern } from '../../../../core/screen-states.ts';
import type { Touched, TouchedRule } from '../../../../core/touched.ts';
import { asBuilt, atRest, matching, namesNoElement, type StyleRoot, styleRoots } from './matching.ts';
import { type PageRule, pageRules } from './page-rules.ts';

/** A touched rule, with its selector as the page would have it. */
export interface TouchedPart extends TouchedRule {
  /** Undefined where the rule does not say which. */
  elements?: Element[];
  /** It is the rule of a class that only the other side gives to an element. */
  isLost?: boolean;
}

export interface TouchedPage {
  roots: StyleRoot[];
  rules: PageRule[];
  parts: TouchedPart[];
}

export const subjectsOf = ({ selector, root }: PageRule): Element[] => matching(atRest(selector), [root]) ?? [];

/** The rules that use one of the changed names, directly or through other custom properties. */
function rulesUsing(names: string[], rules: PageRule[]): PageRule[] {
  const classes = names.flatMap((name) => (name.startsWith('--') ? [] : `.${CSS.escape(name)}`));
  const hasClass = ({ selector }: PageRule) =>
    classes.some((name) =>
      selector
        .split(name)
        .slice(1)
        .some((rest) => !/^[\w\\-]/.test(rest)),
    );
  const using = new Set(rules.filter(hasClass));
  const variables = new Set(names.filter((name) => name.startsWith('--')));
  const texts = variables.size > 0 ? rules.map(({ style }) => style.cssText) : [];
  for (const variable of variables) {
    for (const [index, text] of texts.entries()) {
      const uses = text.includes(variable)
        ? text.split(';').filter((one) => one.match(/(?<=var\(\s*)--[\w-]+/g)?.includes(variable))
        : [];
      if (uses.length > 0) using.add(rules[index] as PageRule);
      for (const derived of uses.flatMap((one) => /^\s*(--[\w-]+)/.exec(one)?.[1] ?? [])) variables.add(derived);
    }
  }
  return [...using];
}

/** Where on this page the change may show. */
export function touchedPage(touched: Touched): TouchedPage {
  const roots = styleRoots();
  const rules = touched.rules.length > 0 ? pageRules(roots) : [];
  const ofSource = touched.rules.map((rule): TouchedPart => {
    const selector = asBuilt(rule.selector);
    if (!namesNoElement(selector)) return { ...rule, selector, elements: matching(atRest(selector), roots) };
    const [state] = selector.match(pseudoPattern()) ?? [];
    const withState = state ? rules.filter((one) => one.selector.includes(state)) : [];
    return { ...rule, elements: withState.length > 0 ? withState.flatMap(subjectsOf) : undefined };
  });
  const aspects = [...new Set(touched.rules.flatMap((rule) => rule.aspects))];
  const ofNames = rulesUsing(touched.names, rules).map(
    (rule): TouchedPart => ({
      selector: rule.selector,
      conditions: rule.conditions,
      aspects,
      elements: subjectsOf(rule),
    }),
  );
  // A class that one side has lost still says in which state it mattered.
  const isHere = ofSource.some(({ elements }) => elements?.length);
  const counts = ({ elements, conditions, selector }: TouchedPart) =>
    elements?.length ||
    (isHere && conditions.length > 0 && touched.names.some((name) => selector === `.${CSS.escape(name)}`));
  return {
    roots,
    rules,
    parts: [...ofSource, ...ofNames.filter(counts).map((part) => ({ ...part, isLost: !part.elements?.length }))],
  };
}

export const touchedElements = ({ parts }: TouchedPage): Element[] => [
  ...new Set(parts.flatMap(({ elements = [] }) => elements)),
];

export const mayBeAnywhere = ({ parts }: TouchedPage): boolean => parts.some(({ elements }) => !elements);

export const isDrawn = (element: Element): boolean =>
  element.checkVisibility({ visibilityProperty: true, opacityProperty: true });
