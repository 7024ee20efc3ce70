import type { Rect } from '../../../core/comparison.ts';
import { LIMITS } from '../../../core/limits.ts';
import type { Scroller, ScrollStop } from '../../inpage/inspector/states/scrollers.ts';
import { maskedElements, SCREEN_WIDTH } from '../take-screen.ts';
import type { StateAlbum } from './state-album.ts';

/** Each stop overlaps the one before, since a sticky bar hides a part of it. */
const STRIDE = 0.8;

type ScrollPlace = Pick<ScrollStop, 'top' | 'left'>;

/** Row by row, each from its start. Undefined at the end. */
function nextPlace(
  { room, shows }: ScrollStop,
  { top, left }: ScrollPlace,
  isWindow: boolean,
): ScrollPlace | undefined {
  const on = (from: number, by: number, most: number) => Math.min(most, from + Math.max(20, Math.floor(by * STRIDE)));
  if (!isWindow && left < room.across) return { top, left: on(left, shows.width, room.across) };
  return top < room.down ? { top: on(top, shows.height, room.down), left: 0 } : undefined;
}

/** Scrolls through all that one screen has, within the limits that its window, panes and frames share. */
export class ScrollWalk {
  #stops = 0;
  #pictures = 0;

  constructor(private readonly album: StateAlbum) {}

  /** A virtual list is read whatever the change is, because the page holds only a part of its text. */
  async all(scrollers: Scroller[]): Promise<void> {
    const { scrolls } = this.album.touched;
    for (const [index, scroller] of scrollers.entries())
      if (scrolls || scroller.isVirtual) await this.#walk(index, scroller);
    if (scrolls) await this.#tiles();
  }

  async #walk(index: number, { name }: Scroller): Promise<void> {
    const { album } = this;
    const { ctx } = album;
    const [what, isWindow] = [name || 'the page', !name];
    const read = new Set<string>();
    let place: ScrollPlace | undefined = { top: 0, left: 0 };
    let last: ScrollStop | undefined;
    let loads = 0;
    for (let count = 0; place; count++) {
      const before = await ctx.ask('scrollTo', { options: { index, to: place } });
      await album.settle();
      const stop: ScrollStop | null = await ctx.ask('scrollTo', { options: { index } });
      if (!before || !stop) return;
      if (last && stop.room.down > last.room.down + stop.shows.height / 2) loads++;
      const hasReacted = stop.mutations !== (last ?? before).mutations;
      // The picture of the whole page has shown the rest. A bar that is pinned to the window shows at its second stop.
      const isNew = !isWindow || (count > 0 && (count === 1 || hasReacted || before.mayDiffer));
      const where = [place.top && `${place.top} px down`, place.left && `${place.left} px across`]
        .filter(Boolean)
        .join(' and ');
      last = stop;
      place = nextPlace(stop, place, isWindow);
      if (place && (loads >= LIMITS.scrollLoads.value || ++this.#stops >= LIMITS.scrollStops.value)) {
        album.leftOut.add(`${what} beyond ${where || 'its start'}`);
        break;
      }
      if (hasReacted || count === 0)
        for (const line of await ctx.ask('shownText', { about: maskedElements(ctx) })) read.add(line);
      if (!place || !isNew) continue;
      if (album.touched.scrolls && this.#pictures++ < LIMITS.scrollPictures.value) {
        await album.take(`with ${what} scrolled ${where || 'to its start'}`, { area: stop.area });
      } else if (album.touched.scrolls) album.leftOut.add(`the pixels of a part of ${what}`);
    }
    // The sides may have stopped at other places, so all that was read is compared here.
    await album.take(`with ${what} scrolled to its end`, {
      area: last?.area,
      extend(survey) {
        survey.text = [...new Set([...read, ...survey.text])];
      },
    });
    await ctx.ask('scrollTo', { options: { index, to: { top: 0, left: 0 } } });
  }

  /** The parts of a large page that its first picture does not hold. */
  async #tiles(): Promise<void> {
    const { album } = this;
    const { whole } = await album.ctx.ask('loadLazyParts');
    const starts = (length: number, size: number) =>
      Array.from({ length: Math.ceil(length / size) }, (_, at) => at * size);
    const tiles = starts(whole.height, LIMITS.screenHeight.value).flatMap((y) =>
      starts(whole.width, SCREEN_WIDTH).map((x): Rect => ({ x, y, width: whole.width - x, height: whole.height - y })),
    );
    for (const area of tiles.slice(1, LIMITS.pageTiles.value))
      await album.take(
        `from ${[area.y && `${area.y} px down`, area.x && `${area.x} px across`].filter(Boolean).join(' and ')}`,
        { area },
      );
    const next = tiles[LIMITS.pageTiles.value];
    if (next) album.leftOut.add(`the pixels beyond ${next.y} px down`);
  }
}
