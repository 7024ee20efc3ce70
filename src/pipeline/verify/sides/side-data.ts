import { couldWrite, type RequestEntry, type Side } from '../../../core/capture.ts';
import type { ServedApp } from '../../../core/change.ts';
import type { CapturesByCell } from '../../../store/capture-cache.ts';
import type { StepResult } from '../../runner.ts';

const MOST_NAMED = 3;

/** A write that the app has sent on to another host. */
const wasBlocked = (request: RequestEntry) => couldWrite(request) && /BLOCKED_BY_CLIENT/.test(request.error ?? '');

/** Whose data a run works on. Once either side is seen to have somebody's, it stays so. */
export class SideData {
  /** The addresses at which each side has found nobody. */
  readonly unanswered: Record<Side, string[]> = { head: [], base: [] };
  readonly #outside = new Set<string>();
  #isOwn = true;

  constructor(readonly isDisposable: boolean) {}

  get isOwn(): boolean {
    return this.#isOwn;
  }

  /** Whether steps that nobody asked for may write. */
  get mayWrite(): boolean {
    return this.isDisposable || this.#isOwn;
  }

  /** Whether what a side shows may depend on data that others change. */
  get leadsOutside(): boolean {
    return !this.isDisposable && this.#outside.size > 0;
  }

  stopWriting(): void {
    this.#isOwn = false;
  }

  async note(side: Side, { servers }: ServedApp, captures: CapturesByCell = []): Promise<void> {
    const { isOwn = false, outside = [], unanswered = [] } = (await servers?.data()) ?? {};
    this.#isOwn &&= isOwn && !captures.some(([, { requests }]) => requests.some(wasBlocked));
    this.unanswered[side] = unanswered;
    for (const store of outside) this.#outside.add(store);
  }

  /** What the run must say of stores that were not started for it. */
  outsideUse(): StepResult {
    if (this.#outside.size === 0) return {};
    const named = [...this.#outside].slice(0, MOST_NAMED).join(', ');
    const warning = `The app reaches what was not started for it: ${named}. Your flows ran against that; the search held its writes back.`;
    return { usedOutsideData: true, firstWarning: this.leadsOutside ? warning : undefined };
  }
}
