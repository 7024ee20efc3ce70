// Decides in which states the change may show on this page. docs/states.md gives the rules.
import {
  DARK_MARK,
  nameOfState,
  PHONE,
  RIGHT_TO_LEFT,
  type ScreenState,
  statesAround,
} from '../../../../core/screen-states.ts';
import type { StylePlace, Touched } from '../../../../core/touched.ts';
import { mayBeDark } from '../contrast.ts';
import { handleOf } from '../naming.ts';
import { lineage } from '../tree.ts';
import { FOCUSABLE } from './bearers.ts';
import { isClosed, popups } from './popups.ts';
import {
  isDrawn,
  subjectsOf,
  type TouchedPage,
  type TouchedPart,
  touchedElements,
  touchedPage,
} from './touched-parts.ts';

/** One of the page's rules that holds only in some states. */
interface StateRule {
  states: ScreenState[];
  /** For a rule that holds now: the widths at which it does not, and what it overrides comes through. */
  without: ScreenState[];
  declarations: string;
}

/** What the page has styles for. */
type PageOffers = Record<'dark' | 'rightToLeft' | 'hover' | 'focus', boolean>;

const MOST_RELATED_ELEMENTS = 300;
const NARROW = 500;
const REVEALS = /(?:^|; )(?:display|visibility|opacity|max-height|transform)\b/;
const PAINTS = /color|background|--/;
const RIGHT_TO_LEFT_VERSION =
  '[dir=rtl], [hreflang|=ar], [hreflang|=he], [hreflang|=fa], option:is([value=ar], [value=he], [value=fa])';

const holdsNow = ({ conditions }: StylePlace): boolean =>
  conditions.every((query) => query.startsWith('@media') && matchMedia(query.slice('@media'.length)).matches);

const statesHere = (place: StylePlace): ScreenState[] => statesAround({ ...place, conditions: [] }).within;

function stateRulesByElement({ rules }: TouchedPage): Map<Element, StateRule[]> {
  const byElement = new Map<Element, StateRule[]>();
  for (const rule of rules) {
    const [{ within, beyond }, holds] = [statesAround(rule), holdsNow(rule)];
    const [states, without] = [(holds ? statesHere(rule) : within).filter(nameOfState), holds ? beyond : []];
    if (states.length + without.length === 0) continue;
    const stateRule = { states, without, declarations: rule.style.cssText };
    for (const subject of subjectsOf(rule)) byElement.set(subject, [...(byElement.get(subject) ?? []), stateRule]);
  }
  return byElement;
}

/** The states of unchanged rules that a changed one may clash with, depend on, or be revealed by. */
function relatedStates({ elements = [], aspects }: TouchedPart, byElement: Map<Element, StateRule[]>): ScreenState[] {
  const some = elements.slice(0, MOST_RELATED_ELEMENTS);
  const rulesOf = (subjects: Element[]) => [
    ...new Set([...new Set(subjects)].flatMap((one) => byElement.get(one) ?? [])),
  ];
  const revealing = rulesOf(some.filter((one) => !isDrawn(one)).flatMap(lineage)).filter(({ declarations }) =>
    REVEALS.test(declarations),
  );
  const painting = (rules: StateRule[]) =>
    rules.filter(({ declarations }) => aspects.includes('colour') && PAINTS.test(declarations));
  return [
    ...[...rulesOf(some), ...revealing]
      .flatMap(({ states }) => states)
      .filter(({ reducedMotion }) => !reducedMotion || aspects.includes('undrawn')),
    ...[...painting(rulesOf(some)), ...revealing].flatMap(({ without }) => without),
    ...painting(rulesOf(some.flatMap(lineage)))
      .flatMap(({ states }) => states)
      .filter(({ pseudo, print, dark }) => pseudo === 'hover' || (!pseudo && (print || dark))),
  ];
}

function offersOf({ rules }: TouchedPage): PageOffers {
  const selectors = rules.map(({ selector }) => selector).join();
  // Bootstrap ships a dark theme to every page, whether or not a visitor can get it.
  const isOffered = (mark: string) =>
    !mark.includes('data-bs-') || document.querySelector('[data-bs-theme], [data-bs-theme-value]');
  return {
    dark:
      mayBeDark() ||
      Boolean(selectors.match(DARK_MARK)?.some(isOffered)) ||
      rules.some(({ conditions }) => /prefers-color-scheme/.test(conditions.join())),
    rightToLeft: selectors.search(RIGHT_TO_LEFT) >= 0 || document.querySelector(RIGHT_TO_LEFT_VERSION) !== null,
    hover: selectors.includes(':hover'),
    focus: selectors.includes(':focus'),
  };
}

/** The states in which a kind of property is known to go wrong. */
function usualStates({ aspects, elements }: TouchedPart, offers: PageOffers): ScreenState[] {
  const isAnywhere = !elements && aspects.length > 0;
  const wanted: [unknown, ScreenState][] = [
    [aspects.includes('layout') && innerWidth > NARROW, PHONE],
    [aspects.includes('colour') && offers.dark, { dark: true }],
    [aspects.includes('outline') && (!elements || elements.some((one) => one.matches(FOCUSABLE))), { pseudo: 'focus' }],
    [aspects.includes('direction') || (aspects.includes('layout') && offers.rightToLeft), { rightToLeft: true }],
    [isAnywhere && offers.hover, { pseudo: 'hover' }],
    [isAnywhere && offers.focus, { pseudo: 'focus' }],
  ];
  return wanted.flatMap(([isWanted, state]) => (isWanted ? state : []));
}

function popupStates({ elements = [] }: TouchedPart, all: Element[]): ScreenState[] {
  const hidden = all.length > 0 ? elements.filter((one) => !isDrawn(one) || one.localName === 'details') : [];
  const around = new Set(hidden.slice(0, MOST_RELATED_ELEMENTS).flatMap(lineage));
  return all.flatMap((popup, index) => (around.has(popup) && isClosed(popup) ? { popup: index + 1 } : []));
}

/** The states to look at, the most telling first, and the touched elements that are drawn now. */
export function wantedStates(_: Element[], touched: Touched): { states: ScreenState[]; drawn: string[] } {
  const page = touchedPage(touched);
  const byElement = page.parts.some(({ elements }) => elements?.length) ? stateRulesByElement(page) : new Map();
  const [offers, allPopups] = [offersOf(page), popups()];
  const ranked = page.parts.map((part): ScreenState[][] => {
    const { within, beyond } = statesAround(part);
    // A script may make the rule's elements only at its width.
    if (part.elements?.length === 0)
      return [[], [], [], within.filter(({ width, pseudo }) => (width || part.isLost) && !pseudo)];
    const own = part.conditions.length > 0 && holdsNow(part) ? [...statesHere(part), ...within] : within;
    const withOwn = (states: ScreenState[]) => states.flatMap((state) => own.map((one) => ({ ...state, ...one })));
    const related = relatedStates(part, byElement).filter(({ dark }) => !dark || offers.dark);
    return [own, withOwn([...popupStates(part, allPopups), ...usualStates(part, offers)]), beyond, withOwn(related)];
  });
  const isOther = ({ width = 0, ...rest }: ScreenState) =>
    nameOfState(width === innerWidth ? rest : { width, ...rest });
  const states = [0, 1, 2, 3].flatMap((rank) => ranked.flatMap((ranks) => ranks[rank] ?? [])).filter(isOther);
  return {
    states: [...new Map(states.map((state) => [nameOfState(state), state])).values()],
    drawn: [...new Set(touchedElements(page).filter(isDrawn).map(handleOf))],
  };
}
