import { type LeadScorer, WEIGHTS } from '../../../compare/coverage/leads.ts';
import type { PageControls } from '../../../core/control.ts';
import { LIMITS } from '../../../core/limits.ts';
import { hasRandomId } from '../../../core/random-ids.ts';
import { plural } from '../../../core/text.ts';
import { CrawlQueue, routeIdentity } from '../plan/crawl.ts';
import { asksToSignIn, offersSignIn, pathnameOf, signsOut } from '../sign-in/recognise.ts';
import { type SignedIn, SignIns } from '../sign-in/sign-ins.ts';
import { modelScript } from './ask-model.ts';
import { type EarlyLook, reasonToLookEarly } from './early-look.ts';
import { cameBack, lastMoveStored, mayMakeItem, typesPassword, withoutItemNumbers } from './made-items.ts';
import { missingPage, sentTwice, withWrongValues } from './mistakes.ts';
import { labelOf, type PathCandidate, pathAsFlow, pathTo, type SearchPath, visit, withActs } from './path.ts';
import { PathQueue } from './path-queue.ts';
import { PathTrier } from './path-trier.ts';
import { queryVisits } from './query-visits.ts';
import { lastStatus, Scout, type SearchContext, type TriedPath } from './scout.ts';
import { SearchRecord } from './search-record.ts';
import { signedOutVisits } from './signed-out.ts';
import { startsOf } from './starts.ts';

/** After so many paths in a row that ran nothing new, the search takes other accounts, or keeps to aimed paths. */
const MOST_IN_VAIN = 12;
/** Forms that are tried in order to have one item. */
const MOST_FORMS = 3;
/** After so many paths in vain, every second one is chosen for being new. */
const MOST_BY_EVIDENCE = 3;

/** Whether the source ties its last control to the code that has not run. */
const isAimedBy = (leads: LeadScorer, { moves }: SearchPath): boolean =>
  moves.slice(-1).some(({ control }) => leads.weigh(control) >= WEIGHTS.calls);

const makesOwnItem = ({ path: { start, moves }, answeredBy }: PathCandidate): boolean =>
  Boolean(start.user) && !answeredBy && moves.slice(-1).some(mayMakeItem);

/** Signs in, looks around, and tries paths on the head until the changed code has run or the budget is spent. */
export class PathSearch {
  readonly signIns: SignIns;
  readonly record: SearchRecord;
  readonly warnings: string[] = [];
  /** The first path on which one who is signed in has made an item. */
  #maker?: TriedPath;
  readonly #scout: Scout;
  readonly #trier: PathTrier;
  readonly #queue = new PathQueue();
  /** Why the search has ended before its time, if it has. */
  endedEarly?: EarlyLook;

  constructor(
    readonly context: SearchContext,
    private readonly mayEndEarly: boolean,
    /** The labels of paths to pages that crash on both sides. */
    private readonly deadEnds = new Set<string>(),
  ) {
    this.#scout = new Scout(context);
    this.signIns = new SignIns(this.#scout);
    this.record = new SearchRecord(context);
    this.#trier = new PathTrier(this.#scout, this.signIns, this.record);
  }

  #noteVisitor(path: SearchPath, page: PageControls): void {
    if (path.start.user || path.start.useState || path.start.route) return;
    const [asked, { steps = [] }] = [path.start.label, pathAsFlow(path)];
    const isSentOn = path.moves.length === 0 && routeIdentity(asked) !== routeIdentity(page.route);
    const direct = visit(pathnameOf(page.route));
    this.signIns.pages.add(
      isSentOn ? { ...direct, steps, page, guards: asked } : { label: labelOf(path), steps, page },
    );
  }

  /** That a changed sign-in lets the right password in says nothing of a wrong one. */
  async #mistype({ entry, mistyped }: SignedIn): Promise<void> {
    if (!mistyped || !this.context.player.data.mayWrite) return;
    if (entry.at(-1)?.tried.hasGained) this.record.keep(await this.#trier.try(mistyped));
    else this.#queue.add(mistyped);
  }

  /** Crawls the app as one who is signed in. */
  async #lookAround(session: SignedIn): Promise<void> {
    const { tracker, routes, player } = this.context;
    const { pages, sessions } = this.signIns;
    const isCompared = session.isGiven || sessions.length === 1;
    const entry = session.entry.map(({ tried }) => tried);
    for (const tried of entry) this.record.keep(tried);
    await this.#mistype(session);
    const last = entry.at(-1)?.path.start;
    if (!session.useState && last) {
      const start = { ...last, saveState: undefined, user: session.user, route: session.landing.route };
      return player.data.mayWrite ? this.#queue.extend(pathTo(start), session.landing) : undefined;
    }
    const frontier = new CrawlQueue(routes);
    const isWorthIt = (link: string) => !pages.isOwnPage(link) && !hasRandomId(link);
    const links = [session.landing.route, ...routes, ...pages.guarded, ...session.landing.links];
    const next = (leads = tracker.leads()) =>
      frontier.next(
        links
          .splice(0)
          .filter(isWorthIt)
          .sort((one, other) => leads.weighRoute(other) - leads.weighRoute(one)),
      );
    for (let wave = next(); wave.length > 0; wave = next()) {
      for (const route of wave) {
        if (this.#scout.stoppedBy || (!isCompared && tracker.isSatisfied())) return;
        const tried = await this.#trier.try({ path: pathTo(visit(route, session)) });
        const isGuess = routes.includes(route) && lastStatus(tried.capture) === 404;
        if (
          this.#endsAfter(tried) ||
          tried.hasGained ||
          (!isGuess && (tried.hasTrouble || (isCompared && !tried.endsSession)))
        )
          this.record.finds.add(tried);
        if (!tried.isWhole || !tried.page || tried.endsSession) continue;
        this.#queue.extend(tried.path, tried.page);
        links.push(...tried.page.links);
      }
    }
    for (const route of tracker.leadRoutes()) this.#queue.add({ path: pathTo(visit(route, session)) });
  }

