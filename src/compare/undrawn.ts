import type { ChangedValue, PageSnapshot } from '../core/comparison.ts';
import type { ScreenshotPair } from './screens.ts';

const KINDS = { styles: 'style', fieldRules: 'control', hiddenLinks: 'control' } as const;
type Trait = keyof typeof KINDS;

function differing(trait: Trait, { [trait]: before = {} }: PageSnapshot, { [trait]: after = {} }: PageSnapshot) {
  return Object.keys(before).filter((name) => Object.hasOwn(after, name) && before[name] !== after[name]);
}

function compareTrait(trait: Trait, { base, head, repeats }: ScreenshotPair): ChangedValue[] {
  const noise = new Set(repeats.flatMap(([first, second]) => differing(trait, first.survey, second.survey)));
  return differing(trait, base.survey, head.survey)
    .filter((name) => !noise.has(name))
    .map((name) => {
      const [before = [], after = []] = [base, head].map(({ survey }) => survey[trait]?.[name]?.split('; '));
      const only = (own: string[], others: string[]) =>
        own.filter((one) => !others.includes(one)).join('; ') || undefined;
      const where = trait === 'styles' ? `of ${name}` : name;
      return { kind: KINDS[trait], where, before: only(before, after), after: only(after, before) };
    });
}

/** What changed about an element that no still picture shows. An element that only one side has is told by its pixels. */
export const compareUndrawn = (shots: ScreenshotPair): ChangedValue[] =>
  (Object.keys(KINDS) as Trait[]).flatMap((trait) => compareTrait(trait, shots));
