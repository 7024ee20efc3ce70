import { isDeepStrictEqual } from 'node:util';
import { AnswerComparer } from '../../../compare/traffic/same-answer.ts';
import type { Capture } from '../../../core/capture.ts';
import type { ServedApp } from '../../../core/change.ts';
import type { Chain, Plan, PlannedFlow } from '../../../core/plan.ts';
import type { CaptureWithTraffic, Traffic } from '../../../core/traffic.ts';
import { logDecision } from '../../../host/debug-log.ts';
import type { CapturesByCell } from '../../../store/capture-cache.ts';
import { flowsIn } from '../../plans.ts';
import type { StandIn } from '../../play.ts';
import type { CoverageTracker } from '../coverage-tracker.ts';
import { fatalErrorsIn } from '../findings/server-errors.ts';
import { resendTraffic, shellsIn } from './resend-traffic.ts';

/** After so many passes that had to be given up, every flow is played. */
const MOST_SPOILED = 2;

/** Whether all that it takes and leaves goes through its requests. */
const isSelfContained = ({ useState, saveState, mocks, steps }: PlannedFlow): boolean =>
  !useState && !saveState && mocks.length === 0 && steps.every(({ action }) => action !== 'follow_mail');

const passedPlainly = (capture: Capture | undefined): boolean =>
  capture?.outcome === 'passed' && capture.attempt === 1 && !capture.healed && !capture.fatalErrors;

/** The project's own assertions read the logs of flows that are played apart from them. */
export const maySkipIn = (plan: Plan): boolean =>
  plan.browser.headless && !(plan.parallel && flowsIn(plan).some(({ coversEarlierFlows }) => coversEarlierFlows));

/** The base's capture as the head's, `laterMs` after it was made. */
function copyForHead({ traffic: _, ...capture }: CaptureWithTraffic, laterMs: number): Capture {
  const copy = structuredClone(capture);
  for (const entry of [...copy.steps, ...copy.console, ...copy.requests]) entry.at += laterMs;
  const artifacts = { ...copy.artifacts, serverLog: undefined };
  return { ...copy, side: 'head', unaffected: true, startedAt: copy.startedAt + laterMs, artifacts };
}

/**
 * Spares the head the flows that the change cannot affect. A page does what its answers make it do, so a flow whose
 * requests the head answers as the base did is given the base's capture.
 */
export class FlowSkipper {
  readonly #base: Map<string, CaptureWithTraffic>;
  readonly #answers: AnswerComparer;
  /** The chains that must be played, by their first cell's key. */
  readonly #affected = new Set<string>();
  readonly #firstViewport?: string;
  #isSpoiled = false;
  #spoiledPasses = 0;

  constructor(
    private readonly basePlan: Plan,
    base: CapturesByCell,
    scratch: string,
    private readonly tracker: CoverageTracker,
  ) {
    this.#base = new Map(base);
    this.#answers = new AnswerComparer(scratch);
    this.#firstViewport = basePlan.chains[0]?.viewport.name;
  }

  #trafficOf({ cells }: Chain, app: ServedApp): Traffic | undefined {
    const { traffic } = this.#base.get(cells.at(-1)?.key ?? '') ?? {};
    const isUsable = cells.every(({ key, flow }) => passedPlainly(this.#base.get(key)) && isSelfContained(flow));
    return isUsable && traffic?.origin === new URL(app.url).origin ? traffic : undefined;
  }

  #copiesFor({ cells, viewport }: Chain, { pages }: Traffic): CapturesByCell {
    if (viewport.name === this.#firstViewport)
      for (const [label, page] of Object.entries(pages)) this.tracker.pages.set(label, page);
    const captures = cells.map(({ key }) => [key, this.#base.get(key) as CaptureWithTraffic] as const);
    const laterMs = Date.now() - (captures[0]?.[1].startedAt ?? 0);
    return captures.map(([key, capture]) => [key, copyForHead(capture, laterMs)]);
  }

  /** For one pass of `plan` on the head. */
  standIn(plan: Plan, app: ServedApp): StandIn | undefined {
    const { route } = app;
    if (!route || this.#spoiledPasses === MOST_SPOILED) return undefined;
    // The sides may have been given links of their own.
    for (const [index, chain] of plan.chains.entries())
      if (!isDeepStrictEqual(chain, this.basePlan.chains[index])) this.#affected.add(chain.cells[0]?.key ?? '');
    const shells = shellsIn([...this.#base.values()].flatMap(({ traffic }) => traffic ?? []));
    const pass = { route, answers: this.#answers, assets: new Map(), shells };
    return async (chain, earlier) => {
      const [traffic, key = '', since] = [this.#trafficOf(chain, app), chain.cells[0]?.key, Date.now()];
      if (traffic && !this.#affected.has(key)) {
        const shown = JSON.stringify(chain.cells.map((cell) => this.#base.get(cell.key)?.steps));
        const { difference = fatalErrorsIn(app.log(since))?.[0], askedServer } = await resendTraffic(traffic, {
          ...pass,
          shown,
          earlier,
        });
        if (!difference) return this.#copiesFor(chain, traffic);
        logDecision(`head: ${key} is played, as ${difference}`);
        this.#affected.add(key);
        this.#isSpoiled ||= askedServer;
      }
      // The rest of a spoiled pass only learns which flows to play in the next.
      return this.#isSpoiled ? [] : undefined;
    };
  }

  /** Whether the pass must be done again on fresh data: the server has had requests that a flow will now send again. */
  endPass(): { isSpoiled: boolean } {
    const isSpoiled = this.#isSpoiled;
    this.#isSpoiled = false;
    if (isSpoiled) this.#spoiledPasses++;
    return { isSpoiled };
  }
}
