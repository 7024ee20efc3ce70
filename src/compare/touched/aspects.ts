import type { StyleAspect, TouchedRule } from '../../core/touched.ts';

const OF_PROPERTIES: [StyleAspect, RegExp][] = [
  ['colour', /colou?r|background|shadow|^(?:fill|stroke|opacity|filter|all)$|^border(?:-(?:top|right|bottom|left))?$/],
  ['outline', /^(?:outline|box-shadow$|all$)/],
  ['direction', /inline|start|end$|^(?:direction|unicode-bidi)$/],
  [
    'undrawn',
    /^(?:animation|transition|cursor|pointer-events|user-select|(?:over)?scroll|overflow|resize|touch-action)/,
  ],
];
const MOVES_NOTHING =
  /(?:color|radius|shadow|filter)$|^(?:background|outline|fill|stroke|opacity|text-decoration|visibility|z-index|cursor|pointer-events|user-select|transition)/;
const ONLY_MOVES =
  /^(?:margin|padding|inset|flex|grid|align|justify|place|order|float|position|line-height|top|right|bottom|left)|^(?:m..-)?(?:width|height)$|gap$/;
const A_COLOUR = /^(?:#[\da-f]{3,8}\b|(?:rgb|hsl|hwb|oklch|oklab|lab|lch|color|color-mix|light-dark)a?\(|[a-z]+$)/i;

export const movesNothing = (property: string): boolean => MOVES_NOTHING.test(property);
export const onlyMoves = (property: string): boolean => ONLY_MOVES.test(property);
export const isVariable = (property: string): boolean => /^(?:--|[$@])/.test(property);

/** What a style may decide whose properties are not known. */
export const UNKNOWN_ASPECTS: StyleAspect[] = ['layout', 'colour', 'undrawn'];

/** What a declaration decides. */
export function aspectsOf(property: string, value: string): StyleAspect[] {
  if (isVariable(property)) return A_COLOUR.test(value) ? ['colour'] : UNKNOWN_ASPECTS;
  const bare = property.replace(/^-\w+-/, '');
  const aspects = OF_PROPERTIES.flatMap(([aspect, pattern]) => (pattern.test(bare) ? aspect : []));
  if (/^(?:text-align|float)$/.test(bare) && /start|end/.test(value)) aspects.push('direction');
  // What lies over what may matter only where a narrow page makes things meet.
  const isLayout = bare === 'z-index' || !(movesNothing(bare) || bare.startsWith('animation'));
  return isLayout ? [...aspects, 'layout'] : aspects;
}

/** Only the loss of a style that follows the direction of writing shows that somebody meant the page to turn. */
export const whenAdded = (rule: TouchedRule): TouchedRule => ({
  ...rule,
  aspects: rule.aspects.filter((aspect) => aspect !== 'direction'),
});
