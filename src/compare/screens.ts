import fs from 'node:fs/promises';
import path from 'node:path';
import type { Capture } from '../core/capture.ts';
import {
  type ChangedValue,
  type Comparison,
  intersects,
  levelledFile,
  type PageSnapshot,
  type Rect,
  type ScreenComparison,
} from '../core/comparison.ts';
import { exists } from '../host/files.ts';
import { changedLines } from './lines.ts';
import { type Explanations, isNoise } from './noise.ts';
import {
  area,
  differingRegions,
  differsFaintly,
  digestOfRegions,
  encloses,
  loadPicture,
  sameBytes,
  widened,
} from './pixels.ts';

export interface Screenshot {
  /** From the run's folder, and in full. */
  file: string;
  path: string;
  survey: PageSnapshot;
}

/** The same step on each side, and on a second capture of either where there is one. */
export interface ScreenshotPair {
  base: Screenshot;
  head: Screenshot;
  repeats: [first: Screenshot, second: Screenshot][];
  explanations?: Explanations;
}

export const MOST_REGIONS = 30;
const MOST_NAMES = 3;
/** Glyphs reach a little beyond their boxes. */
const BLEED = 3;

export async function shotAt(
  folder: string,
  capture: Capture | undefined,
  step: number,
  state?: string,
): Promise<Screenshot | undefined> {
  const screen = capture?.screens?.find((one) => one.step === step);
  const file = (state ? screen?.states?.find((one) => one.state === state) : screen)?.file;
  if (!file) return undefined;
  const full = path.join(folder, file);
  return { file, path: full, survey: JSON.parse(await fs.readFile(`${full}.json`, 'utf8')) };
}

const READINGS: [kind: ChangedValue['kind'], read: (survey: PageSnapshot) => string[]][] = [
  ['status', ({ status }) => [String(status)]],
  ['url', ({ url }) => [url]],
  ['title', ({ title }) => [title]],
  ['text', ({ text }) => text],
  ['text', ({ popupText = [] }) => popupText],
  ['control', ({ controls }) => controls],
];

export function compareReadings(shots: ScreenshotPair, step: number): Omit<Comparison, 'screens'> {
  const { base, head, repeats, explanations } = shots;
  const result: Omit<Comparison, 'screens'> = { moved: [], unstable: [] };
  for (const [kind, read] of READINGS) {
    const noise = repeats.flatMap(([first, second]) => changedLines(read(first.survey), read(second.survey)));
    for (const change of changedLines(read(base.survey), read(head.survey))) {
      result[isNoise(change, noise, explanations) ? 'unstable' : 'moved'].push({ kind, step, ...change });
    }
  }
  return result;
}

/** The innermost elements that a region touches. */
function elementsUnder(region: Rect, { elements }: PageSnapshot): PageSnapshot['elements'] {
  const touched = elements.filter(({ box }) => intersects(box, region)).slice(0, 300);
  return touched.filter((one) => !touched.some(({ box }) => area(box) < area(one.box) && encloses(one.box, box)));
}

/** Where two captures of one side differ, grown to whole elements: a clock's other digits change at other times. */
async function unstableBoxes({ base, head, repeats }: ScreenshotPair): Promise<Rect[]> {
  const boxes: Rect[] = [];
  for (const [first, second] of repeats) {
    if (await sameBytes(first.path, second.path)) continue;
    for (const region of differingRegions(await loadPicture(first.path), await loadPicture(second.path))) {
      const under = [first, second, base, head].flatMap(({ survey }) => elementsUnder(region, survey));
      // A backdrop behind something that moves is not itself unstable.
      const own = under.filter(({ box }) => box.height <= Math.max(4 * region.height, 60));
      boxes.push(...[region, ...own.map(({ box }) => box)].map((box) => widened(box, BLEED)));
    }
  }
  return boxes;
}

