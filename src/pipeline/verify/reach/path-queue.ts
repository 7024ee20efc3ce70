import { type LeadScorer, WEIGHTS } from '../../../compare/coverage/leads.ts';
import type { Control, PageControls } from '../../../core/control.ts';
import { LIMITS } from '../../../core/limits.ts';
import { routeIdentity } from '../plan/crawl.ts';
import { movesOn } from './moves.ts';
import { labelOf, type PathStart, pathTo, type SearchPath, visit } from './path.ts';

export interface PathCandidate {
  path: SearchPath;
  /** The page on which its last move is made. */
  from?: PageControls;
  /** The same control has been tried, on a page that was in another state. */
  isRepeat?: boolean;
}

/** A control that a move brought onto the page is likely to go on with what that move began. */
const FOLLOW_UP = 8;
const UNSEEN_PAGE = 20;
const REPEAT = 12;
const RARITY = 5;
/** A form makes the things that other pages then show and edit. */
const SENDS_FORM = 6;
/** Most of an app that has a sign-in lies behind it. */
const SIGNED_IN = 20;

/** What one account has tried says nothing of what another would get. */
const scoped = ({ user = '' }: PathStart, key = ''): string => `${user} ${key}`;

/** Which path to try next: the one with the best evidence that it leads to code that has not run. */
export class PathQueue {
  #open: PathCandidate[] = [];
  readonly #kinds = new Set<string>();
  readonly #routes = new Set<string>();
  readonly #labels = new Set<string>();
  readonly #screens = new Set<string>();

  /** Takes in a path whose end is not known yet. */
  add(candidate: PathCandidate): void {
    if (!this.#labels.has(labelOf(candidate.path))) this.#open.push(candidate);
    this.#labels.add(labelOf(candidate.path));
  }

  /** Takes in the moves that can follow a path. */
  extend({ start, moves }: SearchPath, page: PageControls): void {
    this.#routes.add(scoped(start, routeIdentity(page.route)));
    const screen = scoped(start, [page.route, ...page.text].join('\n'));
    const isNewScreen = !this.#screens.has(screen);
    this.#screens.add(screen);
    if (moves.length >= LIMITS.reachDepth.value) return;
    const own = new Set<string>();
    for (const move of movesOn(page.controls)) {
      const isRepeat = this.#kinds.has(scoped(start, move.kind));
      if (!own.has(move.kind) && (!isRepeat || isNewScreen))
        this.add({ path: { start, moves: [...moves, move] }, from: page, isRepeat });
      own.add(move.kind);
      this.#kinds.add(scoped(start, move.kind));
    }
  }

  /** Has pages visited again, since something has been made that they may now show. */
  revisit(path: SearchPath, { route, controls }: PageControls): void {
    const isKnownPage = ({ href }: Control) =>
      href !== undefined && href !== route && this.#routes.has(scoped(path.start, routeIdentity(href)));
    for (const move of movesOn(controls).filter(({ control, rarity }) => rarity === 0 && isKnownPage(control)))
      this.add({ path: { ...path, moves: [...path.moves, move] } });
  }

  /** Gives up a start that cannot be played on its own or again, for the route on which it ended. */
  abandon(start: PathStart): void {
    for (const { path } of this.#open.filter((one) => one.path.start === start))
      this.#kinds.delete(scoped(start, path.moves.at(-1)?.kind));
    this.#open = this.#open.filter(({ path }) => path.start !== start);
    if (start.route) this.add({ path: pathTo(visit(start.route, start)) });
  }

  #score({ path: { start, moves }, from, isRepeat }: PathCandidate, leads: LeadScorer): number | undefined {
    const move = moves.at(-1);
    if (!move) return UNSEEN_PAGE + leads.weighRoute(start.label.replace(/^as .*?: /, ''));
    const { href, listeners } = move.control;
    const weight = leads.weigh(move.control);
    const cost = moves.length + RARITY * move.rarity - (start.user ? SIGNED_IN : 0);
    if (!from) return weight / 2 - cost;
    const isKnownPage = href && this.#routes.has(scoped(start, routeIdentity(href)));
    if (isKnownPage && (listeners.length === 0 || weight < WEIGHTS.calls)) return undefined;
    const before = moves.at(-2);
    const least = before?.kind === move.kind ? WEIGHTS.calls : WEIGHTS.named;
    if (isRepeat) return weight >= least ? REPEAT + weight / 20 - cost : undefined;
    const inherited = before ? FOLLOW_UP + leads.weigh(before.control) / 4 : 0;
    return weight + inherited + (move.sendsForm ? SENDS_FORM : 0) - cost;
  }

  /** Undefined once nothing is left that is worth a try. */
  next(leads: LeadScorer): PathCandidate | undefined {
    let best: { index: number; score: number } | undefined;
    for (const [index, candidate] of this.#open.entries()) {
      const score = this.#score(candidate, leads);
      if (score !== undefined && score > (best?.score ?? -Infinity)) best = { index, score };
    }
    return best && this.#open.splice(best.index, 1)[0];
  }
}
