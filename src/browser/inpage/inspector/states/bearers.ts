import type { PseudoState } from '../../../../core/screen-states.ts';
import { lineage } from '../tree.ts';
import { bearersOf, matching } from './matching.ts';
import { mayBeAnywhere, subjectsOf, type TouchedPage, touchedElements } from './touched-parts.ts';

export const FOCUSABLE = 'a[href], button, input, select, textarea, summary, [tabindex], [contenteditable]';
const FIELDS = 'input, select, textarea, button, fieldset, form, progress';
const CAN_BE: Partial<Record<PseudoState, string>> = {
  hover: '*',
  active: '*',
  target: '[id]',
  focus: FOCUSABLE,
  checked: '[type=checkbox], [type=radio], option',
};

/** The elements that must be in a state for the touched ones to look as they do in it. Those that are drawn come first. */
export function bearers(page: TouchedPage, pseudo: PseudoState): Element[] {
  const { parts, rules, roots } = page;
  const [touched, isAnywhere] = [touchedElements(page), mayBeAnywhere(page)];
  const above = new Set(touched.flatMap(lineage));
  const related = rules.filter(
    (rule) =>
      bearersOf(rule.selector, pseudo).length > 0 && (isAnywhere || subjectsOf(rule).some((one) => above.has(one))),
  );
  const selectors = new Set([...parts, ...related].flatMap(({ selector }) => bearersOf(selector, pseudo)));
  // A bearer acts on what is in it or beside it. A menu that is far from the change would only cover it.
  const isNear = (one: Element) =>
    isAnywhere || above.has(one) || above.has(one.parentElement as Element) || !one.matches('a, button, li');
  const isAble = (one: Element) => one.matches(CAN_BE[pseudo] ?? FIELDS);
  const holderOf = (one: Element) => (pseudo === 'focus' && !isAble(one) ? (one.querySelector(FOCUSABLE) ?? one) : one);
  const named = [...selectors].flatMap((selector) => matching(selector, roots) ?? []).filter(isNear);
  const pointed = isAnywhere && pseudo === 'focus' ? (matching(FOCUSABLE, roots) ?? []) : touched;
  const all = [
    ...new Set([...(/^(?:hover|active|focus)$/.test(pseudo) ? pointed : []), ...named.map(holderOf)]),
  ].filter(isAble);
  return [...all.filter((one) => one.checkVisibility()), ...all.filter((one) => !one.checkVisibility())];
}
