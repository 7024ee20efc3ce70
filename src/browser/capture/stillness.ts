import { setTimeout as sleep } from 'node:timers/promises';
import type { FlowContext } from '../flow/flow-context.ts';
import { pause } from '../waiting/wait.ts';

/** A chart grows, or a number counts up, for less than this. What moves for longer is taken to move for ever. */
const LONGEST_ENTRANCE_MS = 3000;
const QUICK_TIMER_MS = 100;
const BETWEEN_LOOKS_MS = 120;

/** Whether a script has lately begun to run at every frame. A flow need not wait for that, but a picture must. */
function mayBeAnimating({ activity: { top } }: FlowContext): boolean {
  const timers = top?.probe?.timers ?? [];
  return timers.some(
    ({ ticks, delay, startedAt }) =>
      ticks > 0 && delay < QUICK_TIMER_MS && (top?.now ?? 0) - startedAt < LONGEST_ENTRANCE_MS,
  );
}

/** Waits until the page is at rest and its scripts have stopped moving things. */
export async function awaitStillness(ctx: FlowContext): Promise<void> {
  await pause(ctx, 'picture');
  const endsAt = Date.now() + LONGEST_ENTRANCE_MS;
  for (let before: string | undefined; mayBeAnimating(ctx) && Date.now() < endsAt; ) {
    const { mutations, paints = 0 } = ctx.activity.top ?? {};
    const now = `${mutations} ${await ctx.ask('canvasDigest')}`;
    if (now === before) return;
    await sleep(BETWEEN_LOOKS_MS);
    await ctx.look();
    // A busy machine may have painted nothing meanwhile, which says nothing about the script.
    before = (ctx.activity.top?.paints ?? 0) > paints ? now : undefined;
  }
}
