import { LIMITS } from '../../../core/limits.ts';
import { plural } from '../../../core/text.ts';
import { untraced } from '../../playwright.ts';
import { listenersOf } from '../../reach/listeners.ts';
import { maskedElements, neutralText } from '../take-screen.ts';
import type { StateAlbum } from './state-album.ts';

const MOST_REVEALED = 10;

/** Forced states reach no script, so what listens for the pointer or the focus gets the real thing. */
export async function pointAtListeners(album: StateAlbum): Promise<void> {
  const { ctx } = album;
  const moveTo = ({ x, y }: { x: number; y: number }) => untraced(ctx.page, () => ctx.page.mouse.move(x, y));
  const read = () => ctx.ask('shownText', { about: maskedElements(ctx) });
  const targets = await ctx.ask('pointerTargets', { options: { heard: await listenersOf(ctx) } });
  const names: string[] = [];
  for (const [index, { tag, words, by }] of targets.slice(0, LIMITS.pointedElements.value).entries()) {
    const name = `on ${by} of ${tag}${words && ` "${ctx.quote(words, 30)}"`}`;
    names.push(name);
    const count = names.filter((one) => one === name).length;
    await moveTo({ x: 0, y: 0 });
    const middle = await ctx.ask('bringToPointer', { options: { index } });
    if (!middle) continue;
    await album.settle();
    const [markup, text] = [await ctx.ask('markupDigest'), new Set(await read())];
    await (by === 'hover' ? moveTo(middle) : ctx.ask('focusTarget', { options: { index } }));
    await album.settle();
    if (markup === (await ctx.ask('markupDigest'))) continue;
    const reveals = (await read()).filter((line) => !text.has(line)).slice(0, MOST_REVEALED);
    await album.take(count > 1 ? `${name} ${count}` : name, {
      area: 'view',
      reveals: reveals.map((line) => ctx.quote(neutralText(ctx, line))),
    });
  }
  const more = targets.length - LIMITS.pointedElements.value;
  if (more > 0) album.leftOut.add(`${plural(more, 'element')} to point at`);
}
