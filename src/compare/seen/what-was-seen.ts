import type { ChangeCoverage, FileCoverage } from '../../core/coverage.ts';
import { isDataOrLibrary } from '../coverage/file-kinds.ts';
import type { CoverageLedger } from '../coverage/ledger.ts';
import { asUnmeasured, type MeasuredFile, measure, type UnprovenLine } from '../coverage/line-verdicts.ts';
import type { AppParts } from './app-parts.ts';
import { isReadByBuild } from './build-settings.ts';
import { type DifferenceEvidence, seenByDifferences } from './differences.ts';
import { searchable } from './phrases.ts';
import { type ChangedUnit, isReworded } from './units.ts';

/** What is known beside the counts. */
export interface SeenEvidence extends Pick<DifferenceEvidence, 'differences' | 'editsPictures' | 'editsData'> {
  /** Absent until the project's files have been read. */
  parts?: AppParts;
  /** What the base's screens showed, as `searchable` gives it. */
  baseScreens: string[];
}

const MOST_NAMES = 3;
/** Each takes a search of the repository. Past so many, a function is taken to be called. */
const MOST_TRACED = 200;

/** Some of its new wording was in an answer or on a screen, and nothing else could have put it there. */
function isShown(unit: ChangedUnit, ledger: CoverageLedger, { parts, baseScreens }: SeenEvidence): boolean {
  const { file, bare } = unit.changed.source;
  const shown = ledger.shownPhrases(unit);
  const rest = shown.length > 0 ? searchable(bare.slice(0, unit.start) + bare.slice(unit.end)) : '';
  const isOwn = (phrase: string) =>
    ![rest, ...baseScreens].some((text) => text.includes(phrase)) && parts?.spellsElsewhere(phrase, file) === false;
  return shown.some(isOwn);
}

/** Each changed hole of a template stands beside text that was in an answer, and that no other place has. */
function isRendered(unit: ChangedUnit, ledger: CoverageLedger, { parts }: SeenEvidence): boolean {
  const { file, bare } = unit.changed.source;
  const places = ledger.shownAnchors(unit);
  const whole = places.length > 0 ? searchable(bare) : '';
  const isOwn = (text: string) =>
    whole.indexOf(text) === whole.lastIndexOf(text) && parts?.spellsElsewhere(text, file) === false;
  return places.length > 0 && places.every((anchors) => anchors.some(isOwn));
}

/** The units that are not known to have been entered, each with its places in doubt. */
function doubtsByUnit(ledger: CoverageLedger, files: MeasuredFile[]): Map<ChangedUnit, UnprovenLine[]> {
  const byOffset = new Map(
    files.map(({ changed, doubts }) => [changed, new Map(doubts.map((one) => [one.offset, one]))]),
  );
  const all = ledger.units.map((unit): [ChangedUnit, UnprovenLine[]] => [
    unit,
    unit.offsets.flatMap((offset) => byOffset.get(unit.changed)?.get(offset) ?? []),
  ]);
  return new Map(all.filter(([unit, doubts]) => doubts.length > 0 && !isReadByBuild(unit)));
}

/** Which of a change's units were seen, which were not, and which are no part of the app. */
export function decideWhatWasSeen(ledger: CoverageLedger, evidence: SeenEvidence): ChangeCoverage {
  const { parts } = evidence;
  const measured = measure(ledger);
  const doubts = doubtsByUnit(ledger, measured);
  const linesOf = (units: ChangedUnit[]) =>
    new Set(units.flatMap((unit) => doubts.get(unit)?.map(({ line }) => line) ?? []));
  const mayShow = [...doubts].flatMap(([unit, places]) => (places.every((one) => one.mayShow) ? unit : []));
  const shown = mayShow.filter((unit) => isShown(unit, ledger, evidence) || isRendered(unit, ledger, evidence));

  const outside: NonNullable<ChangeCoverage['outside']> = [];
  const inApp = measured.filter(({ changed, isLoaded }) => {
    const { file } = changed.source;
    const isUsed = isLoaded || shown.some((unit) => unit.changed === changed);
    const reason = !isUsed && parts?.whyOutside(file, ledger.screens);
    if (reason) outside.push({ file, reason });
    return !reason;
  });
  const appFiles = new Set(inApp.map(({ changed }) => changed));
  const counted = new Set(ledger.units.filter(({ changed }) => appFiles.has(changed)));
  for (const unit of [...counted].filter((one) => doubts.has(one)).slice(0, MOST_TRACED)) {
    if (!parts?.neverCalls(unit)) continue;
    outside.push({ file: unit.changed.source.file, reason: `Nothing calls ${unit.name}.` });
    counted.delete(unit);
  }

  // Prose that was rendered is in an answer, so a difference elsewhere says nothing for it.
  const isAbsent = (unit: ChangedUnit) =>
    isReworded(unit, true) && ledger.hasPhrases(unit) && ledger.shownPhrases(unit).length === 0;
  const seen = seenByDifferences({
    ...evidence,
    editsData: evidence.editsData || outside.some(({ file }) => isDataOrLibrary(file)),
    suspects: mayShow.filter((unit) => counted.has(unit) && !shown.includes(unit) && !isAbsent(unit)),
    shown,
    entered: [...counted].filter((unit) => !doubts.has(unit)),
  });

  const files = inApp.map(({ changed, coverage }): FileCoverage => {
    const own = [...doubts.keys()].filter((unit) => unit.changed === changed && counted.has(unit));
    const unseen = own.filter((unit) => !seen.has(unit));
    const lines = [...linesOf(unseen)].sort((one, other) => one - other);
    const names = [...new Set(unseen.flatMap(({ name }) => name ?? []))].slice(0, MOST_NAMES);
    const withEffect = linesOf(own.filter((unit) => seen.has(unit)));
    const withSeen = asUnmeasured(coverage, withEffect, 'It went into a page as that was made, which is not counted.');
    return unseen.length > 0 ? { ...withSeen, unseen: { lines, names } } : withSeen;
  });
  return { files, outside };
}
