import { Resender, type ResentAnswer } from '../../../browser/session/resend.ts';
import { BuildNames } from '../../../compare/traffic/build-names.ts';
import { AnswerComparer } from '../../../compare/traffic/same-answer.ts';
import type { Capture } from '../../../core/capture.ts';
import type { ServedApp } from '../../../core/change.ts';
import type { Chain, Plan, PlannedFlow } from '../../../core/plan.ts';
import type { CaptureWithTraffic, RecordedRequest, Traffic } from '../../../core/traffic.ts';
import { isAsset, requestMayWrite } from '../../../core/writes.ts';
import { logDecision, swallow } from '../../../host/debug-log.ts';
import type { CapturesByCell } from '../../../store/capture-cache.ts';
import { flowsIn } from '../../plans.ts';
import type { StandIn } from '../../play.ts';
import type { CoverageTracker } from '../coverage-tracker.ts';
import { fatalErrorsIn } from '../findings/server-errors.ts';

/** After so many passes that had to be given up, every flow is played. */
const MOST_SPOILED = 2;

const writes = ({ method, url }: RecordedRequest): boolean => requestMayWrite(method, url);
const isFile = ({ method, answer }: RecordedRequest): boolean => method === 'GET' && 'last-modified' in answer.headers;

/** Whether all that it takes and leaves goes through its requests. */
const isSelfContained = ({ useState, saveState, mocks, steps }: PlannedFlow): boolean =>
  !useState && !saveState && mocks.length === 0 && steps.every(({ action }) => action !== 'follow_mail');

/** The project's own assertions read the logs of flows that are played apart from them. */
export const maySkipIn = (plan: Plan): boolean =>
  plan.browser.headless && !(plan.parallel && flowsIn(plan).some(({ coversEarlierFlows }) => coversEarlierFlows));

/** A flow's own requests, sent to the head one by one until an answer is not the base's. */
class Resending {
  readonly sent: RecordedRequest[] = [];
  readonly names = new BuildNames();

  constructor(
    private readonly resender: Resender,
    private readonly answers: AnswerComparer,
    private readonly assets: Map<string, Promise<ResentAnswer>>,
  ) {}

  async getsSame(request: RecordedRequest): Promise<boolean> {
    const url = this.names.forHead(request.url);
    const answer = this.assets.get(`${request.method} ${url}`) ?? this.resender.send({ ...request, url });
    if (isFile(request) && isAsset(url)) this.assets.set(`GET ${url}`, answer);
    this.sent.push(request);
    return (await answer.then((head) => this.answers.isSame(request, head, this.names)).catch(swallow)) ?? false;
  }
}

/**
 * Spares the head the flows that the change cannot affect. A page is a function of the answers that it gets, so a flow
 * whose requests the head answers as the base did is given the base's capture.
 */
export class FlowSkipper {
  readonly #base: Map<string, CaptureWithTraffic>;
  readonly #answers: AnswerComparer;
  /** The chains that must be played, by their first cell's key. */
  readonly #affected = new Set<string>();
  /** Those among them whose requests have reached more than files in this pass. */
  readonly #asked = new Set<string>();
  #hasWrittenInVain = false;
  #spoiled = 0;

  constructor(
    base: CapturesByCell,
    scratch: string,
    private readonly tracker: CoverageTracker,
  ) {
    this.#base = new Map(base);
    this.#answers = new AnswerComparer(scratch);
  }

  #trafficOf({ cells }: Chain, app: ServedApp): Traffic | undefined {
    const captures = cells.map(({ key }) => this.#base.get(key));
    const isPlain = (one?: Capture) =>
      one?.outcome === 'passed' && one.attempt === 1 && !one.healed && !one.fatalErrors;
    const { traffic } = captures.at(-1) ?? {};
    const isUsable = captures.every(isPlain) && cells.every(({ flow }) => isSelfContained(flow));
    return isUsable && traffic?.origin === new URL(app.url).origin ? traffic : undefined;
  }

  /** Why the chain must be played, if it must. */
  async #differenceIn(chain: Chain, { requests }: Traffic, resending: Resending, earlier: () => Promise<unknown>) {
    for (const request of requests) {
      // A write that takes no time would overtake the flows before it.
      if (writes(request)) await earlier();
      if (this.#hasWrittenInVain) return undefined;
      if (!(await resending.getsSame(request))) return `${request.method} ${request.url} is answered otherwise`;
    }
    const shown = JSON.stringify(chain.cells.map(({ key }) => this.#base.get(key)?.steps));
    return resending.names.replaced.some((name) => shown.includes(name)) ? "it shows a file's name" : undefined;
  }

  /** For one pass on the head. */
  async open(app: ServedApp): Promise<({ standIn: StandIn } & AsyncDisposable) | undefined> {
    if (!app.route || this.#spoiled === MOST_SPOILED) return undefined;
    const [resender, assets] = [await Resender.open(app.route), new Map()];
    const standIn: StandIn = async (chain, earlier) => {
      const [traffic, key = ''] = [this.#trafficOf(chain, app), chain.cells[0]?.key];
      const unplayed = () => (this.#hasWrittenInVain ? [] : undefined);
      if (!traffic || this.#affected.has(key)) return unplayed();
      const [resending, since] = [new Resending(resender, this.#answers, assets), Date.now()];
      const difference =
        (await this.#differenceIn(chain, traffic, resending, earlier)) ?? fatalErrorsIn(app.log(since))?.[0];
      if (!difference) return unplayed() ?? this.#copiesFor(chain, traffic);
      logDecision(`head: ${key} is played, as ${difference}`);
      this.#affected.add(key);
      if (!resending.sent.every(isFile)) this.#asked.add(key);
      this.#hasWrittenInVain ||= resending.sent.some(writes);
      return unplayed();
    };
    return { standIn, [Symbol.asyncDispose]: () => resender[Symbol.asyncDispose]() };
  }

  #copiesFor({ cells }: Chain, { pages }: Traffic): CapturesByCell {
    for (const [label, page] of Object.entries(pages)) this.tracker.pages.set(label, page);
    return cells.map(({ key }) => {
      const { traffic: _, ...capture } = this.#base.get(key) as CaptureWithTraffic;
      const artifacts = { ...capture.artifacts, serverLog: undefined };
      return [key, { ...structuredClone(capture), artifacts, side: 'head', unaffected: true }];
    });
  }

  /**
   * Whether the pass must be done again on fresh data, since a flow that was played had some of its requests sent before.
   * A read counts too where it has moved the server's dice on, or may be why a flow failed.
   */
  isSpoiled(captures: CapturesByCell, wereDiceThrown: boolean): boolean {
    const hasFailed = captures.some(([, { outcome }]) => outcome !== 'passed');
    const isSpoiled = this.#hasWrittenInVain || (this.#asked.size > 0 && (wereDiceThrown || hasFailed));
    this.#asked.clear();
    this.#hasWrittenInVain = false;
    if (isSpoiled) this.#spoiled++;
    return isSpoiled;
  }
}
