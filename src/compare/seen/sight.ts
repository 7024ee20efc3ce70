import type { ChangeCoverage, FileCoverage } from '../../core/coverage.ts';
import { isBuildSetting } from '../coverage/file-kinds.ts';
import type { Ledger } from '../coverage/ledger.ts';
import { type Measured, measure } from '../coverage/line-verdicts.ts';
import type { AppParts } from './app-parts.ts';
import { type Inquiry, seenByDifferences } from './differences.ts';
import { searchable } from './phrases.ts';
import { isReworded, textOf, type Unit } from './units.ts';

/** What is known beside the counts. */
export interface Circumstances extends Pick<Inquiry, 'differences' | 'editsPictures'> {
  /** Absent until the project's files have been read. */
  parts?: AppParts;
  /** What the base's screens showed, as `searchable` gives it. */
  baseScreens: string[];
}

const MOST_NAMES = 3;

/** Some of its new wording was in an answer or on a screen, and nothing else could have put it there. */
function isShown(unit: Unit, ledger: Ledger, { parts, baseScreens }: Circumstances): boolean {
  const { file, bare } = unit.changed.source;
  const shown = ledger.shownPhrases(unit);
  const rest = shown.length > 0 ? searchable(bare.slice(0, unit.start) + bare.slice(unit.end)) : '';
  const isOwn = (phrase: string) =>
    ![rest, ...baseScreens].some((text) => text.includes(phrase)) && parts?.spellsElsewhere(phrase, file) === false;
  return shown.some(isOwn);
}

/** The build has read its settings, though not run a handler that they give its development server. */
const isReadByBuild = (unit: Unit): boolean =>
  isBuildSetting(unit.changed.source.file) && !(unit.kind === 'function' && /\breq(?:uest)?\b/.test(textOf(unit)));

/** Lines that no count found, and that had an effect, are not known to have been idle. */
function withEffects(coverage: FileCoverage, lines: number[]): FileCoverage {
  const moved = coverage.unexercised.filter((line) => lines.includes(line));
  if (moved.length === 0) return coverage;
  return {
    ...coverage,
    unexercised: coverage.unexercised.filter((line) => !moved.includes(line)),
    unmeasured: [...coverage.unmeasured, ...moved].sort((one, other) => one - other),
    reason: coverage.reason ?? 'It went into a page as that was made, which is not counted.',
  };
}

/** Which of a change's units were seen, which were not, and which are no part of the app. */
export function sightOf(ledger: Ledger, circumstances: Circumstances): ChangeCoverage {
  const { parts } = circumstances;
  const measured = new Map(measure(ledger).map((one) => [one.changed, one]));
  const doubtsOf = (unit: Unit) =>
    (measured.get(unit.changed) as Measured).doubts.filter(({ offset }) => unit.offsets.includes(offset));
  const doubted = ledger.units.filter((unit) => doubtsOf(unit).length > 0 && !isReadByBuild(unit));
  const mayShow = doubted.filter((unit) => doubtsOf(unit).every((doubt) => doubt.mayShow));
  const shown = mayShow.filter((unit) => isShown(unit, ledger, circumstances));

  const outside: NonNullable<ChangeCoverage['outside']> = [];
  const inApp = [...measured.values()].filter(({ changed, isLoaded }) => {
    const { file } = changed.source;
    const reason =
      !isLoaded && !shown.some((unit) => unit.changed === changed) && parts?.whyOutside(file, ledger.screens);
    if (reason) outside.push({ file, reason });
    return !reason;
  });
  const uncalled = doubted.filter(
    (unit) => inApp.some((one) => one.changed === unit.changed) && parts?.neverCalls(unit),
  );
  for (const { changed, name } of uncalled)
    outside.push({ file: changed.source.file, reason: `Nothing calls ${name}.` });
  const counts = (unit: Unit) => inApp.some(({ changed }) => changed === unit.changed) && !uncalled.includes(unit);

  // Prose that was rendered is in an answer, so a difference elsewhere says nothing for it.
  const isAbsent = (unit: Unit) =>
    isReworded(unit, true) && ledger.hasPhrases(unit) && ledger.shownPhrases(unit).length === 0;
  const seen = seenByDifferences({
    ...circumstances,
    suspects: mayShow.filter((unit) => counts(unit) && !shown.includes(unit) && !isAbsent(unit)),
    seen: ledger.units.filter((unit) => counts(unit) && (!doubted.includes(unit) || shown.includes(unit))),
  });

  const files = inApp.map(({ changed, coverage: counted }): FileCoverage => {
    const byEffect = mayShow.filter((unit) => unit.changed === changed && seen.has(unit));
    const coverage = withEffects(
      counted,
      byEffect.flatMap(doubtsOf).map(({ line }) => line),
    );
    const unseen = doubted.filter((unit) => unit.changed === changed && counts(unit) && !seen.has(unit));
    if (unseen.length === 0) return coverage;
    const lines = [...new Set(unseen.flatMap(doubtsOf).map(({ line }) => line))].sort((one, other) => one - other);
    const names = [...new Set(unseen.flatMap(({ name }) => name ?? []))].slice(0, MOST_NAMES);
    return { ...coverage, unseen: { lines, names } };
  });
  return { files, outside };
}
