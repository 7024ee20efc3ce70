// Tells the parts of a screen that changed from those that were only pushed. It names things, and decides no verdict.
import {
  type ChangedPart,
  type ChangedRegion,
  intersects,
  type PushedParts,
  type Rect,
} from '../../core/comparison.ts';
import { area, coloursIn, encloses, loadPicture, type Picture, samePixels, union, widened } from '../pixels.ts';
import type { Screenshot } from '../screens.ts';
import { type DrawnElement, type ElementPair, handleAndText, pairElements } from './pair-elements.ts';

export interface FoundPart extends ChangedPart {
  /** Its name on the base. */
  was?: string;
  /** The colour that it lost and the one that it got. */
  recolouring?: string;
}

export interface FoundPush extends PushedParts {
  /** The box of the first of them. */
  start: Rect;
}

export interface FoundParts {
  changed: FoundPart[];
  pushed: FoundPush[];
}

type Offset = Pick<PushedParts, 'right' | 'down'>;
type Kept = Required<ElementPair>;

export const BACKGROUND = 'the background';
/** Fewer pixels of one colour may be the soft edge of a letter. */
const LEAST_PIXELS = 12;
/** A box is rounded outwards, so what it holds may lie a pixel to either side. */
const ROUNDING = [0, -1, 1];
const CORNER = 6;
/** The pixels that may differ along a part's edges, for each of its width and height. */
const CURVED_EDGE = 2;
/** Other words have other soft edges, so where text may differ only its ground and its ink count. */
const GROUND_AND_INK = 2;

const isAbout = (one: number, other: number): boolean => Math.abs(one - other) <= 1;
const cornerOffset = ({ before, after }: Kept): Offset => ({
  right: after.box.x - before.box.x,
  down: after.box.y - before.box.y,
});

class ScreenPair {
  constructor(
    readonly base: Picture & { elements: DrawnElement[] },
    readonly head: Picture & { elements: DrawnElement[] },
    readonly ignored: Rect[],
  ) {}

  /** How far an element has moved if it looks the same, leaving out a `rim` that it shares with its neighbours. */
  offsetOf(pair: Kept, rim: number, spare = 0): Offset | undefined {
    const [old, now] = [pair.before.box, pair.after.box];
    const size = { width: Math.min(old.width, now.width), height: Math.min(old.height, now.height) };
    const box = widened({ ...old, ...size }, -rim);
    const { right, down } = cornerOffset(pair);
    const errors = right || down ? ROUNDING : [0];
    return errors
      .flatMap((y) => errors.map((x) => ({ right: right + x, down: down + y })))
      .find((by) => samePixels(this.base, box, this.head, { x: box.x + by.right, y: box.y + by.down }, spare));
  }

  /** The chief colour that only the base has in a box, and that only the head has, apart from what lies within it, `among` the commonest. */
  ownColours(old: Rect, now: Rect, among = Infinity): (number | undefined)[] {
    const count = (side: ScreenPair['base'], box: Rect) => {
      const inner = side.elements.map((one) => one.box).filter((one) => one !== box && !encloses(one, box));
      return coloursIn(side, box, [...inner, ...this.ignored]);
    };
    const [before, after] = [count(this.base, old), count(this.head, now)];
    const onlyIn = (own: typeof before, other: typeof before) =>
      [...own]
        .sort((a, b) => b[1] - a[1])
        .slice(0, among)
        .find(([colour, n]) => n >= LEAST_PIXELS && !other.has(colour))?.[0];
    return [onlyIn(before, after), onlyIn(after, before)];
  }

  /** A corner shows an element's own border and rounding, unless something else lies there. */
  #keepsCorner({ before, after }: Kept, unsettled: Unsettled[]): boolean {
    const cornerOf = ({ name, box }: DrawnElement) => ({ name, box: { ...box, width: CORNER, height: CORNER } });
    const corners = { before: cornerOf(before), after: cornerOf(after) };
    const isTaken = (side: keyof Kept) =>
      unsettled.some((one) => one[side] && intersects(one[side].box, corners[side].box));
    const hasText = handleAndText(after.name)[1] !== '';
    return hasText || isTaken('before') || isTaken('after') || this.offsetOf(corners, 1) !== undefined;
  }

  /** What became of an element that both sides have. `unsettled` are the smaller ones that moved or changed. */
  fateOf(pair: Kept, unsettled: Unsettled[]): Offset | Pick<FoundPart, 'how' | 'recolouring'> {
    const [old, now] = [pair.before.box, pair.after.box];
    const [oldText, text] = [pair.before, pair.after].map(({ name }) => handleAndText(name)[1]);
    const isAsHigh = isAbout(old.height, now.height);
    const isAsLarge = isAsHigh && isAbout(old.width, now.width);
    // A block of text is as wide as what holds it.
    const mayBeSame = oldText === text && (isAsLarge || (isAsHigh && text));
    const exact = mayBeSame && this.offsetOf(pair, 0);
    if (exact) return exact;

    const [lost, got] = this.ownColours(old, now, oldText === text ? Infinity : GROUND_AND_INK);
    const recolouring = lost !== undefined && got !== undefined ? `${lost} ${got}` : undefined;
    if (oldText !== text) return { how: 'reworded', recolouring };
    const offset = cornerOffset(pair);
    const hasMoved = mayBeSame && (offset.right || offset.down);
    // Curved edges are smoothed otherwise in another place, and no two colours then trade places.
    const smoothed = hasMoved && !recolouring && this.offsetOf(pair, 0, CURVED_EDGE * (now.width + now.height));
    if (smoothed) return smoothed;
    if (lost !== undefined || got !== undefined) return { how: isAsLarge ? 'repainted' : 'resized', recolouring };
    const rough = hasMoved && this.offsetOf(pair, 1);
    if (rough) return rough;
    const holds = ({ before, after, hasChanged, by }: Unsettled) =>
      ((after && intersects(now, after.box)) || (before && intersects(old, before.box))) &&
      (hasChanged || (isAsLarge && !(isAbout(by?.down ?? 0, offset.down) && isAbout(by?.right ?? 0, offset.right))));
    // It differs only by what it holds.
    if (unsettled.some(holds) && this.#keepsCorner(pair, unsettled)) return offset;
    return { how: isAsLarge ? 'repainted' : 'resized' };
  }
}

