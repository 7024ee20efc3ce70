import type { ChangedValue, PageSnapshot } from '../core/comparison.ts';
import type { ScreenshotPair } from './screens.ts';

function differing({ styles: before = {} }: PageSnapshot, { styles: after = {} }: PageSnapshot): string[] {
  return Object.keys(before).filter((name) => Object.hasOwn(after, name) && before[name] !== after[name]);
}

/** What changed about an element that no still picture shows. An element that only one side has is told by its pixels. */
export function compareStyles({ base, head, repeats }: ScreenshotPair): ChangedValue[] {
  const noise = new Set(repeats.flatMap(([first, second]) => differing(first.survey, second.survey)));
  return differing(base.survey, head.survey)
    .filter((name) => !noise.has(name))
    .map((name) => {
      const [before = [], after = []] = [base, head].map(({ survey }) => survey.styles?.[name]?.split('; '));
      const only = (own: string[], others: string[]) =>
        own.filter((one) => !others.includes(one)).join('; ') || undefined;
      return { kind: 'style', where: `of ${name}`, before: only(before, after), after: only(after, before) };
    });
}
