import type { StylePlace } from '../../../../core/touched.ts';
import type { StyleRoot } from './matching.ts';

interface RulePlace extends StylePlace {
  root: StyleRoot;
  /** Those of its conditions that are media queries, as the sheet holds them. */
  mediaLists: MediaList[];
}

/** One selector of one of the page's own style rules. */
export interface PageRule extends RulePlace {
  style: CSSStyleDeclaration;
}

const TOP_LEVEL_COMMA = /(?<!\\),(?![^(]*\))/;

function rulesOf(sheet: CSSStyleSheet): Iterable<CSSRule> {
  try {
    return sheet.cssRules;
  } catch {
    // A sheet from another origin keeps its rules to itself.
    return [];
  }
}

function within(place: RulePlace, media?: MediaList, containerQuery?: string): RulePlace {
  const query = containerQuery ? `@container ${containerQuery}` : media?.mediaText && `@media ${media.mediaText}`;
  return query
    ? { ...place, conditions: [...place.conditions, query], mediaLists: place.mediaLists.concat(media ?? []) }
    : place;
}

/** A frame's rules are of other classes than the page's, so they are told apart by what they have. */
function collect(rules: Iterable<CSSRule>, around: RulePlace, found: PageRule[]): void {
  for (const rule of rules) {
    const { selectorText, style, cssRules, media, containerQuery, styleSheet } = rule as CSSStyleRule &
      CSSImportRule &
      CSSContainerRule;
    const selectors = selectorText?.split(TOP_LEVEL_COMMA).map((own) => own.trim().replaceAll('&', around.selector));
    for (const selector of selectors ?? [around.selector]) {
      const place = { ...within(around, media, containerQuery), selector };
      if (selector && style?.length) found.push({ ...place, style });
      collect(styleSheet ? rulesOf(styleSheet) : (cssRules ?? []), place, found);
    }
  }
}

export function pageRules(roots: StyleRoot[]): PageRule[] {
  const found: PageRule[] = [];
  for (const root of roots) {
    for (const sheet of [...root.styleSheets, ...root.adoptedStyleSheets])
      collect(rulesOf(sheet), within({ selector: '', conditions: [], mediaLists: [], root }, sheet.media), found);
  }
  return found;
}
