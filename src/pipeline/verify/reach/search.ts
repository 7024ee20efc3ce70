import { type LeadScorer, WEIGHTS } from '../../../compare/coverage/leads.ts';
import type { PageControls } from '../../../core/control.ts';
import { LIMITS } from '../../../core/limits.ts';
import { routeIdentity } from '../plan/crawl.ts';
import { movesOn } from './moves.ts';
import { labelOf, type PathStart, type SearchPath, visit } from './path.ts';

interface PathCandidate {
  path: SearchPath;
  /** The same control has been tried, on a page that was in another state. */
  isRepeat: boolean;
}

/** A control that a move brought onto the page is likely to go on with what that move began. */
const FOLLOW_UP = 8;
const UNSEEN_PAGE = 20;
const REPEAT = 12;
const RARITY = 5;

/** Which path to try next: the one with the best evidence that it leads to code that has not run. */
export class PathQueue {
  #open: PathCandidate[] = [];
  readonly #kinds = new Set<string>();
  readonly #routes = new Set<string>();
  readonly #labels = new Set<string>();
  readonly #screens = new Set<string>();

  /** Takes in a path whose end is not known yet. */
  add(path: SearchPath, isRepeat = false): void {
    if (!this.#labels.has(labelOf(path))) this.#open.push({ path, isRepeat });
    this.#labels.add(labelOf(path));
  }

  /** Takes in the moves that can follow a path. `screen` stands for what its page shows. */
  extend({ start, moves }: SearchPath, { route, controls }: PageControls, screen: string): void {
    this.#routes.add(routeIdentity(route));
    const isNewScreen = !this.#screens.has(screen);
    this.#screens.add(screen);
    if (moves.length >= LIMITS.reachDepth.value) return;
    const own = new Set<string>();
    for (const move of movesOn(controls)) {
      const isRepeat = this.#kinds.has(move.kind);
      if (!own.has(move.kind) && (!isRepeat || isNewScreen)) this.add({ start, moves: [...moves, move] }, isRepeat);
      own.add(move.kind);
      this.#kinds.add(move.kind);
    }
  }

  /** Gives up a start that cannot be played on its own or again, for the route on which it ended. */
  abandon(start: PathStart): void {
    for (const { path } of this.#open.filter((one) => one.path.start === start))
      this.#kinds.delete(path.moves.at(-1)?.kind ?? '');
    this.#open = this.#open.filter(({ path }) => path.start !== start);
    if (start.route) this.add({ start: visit(start.route, start.useState), moves: [] });
  }

  #score({ path: { start, moves }, isRepeat }: PathCandidate, leads: LeadScorer): number | undefined {
    const move = moves.at(-1);
    if (!move) return UNSEEN_PAGE + leads.weighWords(start.label.split('/'));
    const { href, listeners } = move.control;
    const weight = leads.weigh(move.control);
    if (href && this.#routes.has(routeIdentity(href)) && (listeners.length === 0 || weight < WEIGHTS.calls))
      return undefined;
    const before = moves.at(-2);
    const least = before?.kind === move.kind ? WEIGHTS.calls : WEIGHTS.named;
    if (isRepeat) return weight >= least ? REPEAT + weight / 20 - moves.length - RARITY * move.rarity : undefined;
    const inherited = before ? FOLLOW_UP + leads.weigh(before.control) / 4 : 0;
    return weight + inherited - moves.length - RARITY * move.rarity;
  }

  /** Undefined once nothing is left that is worth a try. */
  next(leads: LeadScorer): SearchPath | undefined {
    let best: { index: number; score: number } | undefined;
    for (const [index, candidate] of this.#open.entries()) {
      const score = this.#score(candidate, leads);
      if (score !== undefined && score > (best?.score ?? -Infinity)) best = { index, score };
    }
    return best && this.#open.splice(best.index, 1)[0]?.path;
  }
}
