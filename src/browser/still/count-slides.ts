import type { FlowContext } from '../flow/flow-context.ts';

const MOST_SLIDES = 12;

/**
 * Runs a timer's rounds until the page has twice been through the same slides, and says how many those are. It stops
 * at 1 as soon as the timer looks like something else: a poll, a count-down or, unless `figuresCount`, any counter.
 */
export async function countSlides(
  ctx: FlowContext,
  round: () => Promise<void>,
  figuresCount: boolean,
): Promise<number> {
  const asked = () =>
    ctx.log.held.size +
    ctx.log.requests.filter(({ resourceType }) => /^(?:fetch|xhr|document)$/.test(resourceType)).length;
  const [askedBefore, signs] = [asked(), [] as string[]];
  let [last, falls] = [await ctx.ask('slideSign'), 0];
  // The page as it was loaded may differ from the first slide of later laps, and is left out.
  while (signs.length < 2 * MOST_SLIDES) {
    await round();
    const sign = await ctx.ask('slideSign');
    const isSameForm = sign.form === last.form;
    falls = isSameForm && sign.sum < last.sum ? falls + 1 : 0;
    if (asked() > askedBefore || falls === 2 || (isSameForm && (!figuresCount || sign.figures === last.figures))) break;
    last = sign;
    signs.push(`${sign.form} ${sign.figures}`);
    const count = signs.length / 2;
    if (count > 1 && signs.slice(0, count).join() === signs.slice(count).join()) return count;
    if (signs.length > MOST_SLIDES && new Set(signs).size === signs.length) break;
  }
  return 1;
}