interface Unsettled extends ElementPair {
  hasChanged?: boolean;
  by?: Offset;
}

function pushesOf(moved: { element: DrawnElement; by: Offset }[]): FoundPush[] {
  const pushes: FoundPush[] = [];
  for (const { element, by } of moved) {
    const { name, box } = element;
    const same = pushes.findLast(({ right, down }) => isAbout(right, by.right) && isAbout(down, by.down));
    if (same) Object.assign(same, union(same, box), { count: same.count + 1 });
    else pushes.push({ ...box, ...by, first: name, count: 1, start: box });
  }
  return pushes;
}

/** What differs where no element lies: a shadow, an outline, generated content, or the page's own background. */
function outsideElements(screens: ScreenPair, regions: Rect[], found: FoundParts, named: ChangedRegion[]): FoundPart[] {
  const [old, now] = [screens.base, screens.head].map(({ width, height }) => ({ x: 0, y: 0, width, height })) as [
    Rect,
    Rect,
  ];
  const [lost, got] = screens.ownColours(old, now, GROUND_AND_INK);
  if (
    lost !== undefined &&
    got !== undefined &&
    (found.pushed.length > 0 || regions.some((one) => 2 * area(one) > area(now)))
  )
    return [{ ...now, name: BACKGROUND, how: 'repainted', recolouring: `${lost} ${got}` }];
  return named.map(({ x, y, width, height, elements }) => ({
    x,
    y,
    width,
    height,
    name: elements[0] ?? BACKGROUND,
    how: 'repainted',
  }));
}

/** What an element covers on one side only, because what it holds has made it higher or lower. */
function stripBetween({ before, after }: ElementPair): Rect[] {
  if (!before || !after || isAbout(before.box.height, after.box.height)) return [];
  const [old, now] = [before, after].map(({ box }) => box.y + box.height) as [number, number];
  return [{ ...after.box, y: Math.min(old, now), height: Math.abs(old - now) }];
}

/** Accounts for the `regions` in which two screenshots differ. Without `isWhole`, there are more than those. */
export async function findParts(
  base: Screenshot,
  head: Screenshot,
  regions: ChangedRegion[],
  isWhole: boolean,
): Promise<FoundParts> {
  const load = async ({ path, survey }: Screenshot) => ({ ...(await loadPicture(path)), elements: survey.elements });
  const ignored = [...base.survey.masks, ...head.survey.masks, ...regions.filter(({ unstable }) => unstable)];
  const screens = new ScreenPair(await load(base), await load(head), ignored);
  const differing = regions.filter(({ unstable }) => !unstable);
  const differs = (element?: DrawnElement) =>
    element &&
    area(element.box) > 1 &&
    (differing.some((one) => intersects(one, element.box)) ||
      (!isWhole && !ignored.some((one) => intersects(one, element.box))));
  const pairs = pairElements(base.survey.elements, head.survey.elements).filter(
    ({ before, after }) => differs(before) || differs(after),
  );
  const boxOf = ({ before, after }: ElementPair) => (after ?? (before as DrawnElement)).box;
  const unsettled: Unsettled[] = [];
  const [changed, moved] = [new Map<ElementPair, FoundPart>(), new Map<ElementPair, Offset>()];
  for (const pair of pairs.toSorted((one, other) => area(boxOf(one)) - area(boxOf(other)))) {
    const { before, after } = pair;
    const fate =
      before && after
        ? screens.fateOf({ before, after }, unsettled)
        : { how: after ? ('new' as const) : ('gone' as const) };
    if ('how' in fate)
      changed.set(pair, { ...boxOf(pair), ...fate, name: (after ?? before)?.name ?? '', was: before?.name });
    else if (fate.right || fate.down) moved.set(pair, fate);
    else continue;
    unsettled.push('how' in fate ? { ...pair, hasChanged: true } : { ...pair, by: fate });
  }
  const found = {
    changed: pairs.flatMap((pair) => changed.get(pair) ?? []),
    pushed: pushesOf(
      pairs.flatMap((pair) =>
        moved.has(pair) ? { element: pair.after as DrawnElement, by: moved.get(pair) as Offset } : [],
      ),
    ),
  };
  const grown = { x: 0, y: Math.min(screens.base.height, screens.head.height), width: Infinity, height: Infinity };
  const explained = [
    ...unsettled.flatMap(({ before, after }) => [before?.box ?? [], after?.box ?? []].flat()),
    ...(unsettled.length ? [grown, ...pairs.flatMap(stripBetween)] : []),
  ];
  const unexplained = differing.filter((region) => !explained.some((box) => intersects(widened(box, 2), region)));
  return { ...found, changed: [...outsideElements(screens, differing, found, unexplained), ...found.changed] };
}
