import path from 'node:path';
import type { Capture, Side } from '../../core/capture.ts';
import { type Defect, INTERRUPTED, toDefect } from '../../core/defect.ts';
import { defectRow } from '../../core/defect-codes.ts';
import type { Healer } from '../../core/healing.ts';
import type { Login, LoginStore } from '../../core/login.ts';
import type { Chain, PlannedCell, PlannedFlow } from '../../core/plan.ts';
import { describeStepTarget } from '../../core/steps.ts';
import type { Touched } from '../../core/touched.ts';
import type { CaptureWithTraffic } from '../../core/traffic.ts';
import { swallow } from '../../host/debug-log.ts';
import { type Handover, StateTour } from '../capture/states/state-tour.ts';
import { TrafficWatch } from '../capture/traffic-watch.ts';
import { PageSilent, SHORTEST_SILENCE_MS, withinLimit } from '../inspect/ask.ts';
import type { BrowserLease } from '../launch/pool.ts';
import { isTimeout } from '../playwright.ts';
import { FlowLog } from '../session/flow-log.ts';
import { addMocks } from '../session/routes.ts';
import { BrowserSession, type SessionOptions } from '../session/session.ts';
import { appUrlOf, openFirstPage } from './first-page.ts';
import { FlowContext, type FlowEnvironment } from './flow-context.ts';
import { type FlowResult, type FlowStart, playFlow } from './play-flow.ts';

/** Where a session waits between two chains. Its keeper ends it. */
export interface SessionKeeper {
  session?: BrowserSession;
}

export interface ChainOptions
  extends Pick<FlowStart, 'camera' | 'ffmpeg' | 'explorer' | 'improviser'>,
    Pick<SessionOptions, 'coverageSink' | 'restraint' | 'skipsTrace'> {
  /** The healer for flows in assisted mode, at a viewport. */
  healer?(viewport: string): Healer;
  /** With it, the screens are also shown in the states that a change touches. */
  touched?: Touched;
  /** With it, a flow that is alone in its session and not among these cells is played only for the data that it leaves. */
  pictured?: ReadonlySet<string>;
  /** With it, the chain's last capture has its traffic, where that could be recorded. */
  recordsTraffic?: boolean;
  shared: FlowEnvironment;
  lease: BrowserLease;
  logins: LoginStore;
  side: Side;
  /** Where its files go, from the run's folder. */
  folder: string;
  round: number;
  /** Whether a chain's first visit is to `baseUrl` even if its first step goes elsewhere. */
  visitsBaseFirst: boolean;
  /** The logs of the flows so far, kept when the project's own assertions will answer for them. */
  earlierLogs?: FlowLog[];
  /** Takes a last look at a flow's page, before the session moves on. */
  inspect?(ctx: FlowContext): Promise<void>;
  /** With it, the chain goes on in the kept session, if there is one, and leaves its own open. */
  keeper?: SessionKeeper;
  record(key: string, capture: Capture): void;
}

const BROWSER_DIED: Defect = {
  code: 'browser_died',
  message: 'The browser, or its tab, died during the flow.',
  hint: 'Run it again. If it recurs, the machine may be short of memory.',
};

const FROZE_IN_A_STATE: Defect = {
  code: 'limit_exceeded',
  message: 'The flow passed, but its page stopped answering when it was resized, scrolled or pointed at.',
  hint: 'Look for a loop in what listens for those. If there is none, run it again on a machine that is less busy.',
};

/** Plays a chain's flows in order, handing the session from each to the next. */
export class ChainPlayer {
  #session?: BrowserSession;
  /** The captures of the current session, which share its trace. */
  #traced: Capture[] = [];
  #traceFolder = '';
  readonly #traffic?: TrafficWatch;

  constructor(
    private readonly chain: Chain,
    private readonly options: ChainOptions,
  ) {
    if (options.recordsTraffic) this.#traffic = new TrafficWatch(options.shared);
  }

