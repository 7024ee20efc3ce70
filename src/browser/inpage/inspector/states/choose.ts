// Decides in which states the change may show on this page. docs/states.md gives the rules.
import { DARK_MARK, nameOfState, PHONE, type ScreenState, statesAround } from '../../../../core/screen-states.ts';
import type { Touched } from '../../../../core/touched.ts';
import { handleOf } from '../naming.ts';
import { lineage } from '../tree.ts';
import { FOCUSABLE } from './enter.ts';
import type { PageRule } from './page-rules.ts';
import { isClosed, popups } from './popups.ts';
import { subjectsOf, type TouchedPage, type TouchedPart, touchedElements, touchedPage } from './touched-parts.ts';

/** One of the page's rules that holds only in some states. */
interface StateRule extends PageRule {
  states: ScreenState[];
  subjects: Element[];
}

const MOST_RELATED_ELEMENTS = 300;
const REVEALS = /(?:^|; )(?:display|visibility|opacity|max-height|transform)\b/;

export const isDrawn = (element: Element): boolean =>
  element.checkVisibility({ visibilityProperty: true, opacityProperty: true });

const holdsNow = ({ conditions }: PageRule): boolean =>
  conditions.every((query) => query.startsWith('@media') && matchMedia(query.slice('@media'.length)).matches);

function stateRules({ rules }: TouchedPage): StateRule[] {
  return rules.flatMap((rule) => {
    // A rule for wide screens shows at rest, so it is the narrow ones that have not been seen.
    const { within, beyond } = statesAround(holdsNow(rule) ? { ...rule, conditions: [] } : rule);
    const states = within.filter(nameOfState);
    const subjects = states.length + beyond.length > 0 ? subjectsOf(rule) : [];
    return subjects.length > 0 ? [{ ...rule, states, subjects }] : [];
  });
}

/** The states of unchanged rules that a changed one may clash with, depend on, or be revealed by. */
function relatedStates({ elements = [], aspects }: TouchedPart, rules: StateRule[]): ScreenState[] {
  const some = elements.slice(0, MOST_RELATED_ELEMENTS);
  const [own, above] = [new Set(some), new Set(some.flatMap(lineage))];
  const aboveHidden = new Set(some.filter((one) => !isDrawn(one)).flatMap(lineage));
  return rules.flatMap(({ states, subjects, style }) => {
    const isFor = (wanted: Set<Element>) => subjects.some((one) => wanted.has(one));
    if (isFor(own) || (REVEALS.test(style.cssText) && isFor(aboveHidden)))
      return states.filter(({ reducedMotion }) => !reducedMotion || aspects.includes('undrawn'));
    const isInherited = aspects.includes('colour') && /color|background|--/.test(style.cssText) && isFor(above);
    return isInherited
      ? states.filter(({ pseudo, print, dark }) => pseudo === 'hover' || (!pseudo && (print || dark)))
      : [];
  });
}

/** The states in which a kind of property is known to go wrong. */
function usualStates({ aspects, elements }: TouchedPart, { rules }: TouchedPage): ScreenState[] {
  const hasDark = () =>
    /dark/.test(
      getComputedStyle(document.documentElement).colorScheme +
        document.querySelector('meta[name=color-scheme]')?.getAttribute('content'),
    ) ||
    rules.some(
      ({ selector, conditions }) => selector.search(DARK_MARK) >= 0 || /prefers-color-scheme/.test(conditions.join()),
    );
  const hasRule = (state: string) => rules.some(({ selector }) => selector.includes(state));
  const takesFocus = !elements || elements.some((one) => one.matches(FOCUSABLE));
  const wanted: [boolean, ScreenState][] = [
    [aspects.includes('layout') && innerWidth > 500, PHONE],
    [aspects.includes('colour') && hasDark(), { dark: true }],
    [aspects.includes('outline') && takesFocus, { pseudo: 'focus' }],
    [aspects.includes('direction') || (aspects.includes('layout') && hasRule('[dir="rtl"]')), { rightToLeft: true }],
    [!elements && aspects.length > 0 && hasRule(':hover'), { pseudo: 'hover' }],
    [!elements && aspects.length > 0 && hasRule(':focus'), { pseudo: 'focus' }],
  ];
  return wanted.flatMap(([isWanted, state]) => (isWanted ? state : []));
}

function popupStates({ elements = [] }: TouchedPart): ScreenState[] {
  const around = new Set(elements.filter((one) => !isDrawn(one) || one.localName === 'details').flatMap(lineage));
  return popups().flatMap((popup, index) => (around.has(popup) && isClosed(popup) ? { popup: index + 1 } : []));
}

/** The states to look at, the most telling first, and a sign that is the same while the same touched elements are drawn. */
export function wantedStates(_: Element[], touched: Touched): { states: ScreenState[]; sign: string } {
  const page = touchedPage(touched);
  const rules = page.parts.some(({ elements }) => elements?.length) ? stateRules(page) : [];
  const ranks: ScreenState[][] = [[], [], [], []];
  for (const part of page.parts) {
    const { within, beyond } = statesAround(part);
    // A script may make the rule's elements only at its width.
    if (part.elements?.length === 0) ranks[3]?.push(...within.filter(({ width, pseudo }) => width && !pseudo));
    else {
      const withOwn = (states: ScreenState[]) => states.flatMap((state) => within.map((own) => ({ ...state, ...own })));
      const own = [
        within,
        withOwn([...popupStates(part), ...usualStates(part, page)]),
        beyond,
        withOwn(relatedStates(part, rules)),
      ];
      for (const [rank, states] of own.entries()) ranks[rank]?.push(...states);
    }
  }
  const isOther = ({ width = 0, ...rest }: ScreenState) =>
    nameOfState(width === innerWidth ? rest : { width, ...rest });
  const byName = new Map(
    ranks
      .flat()
      .filter(isOther)
      .map((state) => [nameOfState(state), state]),
  );
  return {
    states: [...byName.values()],
    sign: [...new Set(touchedElements(page).filter(isDrawn).map(handleOf))].join(),
  };
}
