import type { Frame, Page } from 'playwright-core';
import type { PageReading } from '../../core/capture.ts';
import type { Context } from '../../core/context.ts';
import type { MailReader } from '../../core/mail.ts';
import type { PlannedFlow } from '../../core/plan.ts';
import type { Secrets } from '../../core/secrets.ts';
import { type Quote, quoter } from '../failure.ts';
import type { Questions } from '../inpage/inspector/questions.ts';
import { askInspector, type InspectorAnswer, type InspectorQuery, SHORTEST_SILENCE_MS } from '../inspect/ask.ts';
import type { AppAccess } from '../session/fetch-from-app.ts';
import type { FlowLog } from '../session/flow-log.ts';
import type { BrowserSession } from '../session/session.ts';
import { PageActivity } from '../waiting/activity.ts';

/** What every flow of a run shares. */
export interface FlowEnvironment extends Pick<Context, 'cwd' | 'signal' | 'emit'>, AppAccess {
  secrets: Secrets;
  /** A private folder for artifacts that are not yet redacted. */
  scratch: string;
  readMail?: MailReader;
}

/** One flow, being played. Steps, assertions and diagnosis all work through it. */
export class FlowContext {
  readonly activity: PageActivity;
  readonly quote: Quote;
  /** When the current step, or the assertions, run out of time. */
  deadline = 0;
  /** What the page showed just before the latest input. */
  beforeInput?: PageReading;
  /** When the latest input began. */
  inputAt = 0;
  /** The logs that the assertions answer for. */
  logs: FlowLog[];

  constructor(
    readonly shared: FlowEnvironment,
    readonly session: BrowserSession,
    readonly flow: PlannedFlow,
    /** This attempt's folder, from the run's. */
    readonly folder: string,
  ) {
    this.activity = new PageActivity(session);
    this.quote = quoter((text) => shared.secrets.redact(text));
    this.logs = [session.recorder.log];
  }

  get page(): Page {
    return this.session.page;
  }

  get log(): FlowLog {
    return this.session.recorder.log;
  }

  remainingMs(): number {
    return Math.max(0, this.deadline - Date.now());
  }

  /** The time that a call into the page may take before the page counts as silent. */
  patienceMs(): number {
    return Math.max(this.remainingMs(), SHORTEST_SILENCE_MS);
  }

  ask<Name extends keyof Questions>(
    name: Name,
    query: InspectorQuery<Name> & { frame?: Frame } = {},
  ): Promise<InspectorAnswer<Name>> {
    return this.#inOpenTab(() =>
      askInspector(query.frame ?? this.page.mainFrame(), name, { timeoutMs: this.patienceMs(), ...query }),
    );
  }

  look(): Promise<void> {
    return this.#inOpenTab(() => this.activity.look(this.patienceMs()));
  }

  /** A pop-up may close itself in mid-question, which then goes to the tab before it. */
  async #inOpenTab<Value>(question: () => Promise<Value>): Promise<Value> {
    const { page } = this;
    try {
      return await question();
    } catch (error) {
      if (this.page === page) throw error;
      return question();
    }
  }

  /** A message with the place in the source that it is about, if that is known. */
  withSource(message: string, source: string | undefined): string {
    return source ? `${message} (${this.quote(source)})` : message;
  }

  /** An address as short as it can be: without the origin, if that is the app's. */
  shortUrl(url: string, length = 120): string {
    const { origin } = new URL(this.shared.baseUrl);
    return this.quote(url.startsWith(`${origin}/`) ? url.slice(origin.length) : url, length);
  }
}
