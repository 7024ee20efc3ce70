import path from 'node:path';
import type { ChangedValue } from '../../core/comparison.ts';
import { escapeRegExp } from '../../core/text.ts';
import { searchable } from './phrases.ts';
import { type ChangedUnit, codeWords, isReworded, unitText } from './units.ts';

/** What moved between the sides along one compared path. */
export interface PathDifference {
  /** The paths of the app that were asked for on the way. */
  routes: string[];
  moved: ChangedValue[];
}

export interface DifferenceEvidence {
  /** The units that cannot be measured, and have not been seen by their wording. */
  suspects: ChangedUnit[];
  /** Those that have. */
  shown: ChangedUnit[];
  /** The units that the counts show to have been entered. */
  entered: ChangedUnit[];
  differences: PathDifference[];
  /** The change also replaces a picture or a font. */
  editsPictures: boolean;
  /** It also edits the app's data, its settings or its libraries. */
  editsData: boolean;
}

const TIME = /\d+(?::\d\d)+(?:\.\d+)?|\d{4}-\d\d-\d\d|\d{10,}/g;

export const only = <One>(all: One[]): One | undefined => (all.length === 1 ? all[0] : undefined);
const lacking = (words: Iterable<string>, others: Set<string>): string[] =>
  [...words].filter((one) => !others.has(one));

/** A server that prints when it started differs from any other. */
const isClock = ({ before, after }: ChangedValue): boolean =>
  before !== after && before?.replace(TIME, '') === after?.replace(TIME, '');

type ChangedWords = Record<'come' | 'gone', string[]>;

export function wordsMoved({ before = '', after = '' }: ChangedValue): ChangedWords {
  const [old, now] = [new Set(codeWords(before)), new Set(codeWords(after))];
  return { come: lacking(now, old), gone: lacking(old, now) };
}

/** The words that came and went on the screen did so in this unit. */
export function spells({ words: { now, before } }: ChangedUnit, { come, gone }: ChangedWords): boolean {
  const isNew = come.some((word) => !before.has(word)) || gone.some((word) => !now.has(word));
  return isNew && lacking(come, now).length + lacking(gone, before).length === 0;
}

export function contributes({ words: { now, before } }: ChangedUnit, { come, gone }: ChangedWords): boolean {
  return (
    come.some((word) => now.has(word) && !before.has(word)) || gone.some((word) => before.has(word) && !now.has(word))
  );
}

const stemOf = ({ changed }: ChangedUnit): string => path.posix.basename(changed.source.file).split('.')[0] ?? '';
const newWords = ({ words }: ChangedUnit): string[] => lacking(words.now, words.before);

const names = (user: ChangedUnit, { name }: ChangedUnit): boolean =>
  name !== undefined && user.words.now.has(name.toLowerCase()) && !user.words.before.has(name.toLowerCase());

/** The change makes one unit call another, or show a variable that the other now hands to it. */
function bringsIn(user: ChangedUnit, used: ChangedUnit): boolean {
  if (user === used || used.kind === 'markup' || used.kind === 'style') return false;
  // Ruby calls with no brackets. Elsewhere a bare name only links to a handler, or hands it on.
  const call = used.changed.source.file.endsWith('.rb') ? '(?![\\w\'"])' : '\\s*\\(';
  if (names(user, used) && !isReworded(user))
    return new RegExp(`(?<![\\w:/'"])${escapeRegExp(used.name as string)}${call}`).test(unitText(user));
  if (user.kind !== 'markup' || !unitText(used).includes(stemOf(user))) return false;
  const { source, old } = user.changed;
  const isVariable = (word: string) =>
    !old.text.toLowerCase().includes(word) &&
    !source.wordings.some(({ start, end }) => codeWords(source.bare.slice(start, end)).includes(word));
  return newWords(used).some((word) => user.words.now.has(word) && isVariable(word));
}

/** The unit spells out the line that moved, or is named for the page that it is on. */
export function isAt(unit: ChangedUnit, { routes }: PathDifference, moved: ChangedValue): boolean {
  const { source } = unit.changed;
  const line = searchable(moved.after ?? moved.before ?? '');
  const own = source.wordings.filter(({ start, end }) => end > unit.start && start < unit.end);
  const pieces = own.flatMap(({ start, end }) => source.bare.slice(start, end).split(/<[^>]*>|%\w|\{\w*\}|\n/));
  if (pieces.map(searchable).some((piece) => piece.length > 4 && line.includes(piece))) return true;
  const namesRoute = (route: string) =>
    new RegExp(`["']${escapeRegExp(route)}["']`).test(unitText(unit).split('\n', 2).join()) ||
    (route.includes('.') && `/${source.file}`.endsWith(route));
  return routes.some(namesRoute);
}

/** The top of a file has run if a function in it has, or if it ties one that has to a route. */
const follows = (unit: ChangedUnit, one: ChangedUnit): boolean =>
  bringsIn(one, unit) || (unit.kind === 'top' && (one.changed === unit.changed || names(unit, one)));

function withFollowers(seen: Set<ChangedUnit>, suspects: ChangedUnit[]): Set<ChangedUnit> {
  for (const one of seen) for (const unit of suspects) if (!seen.has(unit) && follows(unit, one)) seen.add(unit);
  return seen;
}

/**
 * The suspects that a difference shows to have run. A difference speaks for a unit only where no other part of the
 * change could have made it, so that a visible edit never vouches for a hidden one.
 */
export function seenByDifferences(evidence: DifferenceEvidence): Set<ChangedUnit> {
  const { suspects, shown, entered, differences, editsPictures, editsData } = evidence;
  const all = [...suspects, ...shown, ...entered];
  const seen = new Set(shown);
  if (suspects.length === 0) return seen;
  const open: [PathDifference, ChangedValue][] = [];
  for (const difference of differences) {
    const read = difference.moved.filter(({ kind }) => kind !== 'pixels');
    // Pixels move with any text.
    for (const moved of read.length > 0 ? read.filter((one) => !isClock(one)) : difference.moved.slice(0, 1)) {
      const words = wordsMoved(moved);
      const authors = moved.kind === 'pixels' ? [] : all.filter((unit) => unit.kind !== 'style' && spells(unit, words));
      const author = only(authors);
      if (author && !entered.includes(author)) seen.add(author);
      if (authors.length === 0) open.push([difference, moved]);
    }
  }
  withFollowers(seen, suspects);
  if (open.length === 0) return seen;
  const accountedFor = [...seen, ...entered];
  const unseen = suspects.filter((unit) => !seen.has(unit));
  const leaders = unseen.filter(
    (unit) => !unseen.some((one) => one.kind !== 'top' && one !== unit && follows(unit, one)),
  );
  for (const [difference, moved] of open) {
    const [isDrawn, words] = [moved.kind === 'pixels', wordsMoved(moved)];
    const styles = isDrawn ? unseen.filter(({ kind }) => kind === 'style') : [];
    for (const style of styles) seen.add(style);
    const explains = (unit: ChangedUnit) =>
      isDrawn || contributes(unit, words) || (unit.kind !== 'style' && !isReworded(unit));
    if (accountedFor.some(explains) || styles.length > 0 || editsData || (isDrawn && editsPictures)) continue;
    const author = only(leaders) ?? only(leaders.filter((unit) => isAt(unit, difference, moved)));
    if (author) seen.add(author);
  }
  return withFollowers(seen, suspects);
}
