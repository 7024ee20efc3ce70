import path from 'node:path';
import type { Leveller } from '../../../browser/still/levelling.ts';
import { editsToward, otherWordings } from '../../../compare/words.ts';
import { picturesOf } from '../../../core/capture.ts';
import type { PageSnapshot } from '../../../core/comparison.ts';
import { type Cell, finalAttempts } from '../../../core/run.ts';
import { readText } from '../../../host/files.ts';
import type { Runner } from '../../runner.ts';

/** The same for one picture of one cell, whichever pass or attempt took it. */
const nameOf = (picture: string): string => picture.replace(/^[^/]*\/|~\d+\.\d+(?=\/)|\.png$/g, '');

/** Gives later captures of these cells the words of the base's first. */
export function towardBase({ run, scratch }: Runner, cells: Cell[]): Leveller {
  const screens = cells.flatMap((cell) => finalAttempts(cell, 'base')[0]?.screens ?? []);
  const pictures = new Map(screens.flatMap(picturesOf).map((file) => [nameOf(file), file]));
  const baseUrl = run.targets?.find(({ side }) => side === 'base')?.url;
  return async (picture, lines, { host, neutral }) => {
    const file = pictures.get(nameOf(picture));
    const stored = file && (await readText(path.join(scratch, `${file}.json`)));
    if (!stored) return [];
    const wordings = otherWordings(lines.map(neutral), (JSON.parse(stored) as PageSnapshot).text);
    // The stored lines lack the app's own address, which pictures show.
    const atBase = (line: string) => (baseUrl ? line.replaceAll(host, new URL(baseUrl).host) : line);
    return lines.flatMap((line, at) => editsToward(line, wordings.get(at) ?? atBase(line), at));
  };
}
