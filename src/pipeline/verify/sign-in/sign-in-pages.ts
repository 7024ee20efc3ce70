import type { PageControls } from '../../../core/control.ts';
import type { Step } from '../../../core/steps.ts';
import {
  isSignInRoute,
  offersSignIn,
  pathnameOf,
  signInButton,
  signInForm,
  signUpForm,
  sureSignInForm,
} from './recognise.ts';

/** A page that a signed-out visitor has come to. */
export interface VisitedPage {
  label: string;
  /** They lead there from a fresh session. */
  steps: Step[];
  page: PageControls;
  /** The route that was asked for, if that led here instead. */
  guards?: string;
}

/** A page on which one can sign in. */
export interface SignInPage extends VisitedPage {
  /** Its form has to be opened first. */
  isButton: boolean;
  asksUser: boolean;
}

const MOST_PAGES = 3;

const formOn = ({ page, guards }: VisitedPage) => (guards ? signInForm(page) : sureSignInForm(page));

/** The same for a form that stands on every page. */
function identityOf(visited: VisitedPage): string {
  const [{ page }, form] = [visited, formOn(visited)];
  const place = isSignInRoute(page.route) ? pathnameOf(page.route) : '';
  return form ? [place, form.button?.selector, ...form.fields.map(({ selector }) => selector)].join() : '';
}

/** The ways into the app that have been seen. */
export class SignInPages {
  first?: SignInPage;
  readonly #pages: VisitedPage[] = [];
  readonly #tried = new Set<string>();

  add(visited: VisitedPage): void {
    this.#pages.push(visited);
  }

  pageWith(find: (page: PageControls) => unknown): VisitedPage | undefined {
    return this.#pages.find(({ page }) => find(page));
  }

  /** Whether a page offers signing in, and says just what it says to a visitor. */
  isVisitors(page: PageControls | undefined): boolean {
    const isSame = ({ text }: PageControls) => text.join('\n') === page?.text.join('\n');
    return page !== undefined && offersSignIn(page) && this.pageWith(isSame) !== undefined;
  }

  /** The routes that turned a visitor away. */
  get guarded(): string[] {
    const isTurnedAway = ({ page }: VisitedPage) => signInForm(page) || [401, 403].includes(page.status);
    return this.#pages
      .filter(isTurnedAway)
      .flatMap(({ guards, page }) => guards ?? (this.isOwnPage(page.route) ? [] : page.route));
  }

  /** Whether a route is only there to sign in or up. */
  isOwnPage(route: string): boolean {
    const isAt = ({ page }: VisitedPage) => pathnameOf(page.route) === pathnameOf(route);
    return isSignInRoute(route) || (route !== '/' && this.#pages.some((one) => isAt(one) && signUpForm(one.page)));
  }

  /** The likeliest that has not been tried. */
  next(): SignInPage | undefined {
    const rank = (one: VisitedPage) => {
      const form = formOn(one);
      return [form?.password && isSignInRoute(one.page.route), form?.password, form, true].findIndex(Boolean);
    };
    const open = this.#pages.filter(
      (one) => (formOn(one) ?? signInButton(one.page)) && !this.#tried.has(identityOf(one)),
    );
    const [best] = open.sort((one, other) => rank(one) - rank(other));
    if (!best || this.#tried.size === MOST_PAGES) return undefined;
    this.#tried.add(identityOf(best));
    const form = formOn(best);
    const guards = this.#pages.find(({ guards, page }) => guards && signInForm(page))?.guards;
    const signInPage = { ...best, guards, isButton: !form, asksUser: !form || form.user !== undefined };
    this.first ??= signInPage;
    return signInPage;
  }
}
