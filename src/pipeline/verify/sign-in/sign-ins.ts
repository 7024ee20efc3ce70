import type { Side } from '../../../core/capture.ts';
import type { PageControls } from '../../../core/control.ts';
import { LIMITS } from '../../../core/limits.ts';
import { clip } from '../../../core/text.ts';
import { SavedLogins } from '../../../store/logins.ts';
import type { RecordedPage } from '../forms/fill-form.ts';
import { wrongPassword } from '../reach/mistakes.ts';
import { labelOf, type PathCandidate, type PathStart, pathTo, visit, withActs } from '../reach/path.ts';
import type { PageScript, Scout, TriedPath } from '../reach/scout.ts';
import { type SignInOutcome, signIn, signUp } from './account-forms.ts';
import { administratorOf, configuredAccounts, foundAccounts } from './accounts.ts';
import type { Account } from './credentials.ts';
import { findAccounts, userOf } from './find-accounts.ts';
import { asksToSignIn, offersSignIn, pathnameOf, signUpButton, signUpForm } from './recognise.ts';
import { type SignInPage, SignInPages } from './sign-in-pages.ts';

/** An account that the head has let in. */
export interface SignedIn {
  user: string;
  /** The login that paths start from; absent if the app forgets it when a page loads. */
  useState?: string;
  /** The paths that make the account and sign in, in order. A saved login has none. */
  entry: FormAttempt[];
  landing: PageControls;
  /** Whether the user has given it, so that its pages are compared even if the change has been seen. */
  isGiven: boolean;
  /** Its sign-in with a wrong password. */
  mistyped?: PathCandidate;
}

/** One try at a form, which can be made again on either side. */
export interface FormAttempt {
  tried: TriedPath;
  again(side: Side): Promise<{ tried: TriedPath; worked: boolean }>;
}

export interface RefusedSignIn {
  /** The last is the one that failed. */
  entry: FormAttempt[];
  said?: string;
  isGiven: boolean;
}

/** Gets into the app: with a saved login, a configured account, one that the project writes down, or a new one. */
export class SignIns {
  readonly sessions: SignedIn[] = [];
  readonly pages = new SignInPages();
  /** Tries that began no session, and met an error or changed code that is worth comparing. */
  readonly toCompare: TriedPath[] = [];
  readonly refusals: RefusedSignIn[] = [];
  #found?: Account[];
  #states = 0;
  /** They do not count against the accounts that the project gives. */
  readonly #spares = new Set<SignedIn>();
  #hasSignedUp = false;
  #hasTriedAdministrator = false;

  constructor(readonly scout: Scout) {}

