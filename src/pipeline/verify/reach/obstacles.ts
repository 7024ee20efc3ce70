import type { FlowLog } from '../../../browser/session/flow-log.ts';
import type { PageControls } from '../../../core/control.ts';
import { clip } from '../../../core/text.ts';

export interface PathObstacle {
  /** What stood in the way. */
  what: string;
  remedy: string;
}

const SIGN_IN_ROUTE = /log-?in|sign-?in|log_in|sign_in|auth|session/i;

/** What kept the head's paths from going further. */
export class PathObstacles {
  /** The first write that was held back, other than a form with a password. */
  held?: string;
  #signIn?: string;
  #refusal?: string;

  /** Takes in a flow's requests, and the page on which it ended. */
  note({ held, requests }: FlowLog, page?: PageControls): void {
    const asksPassword = page?.controls.some(({ kind }) => kind === 'password');
    if (page && asksPassword && !SIGN_IN_ROUTE.test(this.#signIn ?? '')) this.#signIn = page.route.split('?')[0];
    if (!asksPassword) this.held ??= [...held].find((one) => / (?:\/|localhost|127\.)/.test(one));
    const refused = requests.find(({ status }) => status === 401 || status === 403);
    if (refused && URL.canParse(refused.url))
      this.#refusal ??= `${refused.method} ${clip(new URL(refused.url).pathname, 80)} answered ${refused.status}`;
  }

  /** The likeliest first. */
  all(): PathObstacle[] {
    const signIn = this.#signIn
      ? `a sign-in on ${clip(this.#signIn, 80)}`
      : this.#refusal && `a refusal (${this.#refusal})`;
    return [
      signIn && { what: signIn, remedy: 'Add a flow that signs in, with an account that may see it, and goes there.' },
      this.held && {
        what: `a write that was held back (${clip(this.held, 80)})`,
        remedy: `Add a flow that sends it, or set "disposable": true in the run-book if the app's data does not matter.`,
      },
    ].filter((one) => typeof one === 'object');
  }
}
