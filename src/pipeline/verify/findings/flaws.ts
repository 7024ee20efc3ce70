import type { Finding } from '../../../core/finding.ts';
import { type Cell, checkedCells, finalAttempts } from '../../../core/run.ts';
import { flowAndViewport, note } from '../../findings.ts';

/** For each kind of flaw that the head's screens have and the base's do not, one finding, told at its first flow. */
export function newFlaws(cells: Cell[]): Finding[] {
  const told = new Set<string>();
  return checkedCells({ cells }).flatMap((cell) => {
    const [[head], [base]] = [finalAttempts(cell), finalAttempts(cell, 'base')];
    if (head?.outcome !== 'passed' || !base?.flaws) return [];
    const compared = new Set(base.screens?.flatMap(({ states = [] }) => states.map(({ state }) => state)));
    // Elements share names, as the cards of a list do, so one more of the same counts as new.
    const old = [...base.flaws];
    const fresh = (head.flaws ?? []).filter(({ kind, element, summary, state }) => {
      if (state && !compared.has(state)) return false;
      const same = old.findIndex((one) => one.summary === summary);
      const isReworded = (one: (typeof old)[number]) =>
        one.kind === kind && one.element === element && !head.flaws?.some((own) => own.summary === one.summary);
      const index = same >= 0 ? same : old.findIndex(isReworded);
      return index < 0 || old.splice(index, 1).length === 0;
    });
    return fresh.flatMap(({ kind, summary, state }, index): Finding[] => {
      if (fresh.findIndex((one) => one.kind === kind) !== index || told.has(summary)) return [];
      told.add(summary);
      const more = fresh.filter((one) => one.kind === kind && one.state === state).length - 1;
      const counted = `${summary}${state ? ` ${state}` : ''}${more ? `, and ${more} more` : ''}.`;
      return [{ ...flowAndViewport(cell), ...note(kind, counted, 'See it with `diff`.') }];
    });
  });
}