  /** Resolves to false if it had to stop, and nothing else should be played either. */
  async play(): Promise<boolean> {
    const { shared, keeper } = this.options;
    // Closing the context ends whatever is waiting on it.
    const cancel = () => void this.#session?.context.close().catch(swallow);
    shared.signal.addEventListener('abort', cancel);
    try {
      if (keeper?.session) await this.#resume(keeper.session);
      for (const cell of this.chain.cells) {
        const capture: CaptureWithTraffic = await this.#playCell(cell);
        if (capture.defects.some((defect) => defectRow(defect).stopsFlows)) return false;
        if (this.#traffic && cell === this.chain.cells.at(-1)) capture.traffic = await this.#traffic.read(cell.key);
      }
      return true;
    } finally {
      if (keeper) keeper.session = await this.#releaseSession();
      else await this.#closeSession();
      shared.signal.removeEventListener('abort', cancel);
    }
  }

  async #playCell(cell: PlannedCell): Promise<Capture> {
    const { shared, earlierLogs } = this.options;
    const names = { flow: cell.flow.label, viewport: this.chain.viewport.name };
    const startUrl = appUrlOf(this.#session);
    shared.emit({ type: 'flow_started', ...names });
    for (let attempt = 1; ; attempt++) {
      const log = new FlowLog(shared.settings);
      const capture = await this.#attempt(cell, attempt, log, startUrl);
      this.options.record(cell.key, capture);
      if (capture.outcome === 'failed' && attempt <= cell.flow.retries) continue;
      earlierLogs?.push(log);
      shared.emit({ type: 'flow_finished', ...names, outcome: capture.outcome, durationMs: capture.durationMs });
      return capture;
    }
  }

  async #attempt({ key, flow }: PlannedCell, attempt: number, log: FlowLog, startUrl?: string): Promise<Capture> {
    const { side, round } = this.options;
    const startedAt = Date.now();
    const folder = path.posix.join(this.options.folder, key + (round > 1 || attempt > 1 ? `~${round}.${attempt}` : ''));
    let result: Omit<FlowResult, 'frozen'> = { steps: [], assertions: [], findings: [], artifacts: {} };
    const defects: Defect[] = [];
    try {
      const { defect, ...played } = await this.#perform(flow, folder, log, attempt > 1, startUrl);
      result = played;
      if (defect) defects.push({ ...defect, flow: flow.label });
    } catch (error) {
      defects.push({ ...this.#defectOf(error), flow: flow.label });
    }
    const failed = result.findings.some(({ blocking }) => blocking);
    const outcome = defects.length ? 'unverified' : failed ? 'failed' : 'passed';
    const durationMs = Date.now() - startedAt;
    const { width, height } = this.chain.viewport;
    const capture: Capture = {
      side,
      round,
      attempt,
      size: { width, height },
      outcome,
      startedAt,
      durationMs,
      ...result,
      ...log.stored(),
      defects,
    };
    this.#traced.push(capture);
    return capture;
  }

  #defectOf(error: unknown): Defect {
    const { shared, lease } = this.options;
    if (shared.signal.aborted && lease.isAlive()) return INTERRUPTED;
    return !lease.isAlive() || this.#session?.hasEnded ? BROWSER_DIED : toDefect(error);
  }

  async #perform(
    flow: PlannedFlow,
    folder: string,
    log: FlowLog,
    isRetry: boolean,
    startUrl?: string,
  ): Promise<Omit<FlowResult, 'frozen'> & { defect?: Defect }> {
    const { shared, logins, earlierLogs, inspect, camera, ffmpeg, explorer, improviser, skipsTrace, touched } =
      this.options;
    const login = flow.useState ? await logins.read(flow.useState) : undefined;
    const isFirst = !this.#session;
    if (login || flow.clearState) await this.#closeSession();
    const session = this.#session ?? (await this.#openSession(folder, login));
    shared.signal.throwIfAborted();

    session.recorder.log = log;
    session.dialogAnswer = { accept: flow.dialog === 'accept' };
    const ctx = new FlowContext(shared, session, flow, folder);
    if (flow.coversEarlierFlows) ctx.logs.unshift(...(earlierLogs ?? []));
    const removeMocks = await addMocks(session.context, flow.mocks, session.recorder);
    const resumeAt = (login ? undefined : startUrl) ?? shared.baseUrl;
    const visitsBase = isFirst && this.options.visitsBaseFirst && !login && !flow.clearState;
    const healer = flow.heals ? this.options.healer?.(this.chain.viewport.name) : undefined;
    const open = () => openFirstPage(ctx, { resumeAt, visitsBase, isRetry });
    const states = touched && new StateTour(ctx, touched);
    const start = {
      open,
      restoredLogin: Boolean(login),
      camera: camera && { ...camera, skipsPictures: this.#isOnlyForData() },
      states,
      ffmpeg,
      healer,
      explorer,
      improviser,
      skipsTrace,
    };
    await using _mocks = { [Symbol.asyncDispose]: () => removeMocks().catch(swallow) };
    const { frozen, ...result } = await session.whileOpen(playFlow(ctx, start));
    // What looked like the app's failure may have been the browser's end.
    if (shared.signal.aborted || session.hasEnded) throw new Error('The browser is gone.');

    if (frozen) await session.replaceTabs();
    else await (this.#traffic ? this.#traffic.look(ctx) : inspect?.(ctx));
    await session.coverage?.collect();
    const refreshed = login && flow.refreshState !== false ? flow.useState : undefined;
    const { findings, healed = [] } = result;
    const hasPassed = !findings.some(({ blocking }) => blocking) && !healed.some(({ by }) => by === 'model');
    if ((flow.saveState || refreshed) && hasPassed) {
      const saved = await session.login();
      if (refreshed) await logins.refresh(refreshed, saved);
      if (flow.saveState) await logins.write(flow.saveState, saved);
    }
    if (!states || frozen || !hasPassed || !appUrlOf(session)) return result;
    if (!camera) await session.whileOpen(states.tryOut()).catch(swallow);
    try {
      const ofStates = await session.whileOpen(states.finish(result, this.#handoverAfter(flow)));
      if (ofStates.statesWatched || result.screens?.at(-1)?.states) await session.coverage?.collect();
      return { ...result, ...ofStates };
    } catch (error) {
      if (!(error instanceof PageSilent || isTimeout(error))) throw error;
      await session.replaceTabs();
      return { ...result, defect: FROZE_IN_A_STATE };
    }
  }

  #isOnlyForData(): boolean {
    const [only, ...others] = this.chain.cells;
    return only !== undefined && others.length === 0 && this.options.pictured?.has(only.key) === false;
  }

  #handoverAfter(flow: PlannedFlow): Handover {
    const flows = this.chain.cells.map((cell) => cell.flow);
    const next = flows[flows.indexOf(flow) + 1];
    if (!next || next.clearState) return 'nothing';
    const [first] = next.steps;
    // An address with a fragment may be reached without a new document.
    return first?.action === 'navigate' && !describeStepTarget(first).includes('#') ? 'session' : 'page';
  }

  async #openSession(folder: string, login?: Login): Promise<BrowserSession> {
    const { shared, lease, coverageSink = this.#traffic?.idle, restraint: guard, skipsTrace } = this.options;
    const { viewport, cells } = this.chain;
    const restraint = cells.every(({ flow }) => guard?.exempt?.includes(flow.label)) ? undefined : guard;
    const blockServiceWorkers = Boolean(restraint) || cells.some(({ flow }) => flow.mocks.length > 0);
    const options = { ...shared, viewport, login, blockServiceWorkers, coverageSink, restraint, skipsTrace };
    this.#session = await BrowserSession.open(lease, options);
    this.#traffic?.follow(this.#session);
    this.#traceFolder = folder;
    return this.#session;
  }

  async #resume(session: BrowserSession): Promise<void> {
    const { shared, folder } = this.options;
    const { width, height } = this.chain.viewport;
    this.#session = session;
    this.#traceFolder = path.posix.join(folder, this.chain.cells[0]?.key ?? '');
    await session.page.setViewportSize({ width, height });
    await session.page.emulateMedia({ colorScheme: shared.settings.colorScheme });
    await session.context.tracing.start({ snapshots: true });
  }

  async #closeSession(): Promise<void> {
    await this.#traffic?.settle();
    // Nothing more is needed of it, so neither the next flow nor the answer waits for it to go.
    (await this.#releaseSession())?.context.close().catch(swallow);
  }

  /** Stores the session's trace, and gives the session up. */
  async #releaseSession(): Promise<BrowserSession | undefined> {
    const [session, captures] = [this.#session, this.#traced];
    this.#traced = [];
    if (!session) return undefined;
    const trace = path.posix.join(this.#traceFolder, 'trace.zip');
    const { scratch, signal } = this.options.shared;
    try {
      signal.throwIfAborted();
      const stopping = session.context.tracing.stop({ path: path.join(scratch, trace) });
      await withinLimit(15 * SHORTEST_SILENCE_MS, session.whileOpen(stopping));
      for (const { artifacts } of captures) artifacts.trace = trace;
    } catch {
      // A sketch has no trace. Nor has a browser that died or was interrupted, and the captures already say so.
    }
    this.#session = undefined;
    return session;
  }
}
