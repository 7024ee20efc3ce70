import { LIMITS } from '../../../core/limits.ts';
import { nameOfState, type ScreenState } from '../../../core/screen-states.ts';
import { plural } from '../../../core/text.ts';
import { emulate, forcePseudoState } from './emulate.ts';
import type { StateAlbum } from './state-album.ts';

async function visit(album: StateAlbum, state: ScreenState, isQuiet: boolean): Promise<void> {
  const { ctx, touched } = album;
  const name = nameOfState(state);
  const undoing = isQuiet ? [] : [await emulate(ctx, state)];
  try {
    // A script may draw the page anew for its size or scheme, and the marks belong on what it drew.
    if (!isQuiet && (state.width || state.height || state.dark)) await album.settle();
    undoing.push(() => ctx.ask('leaveState'));
    const unforced = await ctx.ask('enterState', { options: { touched, state, isQuiet } });
    if (unforced > 0) album.leftOut.add(`${plural(unforced, 'element')} ${name}`);
    if (state.pseudo) undoing.push(await forcePseudoState(ctx, state.pseudo));
    await album.settle();
    await album.take(name);
    if (!isQuiet) await album.noteProblems(name);
  } finally {
    for (const undo of undoing.toReversed()) await undo();
  }
}

/** Enters, pictures and leaves each state. If `isQuiet`, no script hears of them. */
export async function visitStates(album: StateAlbum, states: ScreenState[], isQuiet = false): Promise<void> {
  for (const state of states.slice(0, LIMITS.screenStates.value)) await visit(album, state, isQuiet);
  if (states.length > 0) await album.settle();
  const more = states.length - LIMITS.screenStates.value;
  if (more > 0) album.leftOut.add(plural(more, 'state'));
}
