// Runs in every document before the page's own scripts, and keeps count of the work that they leave pending.
import { PROBE_ANSWER, PROBE_ORDER, PROBE_QUESTION, type ProbeReport } from '../protocol.ts';
import { trackChannels } from './channels.ts';
import { begin, moments, openWork } from './ledger.ts';
import { after, afterSet, apply, listen, now, page } from './natives.ts';
import { trackTasks } from './tasks.ts';
import { obeyTimerOrder, pendingTimers, trackTimers } from './timers.ts';

const { stringify } = JSON;
const LONGEST_REASON = 4000;
const NativeCustomEvent = CustomEvent;
const { dispatchEvent } = EventTarget.prototype;
/** By then the request of a navigation is seen from outside. */
const HAND_OVER_MS = 400;

function answer(): void {
  const detail: ProbeReport = { work: openWork(), timers: pendingTimers(), ...moments };
  apply(dispatchEvent, page, [new NativeCustomEvent(PROBE_ANSWER, { detail })]);
}

function noteInput(): void {
  moments.lastInputAt = now();
  moments.pulse++;
}

function noteExpiry(): void {
  moments.lastExpiryAt = now();
  moments.pulse++;
}

function notePulse(): void {
  moments.pulse++;
}

function noteRejection({ reason }: PromiseRejectionEvent): void {
  try {
    const json = typeof reason === 'object' && !reason.stack ? stringify(reason) : '';
    if (json && json.length < LONGEST_REASON) moments.rejectedWith = json;
  } catch {
    // The reason is null, or refers to itself.
  }
}

function noteRoundHandler(): void {
  moments.countsRounds = true;
}

function listenToWindow(): void {
  listen(page, PROBE_QUESTION, answer);
  listen(page, PROBE_ORDER, obeyTimerOrder);
  listen(page, 'pointerdown', noteInput);
  listen(page, 'keydown', noteInput);
  listen(page, 'change', noteInput);
  listen(page, 'animationend', noteExpiry);
  listen(page, 'transitionend', noteExpiry);
  listen(page, 'message', notePulse);
  listen(page, 'unhandledrejection', noteRejection);
  listen(page, 'scroll', notePulse);
}

trackTimers();
trackTasks();
trackChannels();
listenToWindow();
// Opening a document for writing erases the window's listeners.
for (const name of ['open', 'write', 'writeln']) after(Document.prototype, name, listenToWindow);
afterSet(HTMLElement.prototype, 'onanimationiteration', noteRoundHandler);
if (page.navigation) {
  listen(page.navigation, 'navigate', (event) => {
    if (!event.destination.sameDocument) begin('a navigation', 'task', HAND_OVER_MS);
  });
}
