import { isFetched } from '../../../core/capture.ts';
import type { Rect } from '../../../core/comparison.ts';
import { LIMITS } from '../../../core/limits.ts';
import type { FlowContext } from '../../flow/flow-context.ts';
import type { ScrollArea } from '../../inpage/inspector/states/scroll-areas.ts';
import type { ScrollPlace, ScrollStop } from '../../inpage/inspector/states/scroll-stops.ts';
import { maskedElements, SCREEN_WIDTH } from '../take-screen.ts';
import type { StateAlbum } from './state-album.ts';

/** Each stop overlaps the one before, since a sticky bar hides a part of it. */
const STRIDE = 0.8;
const START: ScrollPlace = { top: 0, left: 0 };
const FAR = 1e8;
const ASKS_FOR_A_PAGE = /[?&]_?(?:page|offset|cursor|skip|start|after|limit|per_?page)=/i;

/** Whether the page has asked for the first part of a longer list, of which scrolling may bring more. */
export const loadsByPages = ({ log }: FlowContext): boolean =>
  log.requests.some((request) => isFetched(request) && ASKS_FOR_A_PAGE.test(request.url));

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

const describePlace = ({ top, left }: ScrollPlace): string =>
  [top && `${top} px down`, left && `${left} px across`].filter(Boolean).join(' and ');

/** Scrolls through what one screen has, within the limits that its window, panes and frames share. */
export class ScrollWalk {
  #stops = 0;
  #pictures = 0;

  constructor(
    private readonly album: StateAlbum,
    private readonly isPaged: boolean,
  ) {}

  /** A virtual or paged list is read whatever the change is, because the page holds only a part of its text. */
  async all(): Promise<void> {
    const { ctx, touched } = this.album;
    const { areas, reach } = await ctx.ask('scrollAreas', { about: maskedElements(ctx), options: touched });
    for (const [index, area] of areas.entries()) {
      const isAsked = touched.scrolls || area.isTouched;
      const isPartial = area.isVirtual || (!isAsked && this.isPaged && (await this.#loadsAtItsEnd(index)));
      if (!isAsked && !isPartial) continue;
      if (this.#stops < LIMITS.scrollStops.value) await this.#walk(index, area, isAsked || touched.rules.length > 0);
      else this.album.leftOut.add('the rest of its panes');
    }
    const { whole } = await ctx.ask('loadLazyParts');
    await this.#tiles(whole, touched.scrolls ? { x: Infinity, y: Infinity } : reach);
  }

  async #loadsAtItsEnd(index: number): Promise<boolean> {
    const { ctx } = this.album;
    const asked = ctx.log.requests.length;
    await ctx.ask('scrollArea', { options: { index, to: { top: FAR, left: 0 } } });
    await this.album.settle();
    return ctx.log.requests.slice(asked).some(({ url }) => ASKS_FOR_A_PAGE.test(url));
  }

  async #walk(index: number, { name }: ScrollArea, takesPictures: boolean): Promise<void> {
    const { album } = this;
    const { ctx, touched } = album;
    const [what, isWindow] = [name || 'the page', !name];
    const read = new Set<string>();
    let [place, last]: [ScrollPlace | undefined, ScrollStop | undefined] = [START, undefined];
    let [loads, hasChanged] = [0, false];
    while (place && (await ctx.ask('scrollArea', { options: { index, to: place } }))) {
      await album.settle();
      const stop: ScrollStop | null = await ctx.ask('scrollStop', { options: { index } });
      if (!stop) return;
      if (last && stop.room.down > last.room.down + stop.shows.height / 2) loads++;
      const hasReacted = stop.markup !== last?.markup;
      if (hasReacted) for (const line of await ctx.ask('shownText', { about: maskedElements(ctx) })) read.add(line);
      // Of the window, the picture of the whole page has shown all that stays as it was.
      const isNew =
        !isWindow || (last !== undefined && (hasReacted || stop.showsFaded) && (touched.scrolls || stop.showsTouched));
      const where = describePlace(place);
      hasChanged ||= isNew;
      last = stop;
      place = nextPlace(stop, place, isWindow);
      if (++this.#stops >= LIMITS.scrollStops.value || loads >= LIMITS.scrollLoads.value) {
        if (place) album.leftOut.add(`${what} beyond ${where || 'its start'}`);
        break;
      }
      if (place && isNew && takesPictures)
        await this.#take(`with ${what} scrolled ${where || 'to its start'}`, stop.area);
    }
    // The sides may have stopped at other places, so all that was read is compared here.
    if (hasChanged || touched.scrolls || this.isPaged || loads > 0 || !takesPictures)
      await album.take(`with ${what} scrolled to its end`, {
        area: last?.area,
        extend(survey) {
          survey.text = [...new Set([...read, ...survey.text])];
        },
      });
    await ctx.ask('scrollArea', { options: { index, to: START } });
  }

  async #take(name: string, area: Rect): Promise<void> {
    if (this.#pictures++ < LIMITS.scrollPictures.value) await this.album.take(name, { area });
    else this.album.leftOut.add('the pixels of some parts that are scrolled to');
  }

  /** The parts of a large page that its first picture does not hold, as far as the change may `reach`. */
  async #tiles(whole: Rect, reach: { x: number; y: number }): Promise<void> {
    const starts = (length: number, size: number) =>
      Array.from({ length: Math.ceil(length / size) }, (_, at) => at * size);
    const tiles = starts(Math.min(whole.height, reach.y), LIMITS.screenHeight.value).flatMap((top) =>
      starts(Math.min(whole.width, reach.x), SCREEN_WIDTH).map((left) => ({ top, left })),
    );
    for (const place of tiles.slice(1, LIMITS.pageTiles.value)) {
      const area = { x: place.left, y: place.top, width: whole.width - place.left, height: whole.height - place.top };
      await this.album.take(`from ${describePlace(place)}`, { area });
    }
    const next = tiles[LIMITS.pageTiles.value];
    if (next) this.album.leftOut.add(`the pixels beyond ${describePlace(next)}`);
  }
}
