// Lays a run's review onto its screens, for the diff page.
import { type DiffEntry, type DiffPageOptions, type DiffScreen, renderDiffPage } from '../../compare/diff-page.ts';
import { type CellName, describePush } from '../../core/change-group.ts';
import { describeMoved, type ScreenComparison } from '../../core/comparison.ts';
import { type Cell, type Run, wasSkipped } from '../../core/run.ts';
import { swallow } from '../../host/debug-log.ts';
import { groupLine } from '../../report/grouped-findings.ts';
import { awaitsAcceptance, type ReviewItem, reviewOf, reviewTally, standingOf } from '../../report/review.ts';
import { readAcceptances } from '../../store/acceptances.ts';
import { comparedCells, labelOf, MOST_PARTS } from './screens.ts';

const MOST_READINGS = 30;
const OUTCOMES: DiffScreen['outcome'][] = [
  'changed',
  'head only',
  'base only',
  'accepted',
  'unstable',
  'identical',
  'unaffected',
];

const isAbout = ({ cells }: ReviewItem, place: CellName): boolean =>
  cells.some(({ flow, viewport }) => flow === place.flow && viewport === place.viewport);

/** A screen that names no change, as in an older run, has all those of its flow. */
function changesOn(screen: ScreenComparison, cell: Cell, changed: ReviewItem[]): ReviewItem[] {
  const ofFlow = changed.filter((item) => item.code === 'changed' && isAbout(item, cell));
  return ofFlow.filter(({ group }) => screen.changes?.includes(group?.digest ?? '') ?? true);
}

function outcomeOf({ base, head, regions }: ScreenComparison, readings: string[]): DiffScreen['outcome'] {
  if (base === undefined || head === undefined) return head === undefined ? 'base only' : 'head only';
  if (readings.length > 0 || regions.some(({ unstable }) => !unstable)) return 'changed';
  return regions.length > 0 ? 'unstable' : 'identical';
}

/** Those that want a look come first, and a page at rest before its states. */
function screensOf(run: Run, changed: ReviewItem[]): DiffScreen[] {
  const all = comparedCells(run).flatMap(({ cell, screens }) => {
    const last = screens.findLast(({ state }) => !state);
    return screens.map((screen): DiffScreen => {
      const isHere = (step?: number) => step === screen.step || (step === undefined && screen === last);
      const readings = (cell.comparison?.moved ?? [])
        .filter(({ kind, state, step }) => kind !== 'pixels' && state === screen.state && isHere(step))
        .slice(0, MOST_READINGS)
        .map(describeMoved);
      const outcome = wasSkipped(cell) ? 'unaffected' : outcomeOf(screen, readings);
      const changes = outcome === 'changed' ? changesOn(screen, cell, changed) : [];
      return {
        ...screen,
        flow: cell.flow,
        viewport: cell.viewport,
        label: labelOf(cell, screen.step),
        readings,
        pushes: screen.parts?.pushed.slice(0, MOST_PARTS).map(describePush) ?? [],
        outcome: changes.length > 0 && changes.every(({ accepted }) => accepted) ? 'accepted' : outcome,
        sources: [...new Set(changes.flatMap(({ group }) => group?.source ?? []))],
      };
    });
  });
  const rank = ({ outcome, state }: DiffScreen) => 2 * OUTCOMES.indexOf(outcome) + Number(Boolean(state));
  return all.sort((one, other) => rank(one) - rank(other));
}

/** A change's best picture; for a failure, the last screen of its flow. */
function screenOf(item: ReviewItem, screens: DiffScreen[]): number {
  const { group, code } = item;
  const own = screens.filter((screen) => isAbout(item, screen));
  const best =
    group?.picture && own.find(({ head, base }) => head === group.picture?.head && base === group.picture?.base);
  const last = own.filter(({ state, head }) => head && !state).sort((one, other) => other.step - one.step)[0];
  return screens.indexOf((best ?? (code === 'changed' ? own[0] : last)) as DiffScreen);
}

export async function diffPageOf(
  run: Run,
  folder: string,
  projectRoot: string,
  options: DiffPageOptions = {},
): Promise<string> {
  const review = reviewOf(run, (await readAcceptances(projectRoot).catch(swallow)) ?? []);
  const screens = screensOf(run, review.changed);
  const entry = (item: ReviewItem, standing: DiffEntry['standing'] = standingOf(item)): DiffEntry => {
    const { summary, places, group, causes = [], digests } = item;
    const screen = screenOf(item, screens);
    return {
      standing,
      summary,
      details: [
        [places, group && groupLine({ ...group, source: undefined })].filter(Boolean).join(' · '),
        ...causes.map((cause) => `Cause: ${cause.summary}`),
      ],
      source: group?.source,
      screen: screen < 0 ? undefined : screen,
      box: group?.picture?.box,
      digest: digests[0],
      isOpen: awaitsAcceptance(item),
    };
  };
  const { id, task, verdict } = run;
  const data = {
    ...{ id, task, verdict, screens },
    tally: reviewTally(review),
    failed: review.failed.map((item) => entry(item)),
    changed: review.changed.map((item) => entry(item)),
    unseen: [
      ...review.defects.map(
        ({ message, hint }): DiffEntry => ({ standing: 'not seen', summary: message, details: [hint] }),
      ),
      ...review.gaps.map((item) => entry(item, 'not seen')),
    ],
    notes: review.notes.map((item) => entry(item, 'note')),
    files: run.coverage?.files ?? [],
  };
  return renderDiffPage({ ...data, ...options }, folder);
}