const maskedBoxes = ({ base, head }: ScreenshotPair): Rect[] =>
  [...base.survey.masks, ...head.survey.masks].map((box) => widened(box, 1));

/** What differs outside the masks, and what is left of that outside the unstable boxes. */
async function differences(shots: ScreenshotPair) {
  const pictures = await Promise.all([loadPicture(shots.base.path), loadPicture(shots.head.path)]);
  const masks = maskedBoxes(shots);
  const differing = differingRegions(...pictures, masks);
  const ignored = [...masks, ...(differing.length ? await unstableBoxes(shots) : [])];
  const rest = ignored.length > masks.length ? differingRegions(...pictures, ignored) : differing;
  const changed = rest.map((region) => ({ ...region, faint: differsFaintly(...pictures, region) || undefined }));
  return { differing, changed, digest: changed.length ? digestOfRegions(pictures, changed, ignored) : undefined };
}

/**
 * The same screens with the base's words on all of them, if the head was captured again. Words that vary then move
 * nothing beside them, and no box has to be left out for their sake.
 */
async function withLevelledWords(shots: ScreenshotPair): Promise<ScreenshotPair | undefined> {
  const { base, head, repeats } = shots;
  const levelled = async (shot: Screenshot): Promise<Screenshot> =>
    (await exists(levelledFile(shot.path))) ? { ...base, path: levelledFile(shot.path) } : shot;
  const repeatsOf = (side: Screenshot) =>
    Promise.all(repeats.flatMap(([first, second]) => (first === side ? levelled(second) : [])));
  const [bases, [first, ...heads]] = [await repeatsOf(base), await repeatsOf(head)];
  if (!first) return undefined;
  const pairs = (side: Screenshot, others: Screenshot[]) =>
    others.map((other): [Screenshot, Screenshot] => [side, other]);
  return { base, head: first, repeats: [...pairs(base, bases), ...pairs(first, heads)] };
}

/** The regions that changed, and those that differ at all. */
async function changedRegions(shots: ScreenshotPair, step: number): ReturnType<typeof differences> {
  const plain = await differences(shots);
  const levelled = plain.differing.length > 0 && (await withLevelledWords(shots));
  if (!levelled) return plain;
  const readings = compareReadings(shots, step);
  const [moved, unstable] = [readings.moved, readings.unstable].map((some) => some.some(({ kind }) => kind === 'text'));
  const wasLevelled = levelled.head.file === shots.base.file;
  if (!unstable && (moved || !wasLevelled)) return plain;
  const rest = await differences(levelled);
  if (!moved) return { ...rest, differing: plain.differing };
  // Levelling takes out the words that really changed, too.
  const more = rest.changed.filter((region) => !plain.changed.some((other) => intersects(other, region)));
  const digest = [plain.digest, more.length > 0 && rest.digest].filter(Boolean).join('') || undefined;
  return { ...plain, changed: [...plain.changed, ...more], digest };
}

export async function comparePixels(shots: ScreenshotPair, step: number): Promise<ScreenComparison> {
  const { base, head } = shots;
  const files = { step, base: base.file, head: head.file };
  if (await sameBytes(base.path, head.path)) return { ...files, identical: true, regions: [] };

  const { differing, changed, digest } = await changedRegions(shots, step);
  const unstable = differing.filter((region) => !changed.some((other) => intersects(other, region)));

  const describe = (isUnstable: boolean) => (region: Rect) => {
    const [under] = [head, base].map(({ survey }) => elementsUnder(region, survey)).filter(({ length }) => length > 0);
    const elements = [...new Set(under?.map(({ name }) => name))].slice(0, MOST_NAMES);
    return { ...region, unstable: isUnstable, elements };
  };
  return {
    ...files,
    identical: differing.length === 0,
    regions: [
      ...changed.slice(0, MOST_REGIONS).map(describe(false)),
      ...unstable.slice(0, MOST_REGIONS).map(describe(true)),
    ],
    digest,
  };
}
