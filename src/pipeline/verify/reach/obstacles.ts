import type { FlowLog } from '../../../browser/session/flow-log.ts';
import type { AnsweredRequest } from '../../../compare/coverage/route-leads.ts';
import { type Capture, type ConsoleEntry, couldWrite, type RequestEntry } from '../../../core/capture.ts';
import type { PageControls } from '../../../core/control.ts';
import { clip } from '../../../core/text.ts';
import { asksToSignIn, isSignInRoute, pathnameOf } from '../sign-in/recognise.ts';

export interface PathObstacle {
  /** What stood in the way. */
  what: string;
  remedy: string;
}

const GIVE_ACCOUNT =
  'Give an account that may see it as "signIn" in the configuration, or show the way with --steps or a flow that signs in.';
const TURNED_AWAY = new Set([0, 401, 403, 404, 405]);

/** The requests that got as far as a handler. One that only reads, and is sent on to a sign-in, did not. */
export function answeredIn({ requests }: Capture): AnsweredRequest[] {
  const sent = requests.filter(({ url, mocked }) => !mocked && URL.canParse(url));
  return sent.flatMap((request, at) => {
    const { method, status, url, resourceType } = request;
    const next = Math.floor(status / 100) === 3 && sent.slice(at + 1).find((one) => one.resourceType === resourceType);
    const isSentToSignIn = next && status !== 304 && !couldWrite(request) && isSignInRoute(new URL(next.url).pathname);
    return TURNED_AWAY.has(status) || isSentToSignIn ? [] : { method, pathname: new URL(url).pathname };
  });
}

/** The address of a script that never arrived, where the page then lacked a name. */
function missedScript(requests: RequestEntry[], errors: ConsoleEntry[]): string | undefined {
  const [name] = errors.flatMap(({ text }) => /ReferenceError: (\S+) is not defined/.exec(text)?.[1] ?? []);
  const lost = requests.filter(({ resourceType, outcome }) => resourceType === 'script' && outcome === 'dropped');
  const script = name && (lost.find(({ url }) => url.toLowerCase().includes(name.toLowerCase())) ?? lost[0]);
  return script ? clip(script.url.replace(/^\w+:\/\/|\?.*/g, ''), 80) : undefined;
}

/** What kept the head's paths from going further. */
export class PathObstacles {
  /** The first write that was held back, other than a form with a password. */
  held?: string;
  readonly #users: string[] = [];
  #signIn?: string;
  #refusal?: string;
  #lostScript?: string;

  /** What turned a signed-out visitor away no longer stands in the way. */
  signedInAs(user: string): void {
    if (this.#users.push(user) === 1) this.#refusal = undefined;
  }

  /** Takes in a flow's requests, and the page on which it ended. */
  note({ held, requests, errors }: FlowLog, page?: PageControls): void {
    this.#lostScript ??= missedScript(requests, errors);
    const asksPassword = page?.controls.some(({ kind }) => kind === 'password');
    if (page && asksToSignIn(page) && !isSignInRoute(this.#signIn ?? '')) this.#signIn = pathnameOf(page.route);
    if (!asksPassword) this.held ??= [...held].find((one) => / (?:\/|localhost|127\.)/.test(one));
    const isRefusal = (status: number) => status === 403 || (status === 401 && this.#users.length === 0);
    const refused = requests.find(({ status }) => isRefusal(status));
    if (refused && URL.canParse(refused.url))
      this.#refusal ??= `${refused.method} ${clip(new URL(refused.url).pathname, 80)} answered ${refused.status}`;
  }

  /** The likeliest first. */
  all(): PathObstacle[] {
    const users = this.#users.length > 0 && `signed in as ${clip([...new Set(this.#users)].join(', '), 100)}`;
    const refusal = this.#refusal && [`a refusal (${this.#refusal})`, users].filter(Boolean).join(', ');
    const signIn = (!users && this.#signIn && `a sign-in on ${clip(this.#signIn, 80)}`) || refusal;
    const known = [
      signIn && { what: signIn, remedy: GIVE_ACCOUNT },
      this.held && {
        what: `a write that was held back (${clip(this.held, 80)})`,
        remedy: `Add a flow that sends it, or set "disposable": true in the run-book if the app's data does not matter.`,
      },
      this.#lostScript && {
        what: `perhaps a script that did not load (${this.#lostScript})`,
        remedy: 'Run where that host can be reached, or serve the script from the app. Or show the way with --steps.',
      },
    ].filter((one) => typeof one === 'object');
    return known.length === 0 && users
      ? [{ what: `perhaps the role (${users}), or no page leads there`, remedy: GIVE_ACCOUNT }]
      : known;
  }
}
