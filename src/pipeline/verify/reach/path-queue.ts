import { type LeadScorer, WEIGHTS } from '../../../compare/coverage/leads.ts';
import type { Control, PageControls } from '../../../core/control.ts';
import { LIMITS } from '../../../core/limits.ts';
import { routeIdentity } from '../plan/crawl.ts';
import { pathnameOf } from '../sign-in/recognise.ts';
import { missingItem } from './mistakes.ts';
import { type ControlMove, movesOn, opening } from './moves.ts';
import { NewGround } from './new-ground.ts';
import { labelOf, type PathCandidate, type PathStart, pathTo, routeOf, type SearchPath, visit } from './path.ts';

/** A control that a move brought onto the page is likely to go on with what that move began. */
const FOLLOW_UP = 8;
const UNSEEN_PAGE = 20;
const REPEAT = 12;
/** Each try of a control makes the next less likely, so that it cannot crowd out those that have had none. */
const WEAR = 4;
/** Tries of one control, by whether the source ties it to the code or only has its words. */
const MOST_TRIES = { tied: 8, named: 3 };
const RARITY = 5;
/** A form makes the things that other pages then show and edit. */
const SENDS_FORM = 6;
/** Most of an app that has a sign-in lies behind it. */
const SIGNED_IN = 20;
/** Another account has used the control, and is likely to have shown what it does. */
const SECOND_HAND = 15;

/** What one account has tried says nothing of what another would get. */
const scoped = ({ user = '' }: PathStart, key = ''): string => `${user} ${key}`;

const isChoice = ({ control }: ControlMove): boolean => !control.rules && /^(?:option|radio)$/.test(control.role);
const opensChoices = ({ control }: ControlMove): boolean => !control.rules && control.role === 'combobox';

/** A server answers a plain form as before, though it has just been sent empty or mistyped. */
const followsMistake = ({ control: { sendsTo, listeners } }: ControlMove, before: ControlMove): boolean =>
  sendsTo !== undefined &&
  sendsTo === before.control.sendsTo &&
  listeners.length === 0 &&
  before.rarity > 0 &&
  !before.sendsForm;

/** Which path to try next: the one with the best evidence that it leads to code that has not run. */
export class PathQueue {
  readonly ground = new NewGround();
  #open: PathCandidate[] = [];
  readonly #kinds = new Set<string>();
  readonly #tries = new Map<string, number>();
  readonly #routes = new Set<string>();
  readonly #labels = new Set<string>();
  readonly #screens = new Set<string>();
  readonly #waysOfChoosing = new Set<string>();
  /** The pages, by account, whose form has a select with nothing to choose. Another page may make that. */
  readonly #lackingChoices = new Map<string, { user?: string; route: string }>();

  /** Takes in a path whose end is not known yet. */
  add(candidate: PathCandidate): void {
    if (!this.#labels.has(labelOf(candidate.path))) this.#open.push(candidate);
    this.#labels.add(labelOf(candidate.path));
  }

  #isKnownPage(start: PathStart, { href }: Control): boolean {
    return href !== undefined && this.#routes.has(scoped(start, routeIdentity(href)));
  }

  /** A form whose selects are drawn by a script takes two moves for each. Their first choices lead on to its button. */
  #resumedAfter({ start, moves }: SearchPath): (move: ControlMove) => boolean {
    const [last, others] = [moves.at(-1), moves.filter((one) => !isChoice(one))];
    if (!last || others.length === moves.length) return () => false;
    const way = scoped(start, [moves.length, ...others.map(({ kind }) => kind)].join());
    if (this.#waysOfChoosing.has(way)) return () => false;
    this.#waysOfChoosing.add(way);
    if (opensChoices(last)) return isChoice;
    const isNextSelect = (move: ControlMove) => opensChoices(move) && !others.some(({ kind }) => kind === move.kind);
    const sends = ({ sendsForm, rarity, control }: ControlMove) =>
      !rarity && (sendsForm || control.sendsTo !== undefined);
    return (move) => isChoice(last) && (isNextSelect(move) || sends(move));
  }

