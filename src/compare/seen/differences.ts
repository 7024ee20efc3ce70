import path from 'node:path';
import type { Moved } from '../../core/comparison.ts';
import { escapeRegExp } from '../../core/text.ts';
import { searchable } from './phrases.ts';
import { isReworded, textOf, type Unit, wordsOf } from './units.ts';

/** What moved between the sides along one compared path. */
export interface Difference {
  /** The paths of the app that were asked for on the way. */
  routes: string[];
  moved: Moved[];
}

export interface Inquiry {
  /** The units that cannot be measured, and have not been seen by their wording. */
  suspects: Unit[];
  /** The units that are known to have run or shown. */
  seen: Unit[];
  differences: Difference[];
  /** The change also replaces a picture or a font. */
  editsPictures: boolean;
}

const TIME = /\d+(?::\d\d)+(?:\.\d+)?|\d{4}-\d\d-\d\d|\d{10,}/g;

const only = <One>(all: One[]): One | undefined => (all.length === 1 ? all[0] : undefined);
const lacking = (words: Iterable<string>, others: Set<string>): string[] =>
  [...words].filter((one) => !others.has(one));

/** A server that prints when it started differs from any other. */
const isClock = ({ before, after }: Moved): boolean =>
  before !== after && before?.replace(TIME, '') === after?.replace(TIME, '');

function wordsMoved({ before = '', after = '' }: Moved) {
  const [old, now] = [new Set(wordsOf(before)), new Set(wordsOf(after))];
  return { come: lacking(now, old), gone: lacking(old, now) };
}

/** The words that came and went on the screen did so in this unit. */
function spells({ words: { now, before } }: Unit, moved: Moved): boolean {
  const { come, gone } = wordsMoved(moved);
  const isNew = come.some((word) => !before.has(word)) || gone.some((word) => !now.has(word));
  return isNew && lacking(come, now).length + lacking(gone, before).length === 0;
}

function contributes({ words: { now, before } }: Unit, moved: Moved): boolean {
  const { come, gone } = wordsMoved(moved);
  return (
    come.some((word) => now.has(word) && !before.has(word)) || gone.some((word) => before.has(word) && !now.has(word))
  );
}

const stemOf = ({ changed }: Unit): string => path.posix.basename(changed.source.file).split('.')[0] ?? '';
const newWords = ({ words }: Unit): string[] => lacking(words.now, words.before);

/** The change makes one unit use another: by its name, or by a variable that it now hands to a template. */
function bringsIn(user: Unit, used: Unit): boolean {
  const name = (used.kind === 'markup' ? stemOf(used) : used.name)?.toLowerCase();
  if (user === used || isReworded(user, true)) return false;
  if (name && used.kind !== 'markup' && newWords(user).includes(name)) return true;
  if (user.kind !== 'markup' || used.kind === 'markup') return false;
  const { source, old } = user.changed;
  const isVariable = (word: string) =>
    !old.text.toLowerCase().includes(word) &&
    !source.wordings.some(({ start, end }) => wordsOf(source.bare.slice(start, end)).includes(word));
  const rendersIt = textOf(used).includes(stemOf(user));
  return rendersIt && newWords(used).some((word) => user.words.now.has(word) && isVariable(word));
}

/** The unit spells out the line that moved, or is named for the page that it is on. */
function isAt(unit: Unit, { routes }: Difference, moved: Moved): boolean {
  const { source } = unit.changed;
  const line = searchable(moved.after ?? moved.before ?? '');
  const own = source.wordings.filter(({ start, end }) => end > unit.start && start < unit.end);
  const pieces = own.flatMap(({ start, end }) => source.bare.slice(start, end).split(/<[^>]*>|%\w|\{\w*\}|\n/));
  if (pieces.map(searchable).some((piece) => piece.length > 4 && line.includes(piece))) return true;
  const namesRoute = (route: string) =>
    new RegExp(`["']${escapeRegExp(route)}["']`).test(textOf(unit).split('\n', 2).join()) ||
    (route.includes('.') && `/${source.file}`.endsWith(route));
  return routes.some(namesRoute);
}

/** Adds what the seen units bring in, and the top of each file in which a function was seen. */
function withFollowers(seen: Set<Unit>, suspects: Unit[]): Set<Unit> {
  const follows = (unit: Unit, one: Unit) =>
    bringsIn(one, unit) || (unit.kind === 'top' && (one.changed === unit.changed || bringsIn(unit, one)));
  for (const one of seen) for (const unit of suspects) if (!seen.has(unit) && follows(unit, one)) seen.add(unit);
  return seen;
}

/**
 * The suspects that a difference shows to have run. A difference speaks for a unit only where no other part of the
 * change could have made it, so that a visible edit never vouches for a hidden one.
 */
export function seenByDifferences({ suspects, seen: known, differences, editsPictures }: Inquiry): Set<Unit> {
  const all = [...suspects, ...known];
  const seen = new Set(known);
  const open: [Difference, Moved][] = [];
  for (const difference of differences) {
    const read = difference.moved.filter(({ kind }) => kind !== 'pixels');
    // Pixels move with any text.
    for (const moved of read.length > 0 ? read.filter((one) => !isClock(one)) : difference.moved.slice(0, 1)) {
      const authors = moved.kind === 'pixels' ? [] : all.filter((unit) => unit.kind !== 'style' && spells(unit, moved));
      const author = only(authors);
      if (author) seen.add(author);
      if (authors.length === 0) open.push([difference, moved]);
    }
  }
  withFollowers(seen, suspects);
  const witnessed = [...seen];
  const unseen = suspects.filter((unit) => !seen.has(unit));
  const leaders = unseen.filter(
    (unit) =>
      !unseen.some((one) => one.kind !== 'top' && one !== unit && withFollowers(new Set([one]), [unit]).has(unit)),
  );
  for (const [difference, moved] of open) {
    const isDrawn = moved.kind === 'pixels';
    const styles = isDrawn ? unseen.filter(({ kind }) => kind === 'style') : [];
    for (const style of styles) seen.add(style);
    const explains = (unit: Unit) =>
      isDrawn || contributes(unit, moved) || (unit.kind !== 'style' && !isReworded(unit));
    if (witnessed.some(explains) || styles.length > 0 || (isDrawn && editsPictures)) continue;
    const author = only(leaders) ?? only(leaders.filter((unit) => isAt(unit, difference, moved)));
    if (author) seen.add(author);
  }
  return withFollowers(seen, suspects);
}
