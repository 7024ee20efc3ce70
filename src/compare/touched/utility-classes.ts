import { pseudoPattern } from '../../core/screen-states.ts';
import type { StyleAspect, TouchedRule } from '../../core/touched.ts';
import { UNKNOWN_ASPECTS } from './aspects.ts';

/** Tailwind's defaults. A build has only the classes of its own side, so the page cannot say what the other's mean. */
const SCREENS: Record<string, number> = { sm: 640, md: 768, lg: 1024, xl: 1280, '2xl': 1536 };
const CONTAINERS: Record<string, number> = { xs: 320, sm: 384, md: 448, lg: 512, xl: 576, '2xl': 672, '3xl': 768 };
const QUERIES: [variant: RegExp, query: string][] = [
  [/^dark$/, '(prefers-color-scheme: dark)'],
  [/^print$/, 'print'],
  [/^motion-/, '(prefers-reduced-motion)'],
  [/^contrast-/, '(prefers-contrast)'],
  [/^forced-colors$/, '(forced-colors)'],
  [/^(?:portrait|landscape)$/, '(orientation)'],
];

function conditionOf(variant: string): string | undefined {
  const [, isContainer, end = 'min', size = ''] = /^(@)?(?:(min|max)-)?(.*)$/.exec(variant) ?? [];
  const named = (isContainer ? CONTAINERS : SCREENS)[size];
  const length = named ? `${named}px` : /^\[([\d.]+(?:px|r?em))\]$/.exec(size)?.[1];
  if (length) return `@${isContainer ? 'container' : 'media'} (width ${end === 'min' ? '>=' : '<'} ${length})`;
  const query = QUERIES.find(([pattern]) => pattern.test(variant))?.[1];
  return query && `@media ${query}`;
}

function withVariant(selector: string, variant: string): string {
  const [, relative, state = ''] = /^(?:(group|peer)-)?([\w-]*)/.exec(variant) ?? [];
  if (variant === 'rtl' || variant === 'ltr') return `[dir=rtl] ${selector}`;
  if (!pseudoPattern().test(`:${state}`)) return selector;
  return relative ? `.${relative}:${state} ${relative === 'peer' ? '~ ' : ''}${selector}` : `${selector}:${state}`;
}

/** Where a class such as `md:hover:underline` holds, on the elements of `selector`. */
export function ruleOfClass(name: string, selector: string): TouchedRule {
  const variants = name.split(/:(?![^[]*\])/);
  const utility = variants.pop() ?? '';
  const aspects: StyleAspect[] = /^(?:bg-|(?:text|border|fill)-(?:[a-z]+-\d|white|black))/.test(utility)
    ? ['colour']
    : [...UNKNOWN_ASPECTS];
  if (/^(?:outline|ring|shadow)/.test(utility)) aspects.push('outline');
  if (/^-?(?:[mp][se]|start|end)-|^text-(?:start|end)$/.test(utility)) aspects.push('direction');
  return {
    selector: variants.reduce(withVariant, selector),
    conditions: variants.flatMap((variant) => conditionOf(variant) ?? []),
    aspects,
  };
}