  #noteChoices(start: PathStart, { route, controls }: PageControls): void {
    const key = scoped(start, route);
    const isLacking = controls.some(({ kind, isBlank, values }) => kind === 'select' && isBlank && !values?.length);
    if (isLacking && !/\d/.test(route)) this.#lackingChoices.set(key, { user: start.user, route });
    else this.#lackingChoices.delete(key);
  }

  /** Takes in the moves that can follow a path. */
  extend({ start, moves }: SearchPath, page: PageControls): void {
    this.#routes.add(scoped(start, routeIdentity(page.route)));
    const offered = movesOn(page);
    this.#noteChoices(start, page);
    this.ground.noteOffers(moves.at(-1), offered);
    const options = page.controls.flatMap(({ labels = [] }) => labels);
    const screen = scoped(start, [pathnameOf(page.route), ...page.text, ...options].join('\n'));
    const isNewScreen = !this.#screens.has(screen);
    this.#screens.add(screen);
    const missing = missingItem(page.route, start);
    if (missing) this.add(missing);
    if (moves.length >= LIMITS.reachDepth.value) return;
    const own = new Set<string>();
    const resumes = this.#resumedAfter({ start, moves });
    for (const move of offered) {
      const isRepeat = this.#kinds.has(scoped(start, move.kind)) && !resumes(move);
      if (!own.has(move.kind) && (!isRepeat || isNewScreen))
        this.add({ path: { start, moves: [...moves, move] }, from: page, isRepeat });
      own.add(move.kind);
      this.#kinds.add(scoped(start, move.kind));
    }
  }

  /** Has pages visited again, since something has been made that they may now show. */
  revisit({ start, moves }: SearchPath, page: PageControls): void {
    const places = new Set([pathnameOf(page.route)]);
    for (const { user, route } of this.#lackingChoices.values()) {
      if (user !== start.user || route === page.route) continue;
      places.add(route);
      this.add({ path: { start, moves: [...moves, opening(route, page)] }, mayHaveChoices: true });
    }
    for (const move of movesOn(page)) {
      const { href = '' } = move.control;
      // In PHP and the like, the query may be all that tells pages apart.
      const place = /^(?:\/|.*\.\w+)$/.test(pathnameOf(href)) ? href : pathnameOf(href);
      if (move.rarity > 0 || href === page.route || places.has(place) || !this.#isKnownPage(start, move.control))
        continue;
      places.add(place);
      // What can be made only once is not made again, and the link that followed is then missing.
      const acts = start.route || /\d/.test(href) ? move.acts : visit(href).steps.map((step) => ({ step }));
      this.add({ path: { start, moves: [...moves, { ...move, acts }] } });
    }
  }

  /** Gives up a start that cannot be played on its own or again, for the route on which it ended. */
  abandon(start: PathStart): void {
    for (const { path } of this.#open.filter((one) => one.path.start === start))
      this.#kinds.delete(scoped(start, path.moves.at(-1)?.kind));
    this.#open = this.#open.filter(({ path }) => path.start !== start);
    if (start.route) this.add({ path: pathTo(visit(start.route, start)) });
  }

  #score({ path: { start, moves }, from, isRepeat, answeredBy }: PathCandidate, leads: LeadScorer): number | undefined {
    const move = moves.at(-1);
    if (answeredBy) {
      const weight = leads.weighWords(answeredBy);
      return weight > 0 ? weight + (move && weight >= WEIGHTS.named ? leads.weigh(move.control) : 0) : undefined;
    }
    if (!move) return UNSEEN_PAGE + leads.weighRoute(routeOf(start));
    const weight = leads.weigh(move.control);
    const cost = moves.length + RARITY * move.rarity - (start.user ? SIGNED_IN : 0);
    if (!from) return weight / 2 - cost;
    const mayDoMore = move.control.listeners.length > 0 && weight >= WEIGHTS.calls;
    if (this.#isKnownPage(start, move.control) && !mayDoMore) return undefined;
    const before = moves.at(-2);
    const least = before?.kind === move.kind ? WEIGHTS.calls : WEIGHTS.named;
    const tries = this.#tries.get(scoped(start, move.kind)) ?? 0;
    const isWorn = tries >= MOST_TRIES[weight >= WEIGHTS.calls ? 'tied' : 'named'];
    if (isRepeat && before && followsMistake(move, before)) return undefined;
    if (isRepeat) return weight >= least && !isWorn ? REPEAT + weight / 20 - WEAR * tries - cost : undefined;
    const inherited = before ? FOLLOW_UP + leads.weigh(before.control) / 4 : 0;
    const isSecondHand = weight < WEIGHTS.calls && this.ground.wasTried(move);
    return weight + inherited + (move.sendsForm ? SENDS_FORM : 0) - (isSecondHand ? SECOND_HAND : 0) - cost;
  }

  hasNext(leads: LeadScorer): boolean {
    return this.#open.some((candidate) => this.#score(candidate, leads) !== undefined);
  }

  /** The best of those that are `wanted`. Undefined once nothing is left that is worth a try. */
  next(leads: LeadScorer, wanted = (_: PathCandidate) => true): PathCandidate | undefined {
    return this.#take((candidate) => (wanted(candidate) ? this.#score(candidate, leads) : undefined));
  }

  /** The likeliest to end where no path has been, whatever the source says. */
  nextOnNewGround(): PathCandidate | undefined {
    const isKnown = ({ path: { start, moves }, from }: PathCandidate) =>
      from && moves.slice(-1).some(({ control }) => this.#isKnownPage(start, control));
    return this.#take((candidate) => (isKnown(candidate) ? undefined : this.ground.weigh(candidate)));
  }

  #take(scoreOf: (candidate: PathCandidate) => number | undefined): PathCandidate | undefined {
    let best: { index: number; score: number } | undefined;
    for (const [index, candidate] of this.#open.entries()) {
      const score = scoreOf(candidate);
      if (score !== undefined && score > (best?.score ?? -Infinity)) best = { index, score };
    }
    const [chosen] = best ? this.#open.splice(best.index, 1) : [];
    const move = chosen?.path.moves.at(-1);
    const kind = chosen && move && scoped(chosen.path.start, move.kind);
    if (kind) this.#tries.set(kind, (this.#tries.get(kind) ?? 0) + 1);
    if (chosen) this.ground.noteTry(chosen);
    return chosen;
  }
}
