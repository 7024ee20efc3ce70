import { PROBE_ORDER, type TimerOrder, type TimerReport } from '../../protocol.ts';
import { askProbe } from '../activity.ts';
import { isMediaStill, resumeMedia, stillMedia } from './media.ts';
import { notePlaces, pinMoved, unpin } from './pins.ts';
import { finishTransitions, slideSign } from './slide-sign.ts';
import { editWords, linesToEdit, restoreWords } from './word-edits.ts';

/** Returns the timers that were running until then. */
function orderTimers(_: Element[], detail: TimerOrder): TimerReport[] {
  const running = askProbe()?.timers ?? [];
  dispatchEvent(new CustomEvent(PROBE_ORDER, { detail }));
  return running;
}

function letMove(): TimerReport[] {
  unpin();
  resumeMedia();
  return orderTimers([], { held: [] });
}

/** What it takes to hold a page still for a picture. */
export const stillQuestions = {
  orderTimers,
  slideSign,
  finishTransitions,
  notePlaces,
  pinMoved,
  stillMedia,
  isMediaStill,
  letMove,
  linesToEdit,
  editWords,
  restoreWords,
};
