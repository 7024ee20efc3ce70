import { checkedCells, type Run } from '../core/run.ts';

/** Whether every screen is the same on both sides. Null where none differs but some were never compared. */
export function sameness(run: Pick<Run, 'cells'>): { identical: boolean | null; not_compared?: string } {
  const screens = checkedCells(run).map(({ comparison }) => comparison?.screens ?? []);
  const lacking = screens.filter(({ length }) => length === 0).length;
  const differs = screens.flat().some(({ identical }) => !identical);
  if (screens.length > 0 && lacking === 0) return { identical: !differs };
  return {
    identical: differs ? false : null,
    not_compared: `${lacking} of ${screens.length} flows were not compared with a base: verify_findings says why.`,
  };
}
