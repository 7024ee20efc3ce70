import type { PageReading } from '../../core/capture.ts';
import { type Observation, OK } from '../failure.ts';
import type { FlowContext } from '../flow/flow-context.ts';
import type { SeenText } from './handler.ts';
import { unexpectedFailures } from './logs.ts';
import { isBadNews, isGoodNews } from './tone.ts';

/** A message's exit animation may run this long after its timer. */
const EXIT_MS = 1200;
/** A change this soon after a timer is that timer's own work. */
const SAME_TASK_MS = 2;

const wordsOf = (line: string): string => line.replace(/[\d\s.,:]+/g, ' ').trim();

/**
 * Tells a message that was shown and timed out, which counts, from a state that the app took back, which does not.
 * It is given every look at one assertion, from the flow's last input on.
 */
export class MessageWatch {
  #seen?: SeenText & { at: number; url: string };
  /** What the page showed the last time that the message was on it. */
  #shownWith?: PageReading;
  #fate?: 'expired' | 'retracted';

  constructor(private readonly ctx: FlowContext) {}

  async judge(look: Observation<SeenText | undefined>): Promise<Observation<unknown>> {
    const ctx = this.ctx;
    if (look.ok) {
      if (look.value && (!this.#seen || this.#fate))
        this.#seen = { ...look.value, at: Date.now(), url: ctx.page.url() };
      this.#fate = undefined;
      const mayLeave = ctx.activity.work({ horizonMs: 60_000, patienceMs: 60_000 });
      if (mayLeave && (!this.#shownWith || !ctx.activity.unchanged)) await this.#noteCompany();
      return look;
    }
    if (!this.#seen) return look;
    if (this.#fate !== 'retracted') {
      const reading = await ctx.ask('reading');
      const news = this.#news(reading);
      this.#fate ??= (await this.#leftByItself(news, look.animated)) ? 'expired' : 'retracted';
      if (this.#wentWrong(news) || this.#wasUndone(reading)) this.#fate = 'retracted';
    }
    if (this.#fate === 'expired') return OK;
    return { ...look, failure: { ...look.failure, summary: `${look.failure.summary} It was there, then taken back.` } };
  }

  async #noteCompany(): Promise<void> {
    const reading = await this.ctx.ask('reading');
    if (this.#isIn(reading) || !this.#seen?.text) this.#shownWith = reading;
  }

  #isIn(reading: PageReading | undefined): boolean {
    const comparable = (text: string) => text.toLowerCase().replace(/\s+/g, '');
    const text = comparable(this.#seen?.text ?? '');
    return text !== '' && comparable(reading?.text.join('') ?? '').includes(text);
  }

  /** The lines that were on the page neither before the input nor beside the message. */
  #news({ text }: PageReading): string[] {
    const known = [...(this.ctx.beforeInput?.text ?? []), ...(this.#shownWith?.text ?? [])].map(wordsOf);
    const old = new Set(known);
    // What shared a line with the message stands alone once the message has gone.
    return text.map(wordsOf).filter((line) => line && !old.has(line) && !known.some((one) => one.includes(line)));
  }

  async #leftByItself(news: string[], animated = false): Promise<boolean> {
    const ctx = this.ctx;
    const { kind, url } = this.#seen as SeenText & { url: string };
    const isUnmarked = kind === 'plain' || kind === 'label';
    const answeredInput = ctx.beforeInput !== undefined && !this.#isIn(ctx.beforeInput);
    if (kind === 'content' || (isUnmarked && !answeredInput)) return false;
    if (ctx.page.url() !== url) return answeredInput && ctx.beforeInput?.url === url;
    if (news.length > 0 && (isUnmarked || news.length === 1)) return false;

    const { now, probe, reshapedAt } = await ctx.ask('activity');
    if (animated || !probe) return animated;
    // On a page that polls, an unrelated answer may come between the timer and this look.
    const doneAt = Math.max(probe.lastExpiryAt, probe.expiryDoneAt);
    if (reshapedAt >= probe.lastExpiryAt && reshapedAt - doneAt < SAME_TASK_MS) return true;
    const sinceExpiry = now - probe.lastExpiryAt;
    const sinceAnswer = Math.min(Date.now() - ctx.session.recorder.lastAnswerAt, now - probe.lastMessageAt);
    return probe.lastExpiryAt >= 0 && sinceExpiry < EXIT_MS && sinceExpiry <= sinceAnswer;
  }

  /** A message leaves a gap. A state gives way to the one before it, to another number, or to an empty page. */
  #wasUndone({ text: lines, url }: PageReading): boolean {
    const { kind, text = '' } = this.#seen ?? {};
    const company = this.#shownWith;
    if (!company || company.url !== url) return false;
    if (lines.length === 0) return company.text.length > 1;
    const words = wordsOf(text).toLowerCase();
    if (/\d/.test(text) && kind !== 'notice' && lines.some((line) => wordsOf(line).toLowerCase().includes(words)))
      return true;
    const beside = company.text.map(wordsOf);
    return (
      kind === 'plain' &&
      lines.map(wordsOf).some((line) => !beside.some((one) => one.includes(line)) && this.#stoodBefore(line))
    );
  }

  #stoodBefore(words: string): boolean {
    return this.ctx.beforeInput?.text.some((line) => wordsOf(line) === words) ?? false;
  }

  #wentWrong(news: string[]): boolean {
    const ctx = this.ctx;
    const { at = 0, url, text = '' } = this.#seen ?? {};
    const { hostname } = new URL(ctx.shared.baseUrl);
    const refused = unexpectedFailures(ctx).some(
      (request) =>
        // A refusal can come before the first look, and then only the words tell a boast from a report of it.
        ((ctx.session.recorder.answeredAt.get(request) ?? request.at + request.durationMs) > at ||
          (request.at >= ctx.inputAt && request.method !== 'GET' && isGoodNews(text))) &&
        /^(?:fetch|xhr|document)$/.test(request.resourceType) &&
        new URL(request.url).hostname === hostname,
    );
    const crashed = ctx.log.errors.some((error) => error.uncaught && error.at > at);
    // A page that the message led on to has text of its own, so only its start is read as news.
    const told = ctx.page.url() === url ? news : [new URL(ctx.page.url()).pathname, ...news.slice(0, 3)];
    return refused || crashed || told.some(isBadNews);
  }
}