  /** Plays a script on a sign-in page. Its steps become a path that can be played with no script. */
  async #attempt<Result>(start: PathStart, script: PageScript<Result>, works: (result?: Result) => boolean) {
    const once = async (side: Side) => {
      const { tried, acts, result, forget } = await this.scout.try(pathTo(start), script, side);
      const path = pathTo({ ...start, steps: withActs(start.steps, acts) });
      return { tried: { ...tried, path, writes: true }, worked: works(result), result, forget };
    };
    const { tried, worked, result, forget } = await once('head');
    const isBroken = (tried.page?.status ?? 0) >= 500 || tried.capture?.console.some(({ uncaught }) => uncaught);
    if (!worked && tried.hasTrouble && isBroken) this.toCompare.push(tried);
    else if (!worked) forget();
    return { attempt: { tried, again: once }, result };
  }

  /** A login is saved only from a sound page. */
  async #leave(actor: RecordedPage, landing: PageControls | undefined): Promise<void> {
    const [url = '/'] = this.scout.context.routes;
    if (landing?.status === 404) await actor.act({ step: { action: 'navigate', url } });
  }

  async #signIn(signInPage: SignInPage, account: Account, isGiven: boolean, before: FormAttempt[] = []) {
    const user = userOf(account);
    const label = `${signInPage.label} → sign in as ${user}`;
    if (
      this.sessions.some((one) => one.user === user && (isGiven || one.entry.at(-1)?.tried.path.start.label === label))
    )
      return undefined;
    if (isGiven) this.scout.context.player.exempt.push(label);
    const start = { label, steps: signInPage.steps, saveState: `looksee-account-${++this.#states}` };
    const script = async (actor: RecordedPage) => {
      const outcome = await signIn(actor, account);
      await this.#leave(actor, outcome?.landing);
      return outcome;
    };
    const { attempt, result } = await this.#attempt(start, script, (outcome) => Boolean(outcome?.landing));
    const mistyped = wrongPassword(attempt.tried.path.start, account.password);
    const entry = [...before, attempt];
    if (result && !result.landing) this.refusals.push({ entry, said: result.said, isGiven });
    if (this.pages.isVisitors(result?.landing)) {
      // Some apps look the same to one who is signed in. Whether this one does, the base must show.
      const again = async (side: Side) => {
        const next = await attempt.again(side);
        const { landing } = next.result ?? {};
        return { ...next, worked: landing !== undefined && !offersSignIn(landing) };
      };
      this.refusals.push({ entry: [...before, { ...attempt, again }], isGiven });
    }
    const session = result?.landing && (await this.#keep({ user, entry, isGiven, mistyped }));
    if (session && !session.useState) await this.#loadAgain(session, start, script);
    return session;
  }

  /** A login that is lost when the page loads again counts as refused, since the base may keep it. */
  async #loadAgain(session: SignedIn, { label, steps }: PathStart, signingIn: PageScript<SignInOutcome | undefined>) {
    const { entry, isGiven } = session;
    const start = { label: `${label} → load the page again`, steps };
    if (isGiven) this.scout.context.player.exempt.push(start.label);
    const staysIn = async (actor: RecordedPage) => {
      const { landing } = (await signingIn(actor)) ?? {};
      if (!landing) return undefined;
      await actor.act({ step: { action: 'navigate', url: landing.route } });
      const page = await actor.look();
      return page && page.status < 400 && !this.seemsSignedOut({ landing }, page);
    };
    const { attempt, result } = await this.#attempt(start, staysIn, Boolean);
    if (result === false) this.refusals.push({ entry: entry.with(-1, attempt), isGiven });
    if (result && (attempt.tried.hasGained || attempt.tried.hasTrouble)) this.toCompare.push(attempt.tried);
  }

  async #keep(entered: Omit<SignedIn, 'landing'>): Promise<SignedIn | undefined> {
    const { page: landing, path } = (entered.entry.at(-1) as FormAttempt).tried;
    if (!landing) return undefined;
    const session: SignedIn = { ...entered, useState: path.start.saveState, landing };
    if (!(await this.holds(session))) session.useState = undefined;
    return this.#add(session);
  }

  #add(session: SignedIn): SignedIn {
    this.sessions.push(session);
    this.scout.context.tracker.obstacles.signedInAs(session.user);
    return session;
  }

  async #signUp(signInPage: SignInPage | undefined): Promise<SignedIn | undefined> {
    const offer = this.pages.pageWith(signUpForm) ?? this.pages.pageWith(signUpButton);
    if (!offer || this.#hasSignedUp) return undefined;
    this.#hasSignedUp = true;
    const start = {
      label: `${offer.label} → sign up`,
      steps: offer.steps,
      saveState: `looksee-account-${++this.#states}`,
    };
    const { attempt, result } = await this.#attempt(start, signUp, Boolean);
    if (!result) return undefined;
    const signedIn = signInPage && (await this.#signIn(signInPage, result.account, false, [attempt]));
    const entered = { user: userOf(result.account), entry: [attempt], isGiven: false };
    const session = signedIn ?? (result.landing && (await this.#keep(entered)));
    // An account that must wait for approval has still been made, perhaps by the changed code.
    if (!session && attempt.tried.hasGained) this.toCompare.push(attempt.tried);
    return session;
  }

  async *#saved(signInPage: SignInPage): AsyncGenerator<SignedIn> {
    for (const name of await new SavedLogins(this.scout.context.runner.project.workDir).names()) {
      if (this.sessions.some(({ useState }) => useState === name)) continue;
      const session = { user: `the login "${name}"`, useState: name, entry: [], isGiven: true };
      const { tried, forget } = await this.scout.try(
        pathTo(visit(signInPage.guards ?? this.scout.context.routes[0] ?? '/', session)),
      );
      forget();
      if (!tried.page || !tried.isWhole || asksToSignIn(tried.page) || offersSignIn(tried.page)) continue;
      yield this.#add({ ...session, landing: tried.page });
    }
  }

  #wantsMore(): boolean {
    return !this.scout.stoppedBy && (this.sessions.length === 0 || !this.scout.context.tracker.isSatisfied());
  }

  async *#through(signInPage: SignInPage): AsyncGenerator<SignedIn | undefined> {
    const { config, tracker, player, reaches } = this.scout.context;
    if (reaches) yield* this.#saved(signInPage);
    for (const account of configuredAccounts(config)) yield await this.#signIn(signInPage, account, true);
    if (!reaches || !player.data.mayWrite) return;
    this.#found ??= await foundAccounts(tracker, player.data);
    const shown = findAccounts(new Map([['README', signInPage.page.text.join('\n')]]));
    const fits = ({ email, name }: Account) => (signInPage.asksUser ? (email ?? name) : true);
    const refused = this.refusals.length;
    for (const account of [...shown, ...this.#found].filter(fits).slice(0, 2 * LIMITS.refusedAccounts.value)) {
      const hasEnough = this.sessions.length - this.#spares.size >= LIMITS.signedInAccounts.value;
      if (!this.#wantsMore() || hasEnough || this.refusals.length - refused >= LIMITS.refusedAccounts.value) break;
      if (player.data.mayWrite) yield await this.#signIn(signInPage, account, false);
    }
  }

  #asSpare(session: SignedIn): SignedIn {
    this.#spares.add(session);
    return session;
  }

  /** Yields accounts that are made for the search: a newcomer, and then the framework's administrator. */
  async *spare(): AsyncGenerator<SignedIn> {
    const { player, reaches, tracker } = this.scout.context;
    const mayMake = () => reaches && player.data.mayWrite && this.#wantsMore();
    const newcomer = mayMake() && (await this.#signUp(this.pages.first));
    if (newcomer) yield this.#asSpare(newcomer);
    const [page, account] = [this.pages.first, administratorOf(tracker.runbook)];
    if (!page || !account || !mayMake() || this.#hasTriedAdministrator) return;
    this.#hasTriedAdministrator = true;
    const administrator = await this.#signIn(page, account, false);
    if (administrator) yield this.#asSpare(administrator);
  }

  async *#ifLockedOut(): AsyncGenerator<SignedIn> {
    if (this.sessions.length > 0) return;
    const { value } = await this.spare().next();
    if (value) yield value;
  }

  /** Tries the pages that have not been tried, and yields each account that gets in. */
  async *open(): AsyncGenerator<SignedIn> {
    while (this.#wantsMore()) {
      const signInPage = this.pages.next();
      if (!signInPage) return yield* this.#ifLockedOut();
      if (signInPage.isButton && this.sessions.length > 0) continue;
      for await (const session of this.#through(signInPage)) if (session) yield session;
    }
  }

  /** A warning, if the app has a sign-in that nobody has got past. */
  lockedOut(): string[] {
    const { first } = this.pages;
    if (!first || first.isButton || this.sessions.length > 0) return [];
    const place = clip(pathnameOf(first.page.route), 80);
    return [
      `No account got past the sign-in on ${place}, so the pages behind it were not crawled. Give one as "signIn".`,
    ];
  }

  seemsSignedOut({ landing }: Pick<SignedIn, 'landing'>, page: PageControls | undefined): boolean {
    return page !== undefined && (asksToSignIn(page) || (offersSignIn(page) && !offersSignIn(landing)));
  }

  /** Whether the account's login still opens the page that signing in led to. */
  async holds(session: SignedIn): Promise<boolean> {
    const { tried, forget } = await this.scout.try(pathTo(visit(session.landing.route, session)));
    forget();
    return !this.seemsSignedOut(session, tried.page);
  }

  /** Signs in once more, on fresh data if a path has done away with the account. Resolves to whether it took that. */
  async renew({ entry }: SignedIn): Promise<boolean> {
    if ((await entry.at(-1)?.again('head'))?.worked !== false) return false;
    this.scout.startAfresh('head');
    for (const { again } of this.sessions.flatMap((one) => one.entry)) await again('head');
    return true;
  }

  /** Each path of the entries by its label, as the base needs it played. */
  async entriesOnBase(): Promise<Map<string, TriedPath>> {
    const entries = new Map<string, TriedPath>();
    this.scout.startAfresh('base');
    for (const { again } of this.sessions.flatMap(({ entry }) => entry)) {
      const { tried, worked } = await again('base');
      if (worked) entries.set(labelOf(tried.path), tried);
    }
    return entries;
  }
}
