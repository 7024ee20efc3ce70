// A page may exist only once an item does, and that item only inside another. The source ties no control to the steps
// on the way there, so they are chosen for being new.
import { nameWords } from '../../../core/names.ts';
import { actsAtOnce } from '../../../core/writes.ts';
import { mayMakeItem } from './made-items.ts';
import type { ControlMove } from './moves.ts';
import type { PathCandidate } from './path.ts';

/** A form may be refused for want of another item, or of a role. */
const MOST_TRIES = 3;
const WORTH = { form: 50, wayToForm: 40, home: 30, page: 20, revisit: 10 };
const SIGNED_IN = 25;
const OFFERS_FORM = /\b(?:new|add|create|write|compose)\b/;
const HOME = /^\/(?:index\.\w+|home\/?|dashboard\/?)?$/;

/** Weighs how likely a path is to end where none has been. What one account has done counts for all. */
export class NewGround {
  readonly #tries = new Map<string, number>();
  /** The kinds of the forms that have made an item. */
  readonly #made = new Set<string>();
  /** For each kind of move, those of the forms that it led to. */
  readonly #formsBehind = new Map<string, string[]>();

  #keyOf({ path: { moves }, from }: PathCandidate): string {
    return moves
      .slice(from ? -1 : -2)
      .map(({ kind }) => kind)
      .join();
  }

  noteTry(candidate: PathCandidate): void {
    const key = this.#keyOf(candidate);
    if (!candidate.answeredBy) this.#tries.set(key, (this.#tries.get(key) ?? 0) + 1);
  }

  wasTried({ kind }: ControlMove): boolean {
    return this.#tries.has(kind);
  }

  /** `offered` is what can be done on the page that the `last` move led to. */
  noteOffers(last: ControlMove | undefined, offered: ControlMove[]): void {
    if (!last || last.sendsForm) return;
    const forms = offered.filter(mayMakeItem).map(({ kind }) => kind);
    this.#formsBehind.set(last.kind, forms);
  }

  noteItem({ kind }: ControlMove): void {
    this.#made.add(kind);
  }

  #worth(candidate: PathCandidate): number | undefined {
    const [move, before] = [candidate.path.moves.at(-1), candidate.path.moves.at(-2)];
    const tries = this.#tries.get(this.#keyOf(candidate)) ?? 0;
    if (!move || candidate.answeredBy || tries >= MOST_TRIES) return undefined;
    if (mayMakeItem(move)) return this.#made.has(move.kind) ? undefined : WORTH.form - tries;
    const { href, name } = move.control;
    const followsItem = before !== undefined && this.#made.has(before.kind);
    if (candidate.mayHaveChoices) return followsItem && tries === 0 ? WORTH.wayToForm : undefined;
    if (!candidate.from)
      return followsItem && tries === 0 ? WORTH[HOME.test(href ?? '') ? 'home' : 'revisit'] : undefined;
    if (tries > 0) {
      const isUnfinished = this.#formsBehind.get(move.kind)?.some((kind) => !this.#made.has(kind));
      return followsItem && isUnfinished && !move.sendsForm ? WORTH.wayToForm - tries : undefined;
    }
    if (!move.sendsForm && !move.control.rules && OFFERS_FORM.test(nameWords(`${name} ${href ?? ''}`).join(' ')))
      return WORTH.wayToForm;
    // What a link such as "Delete" does takes ground away.
    return href === undefined || actsAtOnce(name, href) ? undefined : WORTH.page;
  }

  /** Undefined for a path that would show nothing new. Of two alike, the shorter goes first. */
  weigh(candidate: PathCandidate): number | undefined {
    const worth = this.#worth(candidate);
    const { start, moves } = candidate.path;
    return worth && worth + (start.user ? SIGNED_IN : 0) - moves.length;
  }
}
