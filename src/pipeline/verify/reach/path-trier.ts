import { correctForm } from '../forms/fill-form.ts';
import { signsOut } from '../sign-in/recognise.ts';
import type { SignIns } from '../sign-in/sign-ins.ts';
import { withOtherValues } from './made-items.ts';
import type { PathCandidate } from './path.ts';
import type { Scout, TriedPath } from './scout.ts';
import type { SearchRecord } from './search-record.ts';

/** Tries one path, and gets past what stands in its way: a refused value, a duplicate, a session that has ended. */
export class PathTrier {
  /** Whether the app has been seen to refuse an item that it has already. */
  #wantsOtherValues = false;

  constructor(
    private readonly scout: Scout,
    private readonly signIns: SignIns,
    private readonly record: SearchRecord,
  ) {}

  /** Signs in again if a path has ended the account's session, and resolves to whether it had. */
  async #renewAfter({ path, page }: TriedPath): Promise<boolean> {
    const session = this.signIns.sessions.find(({ useState }) => useState && useState === path.start.useState);
    if (!session || !this.signIns.seemsSignedOut(session, page) || (await this.signIns.holds(session))) return false;
    const forget = this.scout.context.tracker.ledger?.checkpoint();
    if (await this.signIns.renew(session)) this.record.startAfresh();
    forget?.();
    return true;
  }

  async try({ path, from }: PathCandidate, isRetry = false): Promise<TriedPath> {
    const move = path.moves.at(-1);
    const corrects = from && move?.sendsForm && this.scout.context.player.data.mayWrite;
    const { tried, acts } = await this.scout.try(
      path,
      corrects ? (actor) => correctForm(actor, from, move.acts) : undefined,
    );
    if (move && acts.length > 0)
      tried.path = { ...tried.path, moves: path.moves.with(-1, { ...move, acts: [...move.acts, ...acts] }) };
    if (await this.#renewAfter(tried)) {
      // The path before may have ended the session, and said nothing.
      const again = isRetry || (move && signsOut(move.control)) ? undefined : await this.try({ path, from }, true);
      const before = this.record.trail.at(-2);
      if (again && before && !again.endsSession) before.endsSession = true;
      if (again) return Object.assign(again, { hasGained: again.hasGained || tried.hasGained });
      tried.endsSession = true;
    }
    this.record.trail.push(tried);
    return tried;
  }

  /** A path that goes on from a form sends it once more, which the app may refuse as a duplicate. */
  async tryPastDuplicates(candidate: PathCandidate): Promise<TriedPath> {
    const resends = candidate.path.moves.slice(0, -1).some(({ sendsForm }) => sendsForm);
    const other = resends ? withOtherValues(candidate.path, this.record.trail.length + 2) : candidate.path;
    if (other === candidate.path) return this.try(candidate);
    const first = this.#wantsOtherValues ? undefined : await this.try(candidate);
    const isLost = first?.capture?.steps.some(({ status }) => status === 'skipped') && !first.hasGained;
    if (first && (!isLost || this.scout.stoppedBy)) return first;
    if (first?.hasTrouble && !first.path.endsRefused) this.record.finds.add(first);
    const tried = await this.try({ ...candidate, path: other });
    this.#wantsOtherValues ||= Boolean(tried.isWhole);
    return tried;
  }
}