  async #signIn(sessions = this.signIns.open()): Promise<void> {
    for await (const session of sessions) await this.#lookAround(session);
    for (const tried of this.signIns.toCompare.splice(0)) {
      this.record.keep(tried);
      this.#endsAfter(tried);
    }
  }

  /** Whether this path is the reason to end the search early. */
  #endsAfter(tried: TriedPath): boolean {
    const { tracker, player } = this.context;
    // A second search would sign in to somebody's data twice as often.
    if (this.endedEarly || !this.mayEndEarly || !player.data.mayWrite || tracker.isSatisfied()) return false;
    this.endedEarly = reasonToLookEarly(tracker, tried);
    return this.endedEarly !== undefined;
  }

  async #follow(candidate: PathCandidate): Promise<void> {
    const { tracker } = this.context;
    const { start, moves } = candidate.path;
    const leads = tracker.leads();
    const forget = this.deadEnds.size > 0 ? tracker.ledger?.checkpoint() : undefined;
    const tried = await this.#trier.tryPastDuplicates(candidate);
    const { path, capture, page, isWhole } = tried;
    if (this.#scout.stoppedBy) return;
    if (start.route && capture?.steps.slice(0, start.steps.length).some(({ status }) => status === 'failed'))
      return this.#queue.abandon(start);
    if (lastStatus(capture) >= 500 && this.deadEnds.has(labelOf(path))) return forget?.();
    // A route that was guessed from the source need not exist, or be a page.
    if (moves.length === 0 && !tried.hasGained && [404, 405].includes(lastStatus(capture))) return;
    const isAimed = isAimedBy(leads, path);
    const isBlind = !tracker.knowsChange || tracker.files().some(({ unmeasured }) => unmeasured.length > 0);
    if (this.#endsAfter(tried) || tried.hasGained || tried.hasTrouble) this.record.finds.add(tried);
    else if ((isWhole || path.endsRefused) && (isBlind || isAimed))
      this.record.onTrust[isAimed ? 'aimed' : 'blind'].push(tried);
    if (candidate.answeredBy) return;
    if (this.context.player.data.mayWrite) for (const wrong of withWrongValues(candidate.path)) this.#queue.add(wrong);
    // The way to a sign-in is played again with a configured account, when nothing is held back.
    if (page && !tried.writes && !capture?.held) this.#noteVisitor(path, page);
    if (!isWhole || !page || tried.endsSession) return;
    // What a visitor can do from there is tried as a visitor.
    if (moves.slice(-1).some(({ control }) => signsOut(control)) && (asksToSignIn(page) || offersSignIn(page))) return;
    const next = tried.writes ? withoutItemNumbers(page, path) : page;
    const hasStored = lastMoveStored(tried, candidate.from);
    const last = moves.at(-1);
    if (hasStored && !typesPassword(last)) this.#queue.revisit(path, next);
    if (hasStored && makesOwnItem(candidate)) this.#maker ??= tried;
    if (hasStored && last && mayMakeItem(last) && !cameBack(last, page)) this.#queue.ground.noteItem(last);
    const twice = hasStored && sentTwice(path);
    if (twice) this.#queue.add(twice);
    this.#queue.extend(path, next);
  }

  /** Has a model try for what is still unseen, from the first page of the first account. */
  async #askModel(): Promise<void> {
    const script = modelScript(this.context, this.warnings);
    if (!script) return;
    const [session] = this.signIns.sessions;
    const start = visit(session?.landing.route ?? this.context.routes[0] ?? '/', session);
    const label = `${start.label} → as a model chose`;
    const { tried, acts } = await this.#scout.try(pathTo({ ...start, label }), script);
    const path = pathTo({ ...start, label, steps: withActs(start.steps, acts) });
    if (tried.hasGained || tried.hasTrouble) this.record.keep({ ...tried, path });
  }

  /** An account's pages start empty, and code that ran on an empty list has shown little. */
  async #showAnItem(): Promise<void> {
    const { tracker, player, routes } = this.context;
    const finds = [...this.record.finds];
    const hasShownEnough = finds.some(({ path, writes }) => writes && path.moves.length > 0);
    if (!player.data.mayWrite || !tracker.editsLogic() || hasShownEnough) return;
    for (let tries = 0; tries < MOST_FORMS && !this.#maker && !this.#scout.stoppedBy; tries++) {
      const candidate = this.#queue.next(tracker.leads(), makesOwnItem);
      if (candidate) await this.#follow(candidate);
    }
    if (!this.#maker) return;
    const changed = finds.flatMap(({ hasGained, page }) => (hasGained && page?.route) || []);
    this.#maker.path = { ...this.#maker.path, thenOpens: [...routes.slice(0, 1), ...changed] };
    this.record.keep(this.#maker);
  }

  /** Tries the `first` paths and then the likeliest. Resolves to how many it tried, if the budget ran out. */
  async #search(first: SearchPath[]): Promise<number | undefined> {
    const { tracker, runner, player } = this.context;
    let [deadline, inVain] = [Infinity, 0];
    for (let tries = 0; !this.endedEarly && !tracker.isSatisfied() && !this.#scout.stoppedBy; tries++) {
      if (tries === LIMITS.reachTries.value || Date.now() > deadline)
        return this.#queue.hasNext(tracker.leads()) ? tries : undefined;
      const path = first.shift();
      const [leads, progress] = [tracker.leads(), tracker.progress()];
      const mayRoam = inVain < MOST_IN_VAIN || !tracker.knowsChange || tracker.isWorthSeeking(runner.run.cells);
      const byEvidence = () => this.#queue.next(leads, (one) => mayRoam || isAimedBy(leads, one.path));
      const forBeingNew = () => (mayRoam && player.data.mayWrite ? this.#queue.nextOnNewGround() : undefined);
      const explores = inVain >= MOST_BY_EVIDENCE && inVain % 2 === 1;
      const [preferred, other] = explores ? [forBeingNew, byEvidence] : [byEvidence, forBeingNew];
      const candidate = path ? { path } : (preferred() ?? other());
      if (!candidate) break;
      await this.#follow(candidate);
      inVain = tracker.progress() > progress ? 0 : inVain + 1;
      const signInAt = Date.now();
      await this.#signIn();
      // What these accounts may not do, another may.
      if (inVain === MOST_IN_VAIN && tracker.isWorthSeeking(runner.run.cells)) await this.#signIn(this.signIns.spare());
      deadline = tries === 0 ? Date.now() + LIMITS.reachMs.value : deadline + Date.now() - signInAt;
    }
    return undefined;
  }

  /** A run that would end unverified is worth a second search, with the accounts that have not been used. */
  async #searchTwice(first: SearchPath[]): Promise<void> {
    const { tracker, runner, routes } = this.context;
    this.#queue.add(missingPage(routes));
    let stoppedAfter = await this.#search(first);
    if (!this.endedEarly && !this.#scout.stoppedBy && tracker.isWorthSeeking(runner.run.cells)) {
      await this.#signIn(this.signIns.spare());
      const more = await this.#search([]);
      stoppedAfter = more && more + (stoppedAfter ?? 0);
    }
    if (stoppedAfter)
      this.warnings.push(`The search for a way to the changed code stopped after ${plural(stoppedAfter, 'path')}.`);
  }

  /** What the project's own tests do is compared in any case. `remembered` paths have led to the changed code before. */
  async run(ofTests: SearchPath[], remembered: SearchPath[]): Promise<void> {
    const { reaches } = this.context;
    for (const { start, page } of startsOf(this.context)) {
      if (page) this.#noteVisitor(pathTo(start), page);
      if (page && page.status < 400) this.#queue.extend(pathTo(start), page);
      else if (!page) this.#queue.add({ path: pathTo(start) });
    }
    await this.#signIn();
    for (const path of this.#scout.stoppedBy ? [] : ofTests) {
      const tried = await this.#trier.try({ path });
      this.record.keep(path.start.saveState ? Object.assign(tried, { writes: true }) : tried);
      if (tried.isWhole && tried.page) this.#queue.extend(pathTo({ ...path.start, saveState: undefined }), tried.page);
    }
    const sessionOf = (user?: string) => this.signIns.sessions.find((one) => one.user === user);
    if (reaches && remembered.some(({ start }) => start.user && !sessionOf(start.user)))
      await this.#signIn(this.signIns.spare());
    // A login's name holds for one run only.
    const first = remembered.flatMap(({ start, moves }) => {
      const session = sessionOf(start.user);
      return start.user && !session
        ? []
        : { start: { ...start, useState: session?.useState ?? start.useState }, moves };
    });
    const goesOn = () => reaches && !this.#scout.stoppedBy && this.endedEarly !== 'broke';
    if (goesOn()) await this.#searchTwice(first);
    if (goesOn())
      for (const path of await queryVisits(this.context, this.record.trail))
        this.record.keep(await this.#trier.try({ path }));
    if (goesOn() && !this.endedEarly) await this.#askModel();
    if (goesOn()) await this.#showAnItem();
    if (goesOn()) for (const one of signedOutVisits(this.context, [...this.record.finds])) this.record.keep(one);
    if (reaches) this.warnings.push(...this.signIns.lockedOut());
    if (this.#scout.stoppedBy) this.warnings.push(this.#scout.stoppedBy);
  }
}
