import { afterEach, expect, test, vi } from 'vitest';
import { askInspector } from '../../src/browser/inspect/ask.ts';
import { PageActivity } from '../../src/browser/waiting/activity.ts';

vi.mock('../../src/browser/inspect/ask.ts');
afterEach(() => vi.useRealTimers());

/** Looks at a quiet page a second after the last look. */
function watch() {
  const page = { mainFrame: () => page, frames: () => [page], workers: () => [] };
  const context = { pages: () => [page], serviceWorkers: () => [] };
  const recorder = { open: new Map(), log: { errors: [], downloads: [] }, pulse: 0, lastScriptAt: 0, refreshAt: 0 };
  const activity = new PageActivity({ page, context, recorder });
  let now = 0;
  vi.useFakeTimers();
  return async (appAnimationEnds) => {
    now += 1000;
    vi.advanceTimersByTime(1000);
    const probe = { timers: [], work: [], pulse: 0 };
    askInspector.mockResolvedValue({ now, paints: now / 20, mutations: 0, wakers: [], probe, appAnimationEnds });
    await activity.look(1000);
    return activity.isStalled(5000);
  };
}

test('a page whose animation has just ended is not idle, as it has yet to hear of that', async () => {
  const isStalledWith = watch();
  const seen = [];
  for (const ends of [[2500], [2500], [], []]) seen.push(await isStalledWith(ends));
  expect(seen).toEqual([false, false, false, true]);
});
