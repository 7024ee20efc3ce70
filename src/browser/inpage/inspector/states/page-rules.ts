import type { StylePlace } from '../../../../core/touched.ts';
import type { StyleRoot } from './matching.ts';

/** One selector of one of the page's own style rules. */
export interface PageRule extends StylePlace {
  root: StyleRoot;
  style: CSSStyleDeclaration;
}

const TOP_LEVEL_COMMA = /(?<!\\),(?![^(]*\))/;

function rulesOf(sheet: CSSStyleSheet | null): CSSRule[] {
  try {
    return [...(sheet?.cssRules ?? [])];
  } catch {
    // A sheet from another origin keeps its rules to itself.
    return [];
  }
}

const mediaOf = (media?: MediaList): string[] => (media?.mediaText ? [`@media ${media.mediaText}`] : []);

/** A frame's rules are of other classes than the page's, so they are told apart by what they have. */
function collect(rules: Iterable<CSSRule>, around: StylePlace, root: StyleRoot, found: PageRule[]): void {
  for (const rule of rules) {
    const { selectorText, style, cssRules, media, containerQuery, styleSheet } = rule as CSSStyleRule &
      CSSImportRule &
      CSSContainerRule;
    const conditions = [
      ...around.conditions,
      ...mediaOf(media),
      ...(containerQuery ? [`@container ${containerQuery}`] : []),
    ];
    const selectors = selectorText?.split(TOP_LEVEL_COMMA).map((own) => own.trim().replaceAll('&', around.selector));
    for (const selector of selectors ?? [around.selector]) {
      if (selector && style?.length) found.push({ selector, conditions, root, style });
      collect(styleSheet ? rulesOf(styleSheet) : (cssRules ?? []), { selector, conditions }, root, found);
    }
  }
}

export function pageRules(roots: StyleRoot[]): PageRule[] {
  const found: PageRule[] = [];
  for (const root of roots) {
    for (const sheet of [...root.styleSheets, ...root.adoptedStyleSheets])
      collect(rulesOf(sheet), { selector: '', conditions: mediaOf(sheet.media) }, root, found);
  }
  return found;
}
