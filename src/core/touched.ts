/** What kind of thing a style decides. `undrawn` is what no still picture shows, such as a cursor or an animation. */
export type StyleAspect = 'layout' | 'colour' | 'outline' | 'direction' | 'undrawn';

/** Where a style holds. */
export interface StylePlace {
  /** Names no element where the source does not say which, as `:hover` alone or an empty one. */
  selector: string;
  /** The queries around it, as `@media print`. */
  conditions: string[];
}

export interface TouchedRule extends StylePlace {
  aspects: StyleAspect[];
}

/** What a change touches that a picture of the page at rest may not show. Both sides are given the same. */
export interface Touched {
  /** As the base has them and as the head does. */
  rules: TouchedRule[];
  /** Classes given or taken, and custom properties set anew. The page's rules that use one are touched too. */
  names: string[];
  /** Apart from its rules, it may show in any part that has to be scrolled to. */
  scrolls: boolean;
  /** It may show in what a script does on hover or focus. */
  points: boolean;
}

export const touchesAspect = ({ rules }: Touched, aspect: StyleAspect): boolean =>
  rules.some(({ aspects }) => aspects.includes(aspect));

export const touchesStates = ({ rules, scrolls, points }: Touched): boolean => rules.length > 0 || scrolls || points;
