// The part of a state that the browser makes: the window's size, the visitor's settings, and forced pseudo-classes.
import { forcedBy, type PseudoState, type ScreenState } from '../../../core/screen-states.ts';
import type { FlowContext } from '../../flow/flow-context.ts';
import { FORCED_MARK } from '../../inpage/protocol.ts';
import { untraced } from '../../playwright.ts';

type Undo = () => Promise<unknown>;

/** What the ancestors of an element are in while it is in a state. */
const ABOVE: Partial<Record<PseudoState, string[]>> = {
  hover: ['hover'],
  active: ['hover', 'active'],
  focus: ['focus-within'],
};

/** Returns what puts the browser back. */
export async function emulate(ctx: FlowContext, state: ScreenState): Promise<Undo> {
  const { page, shared, session } = ctx;
  const size = page.viewportSize();
  const scheme = shared.settings.colorScheme ?? 'light';
  const set = async (isOn: boolean) => {
    const { width = size?.width, height = size?.height } = state;
    if (size && width && height && (state.width || state.height))
      await page.setViewportSize(isOn ? { width, height } : size);
    if (state.dark) await page.emulateMedia({ colorScheme: isOn ? 'dark' : scheme });
    if (state.print) await page.emulateMedia({ media: isOn ? 'print' : null });
    if (state.reducedMotion) await page.emulateMedia({ reducedMotion: isOn ? 'reduce' : 'no-preference' });
    if (state.moreContrast) await page.emulateMedia({ contrast: isOn ? 'more' : 'no-preference' });
    if (state.forcedColours) await page.emulateMedia({ forcedColors: isOn ? 'active' : 'none' });
    if (state.touch) await (await session.protocol()).send('Emulation.setTouchEmulationEnabled', { enabled: isOn });
  };
  await untraced(page, () => set(true));
  return () => untraced(page, () => set(false));
}

/** Puts the elements that `enterState` has marked into a state. No script hears of it. */
export function forcePseudoState({ session, page }: FlowContext, pseudo: PseudoState): Promise<Undo> {
  return untraced(page, async () => {
    const protocol = await session.protocol();
    await protocol.send('DOM.getDocument', { depth: 0 });
    await protocol.send('CSS.enable');
    const marked = async (mark: string) => {
      const { searchId, resultCount } = await protocol.send('DOM.performSearch', { query: `[${FORCED_MARK}=${mark}]` });
      const found =
        resultCount && (await protocol.send('DOM.getSearchResults', { searchId, fromIndex: 0, toIndex: resultCount }));
      await protocol.send('DOM.discardSearchResults', { searchId });
      return found ? found.nodeIds : [];
    };
    // A node that has left the page is in no state.
    const force = (nodeIds: number[], forcedPseudoClasses: string[]) =>
      Promise.allSettled(
        nodeIds.map((nodeId) => protocol.send('CSS.forcePseudoState', { nodeId, forcedPseudoClasses })),
      );
    const [own, above] = [await marked('self'), ABOVE[pseudo] ? await marked('above') : []];
    await force(own, [...forcedBy(pseudo), ...(ABOVE[pseudo] ?? [])]);
    await force(above, ABOVE[pseudo] ?? []);
    return () => untraced(page, () => force([...own, ...above], []));
  });
}
