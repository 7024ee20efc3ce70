import type { Finding } from '../../../core/finding.ts';
import { type Cell, finalAttempts } from '../../../core/run.ts';
import { flowAndViewport } from '../../rule.ts';

/** For each kind of flaw that the head's screens have and the base's do not, one finding, told at its first flow. */
export function newFlaws(cells: Cell[]): Finding[] {
  const told = new Set<string>();
  return cells.flatMap((cell) => {
    const [[head], [base]] = [finalAttempts(cell), finalAttempts(cell, 'base')];
    if (cell.retired || head?.outcome !== 'passed' || !base?.flaws) return [];
    // Elements share names, as the cards of a list do, so one more of the same counts as new.
    const old = [...base.flaws];
    const fresh = (head.flaws ?? []).filter(({ kind, element, summary }) => {
      const same = old.findIndex((one) => one.summary === summary);
      const index =
        same >= 0
          ? same
          : old.findIndex(
              (one) =>
                one.kind === kind && one.element === element && !head.flaws?.some((own) => own.summary === one.summary),
            );
      return index < 0 || old.splice(index, 1).length === 0;
    });
    return fresh.flatMap(({ kind, summary }, index): Finding[] => {
      if (fresh.findIndex((one) => one.kind === kind) !== index || told.has(summary)) return [];
      told.add(summary);
      const more = fresh.filter((one) => one.kind === kind).length - 1;
      return [
        {
          ...flowAndViewport(cell),
          code: kind,
          blocking: false,
          summary: `${summary}${more ? `, and ${more} more` : ''}.`,
          hint: 'See it with `diff`.',
        },
      ];
    });
  });
}
