import fs from 'node:fs/promises';
import path from 'node:path';
import type { Leveller } from '../../../browser/still/levelling.ts';
import { isMissingPage } from '../../../compare/captures.ts';
import { CoverageLedger } from '../../../compare/coverage/ledger.ts';
import type { Explanations } from '../../../compare/noise.ts';
import { retarget } from '../../../config/retarget.ts';
import { couldWrite, type Side } from '../../../core/capture.ts';
import type { ServedApp, StartFailure } from '../../../core/change.ts';
import type { Improviser } from '../../../core/control.ts';
import type { LoginStore } from '../../../core/login.ts';
import type { Plan, SessionSettings } from '../../../core/plan.ts';
import type { SuiteOrder, SuiteResult } from '../../../core/suite.ts';
import type { Touched } from '../../../core/touched.ts';
import { logDecision, swallow } from '../../../host/debug-log.ts';
import { writeWhole } from '../../../host/files.ts';
import { hashJson } from '../../../host/hash.ts';
import { packagePath } from '../../../host/installation.ts';
import { CaptureCache, type CapturesByCell } from '../../../store/capture-cache.ts';
import { loginsAt } from '../../logins.ts';
import { flowsIn, planFor } from '../../plans.ts';
import type { Runner } from '../../runner.ts';
import type { CoverageTracker } from '../coverage-tracker.ts';
import { fatalErrorsIn } from '../findings/server-errors.ts';
import type { FlowSkipper } from './flow-skipper.ts';
import { earlyRequests } from './missing-servers.ts';
import { SideData } from './side-data.ts';
import type { Sides } from './sides.ts';

/** A side that had to be played could not be started. */
export class SideDown extends Error {
  constructor(
    side: Side,
    readonly failure: StartFailure,
  ) {
    super(`The ${side} did not start.`);
  }
}

export interface SidePlayOptions {
  /** Is told what the head runs. */
  tracker?: CoverageTracker;
  /** For steps that nobody asked for: they stay in the app, and write only where nothing matters. */
  restrained?: boolean;
  /** It only looks for a way: no pictures are taken, and the data is left as the pass before left it. */
  scouting?: boolean;
  /** It only shows what differs from one time to the next. */
  recheck?: boolean;
  /** The cells whose pictures are wanted, if not all. */
  pictured?: ReadonlySet<string>;
  leveller?: Leveller;
  /** The plan whose dice the servers throw, if that is not the one that is played. */
  diceOf?: Plan;
  improviser?: Improviser;
  /** For the base, so that a `skipper` can be made of its captures. */
  recordsTraffic?: boolean;
  skipper?: FlowSkipper;
}

const MOST_REPLAYS = 2;

const nameOfPass = ({ chains }: Plan): string =>
  hashJson(chains.map(({ cells }) => cells.map(({ key, flow }) => [key, flow.label])));

const timedOutOpening = ([, { steps, findings }]: CapturesByCell[number]): boolean =>
  findings.some(
    ({ code, step = 1 }) => code === 'timeout' && step === 1 && (steps[0]?.action ?? 'navigate') === 'navigate',
  );

/** Plays plans on the two sides, each time from the same data, clock and seed. */
export class SidePlayer {
  /** Whether the base's captures so far all came from the cache. */
  baseIsCached = true;
  /** The head's last words, if its server died under a flow. */
  headCrash?: string;
  /** Whether the base's died under one too. */
  hasBaseCrashed = false;
  /** The account that has been found for an app that asks by HTTP Basic. */
  basicAuth?: SessionSettings['basicAuth'];
  hasSoughtBasicAuth = false;
  /** The labels of the paths that sign in to a configured account, which may send what they need to. */
  readonly exempt: string[] = [];
  /** What the change touches, which chooses the states to compare. */
  touched?: Touched;
  baseCache?: CaptureCache;
  readonly data: SideData;
  readonly #runner: Runner;
  readonly #sides: Sides;
  readonly #clock: number;
  readonly #ffmpeg?: string;
  readonly #written = new Set<Side>();
  /** The passes in which a server has thrown dice. */
  readonly #diced = new Set<string>();
  /** What scouting signs in to lasts from one try to the next. */
  readonly #scoutLogins: Partial<Record<Side, LoginStore>> = {};

  private constructor(runner: Runner, sides: Sides, cache?: CaptureCache, ffmpeg?: string) {
    this.#runner = runner;
    this.#sides = sides;
    this.data = new SideData(sides.areDisposable);
    this.baseCache = cache;
    this.#clock = cache?.clock ?? CaptureCache.freshClock();
    this.#ffmpeg = ffmpeg;
  }

  static async open(runner: Runner, sides: Sides, ffmpeg?: string): Promise<SidePlayer> {
    const build = await fs.readFile(packagePath('dist/build-id'), 'utf8');
    // Data that the sides share may have changed since an earlier capture.
    const isCacheable = sides.baseInputs && sides.areApart;
    const cache = isCacheable
      ? await CaptureCache.open(runner.project.workDir, hashJson(build, sides.baseInputs))
      : undefined;
    const player = new SidePlayer(runner, sides, cache, ffmpeg);
    await player.#app('head');
    return player;
  }

  get mayOverlap(): boolean {
    return this.#sides.mayOverlap;
  }

  /** Gives a side fresh data, if something has been written to it. */
  async refresh(side: Side): Promise<void> {
    if (this.#written.has(side)) await this.restart(side);
  }

  async restart(side: Side): Promise<void> {
    this.#written.delete(side);
    await this.#sides.reset(side);
  }

  async rebuild(side: Side): Promise<void> {
    this.#written.delete(side);
    await this.#sides.rebuild(side);
  }

  /** Whether the base has been whole and on its own so far, so that what it did can be cached. */
  get isBaseSound(): boolean {
    return !this.data.leadsOutside && !this.hasBaseCrashed && this.data.unanswered.base.length === 0;
  }

  explanations(): Promise<Explanations | undefined> | undefined {
    return this.#sides.explanations?.();
  }

  async #app(side: Side): Promise<ServedApp> {
    const deployment = await this.#sides.start(side);
    if ('failure' in deployment) throw new SideDown(side, deployment.failure);
    await this.data.note(side, deployment.app);
    return deployment.app;
  }

  /**
   * Takes back the head's crash if the same plan ends the base's server too, and has both start again.
   * A write may have done that, so from then on they are held back.
   */
  async excuseCrash(plan: Plan): Promise<boolean> {
    await this.play('base', plan, 'base-crash', { restrained: true });
    if ((await this.#app('base')).isRunning()) return false;
    this.headCrash = undefined;
    this.hasBaseCrashed = false;
    this.data.stopWriting();
    this.#written.add('base').add('head');
    return true;
  }

  /** Where the sides share data the head goes first, so that it never fails on what the base's flows left behind. */
  async both<Head, Base>(onHead: () => Promise<Head>, onBase: () => Promise<Base>): Promise<[Head, Base]> {
    const head = onHead();
    const base = (this.mayOverlap ? Promise.resolve() : head).then(onBase);
    await Promise.allSettled([head, base]);
    return [await head, await base];
  }

  /** `folder` keeps the files of a side's passes apart. */
  async play(side: Side, plan: Plan, folder: string = side, options: SidePlayOptions = {}): Promise<CapturesByCell> {
    if (!options.scouting) await this.refresh(side);
    const pass = options.scouting ? 'scouting' : nameOfPass(options.diceOf ?? plan);
    for (let replays = 0; ; replays++) {
      const app = await this.#withDice(side, pass, options);
      const { mayWrite } = this.data;
      const forget = options.skipper && options.tracker?.ledger?.checkpoint();
      const captures = await this.#playOnce(side, app, plan, folder, options);
      if (await app.servers?.dice?.wereThrown(pass)) this.#diced.add(pass);
      await this.data.note(side, app, captures);
      if (options.skipper?.endPass().isSpoiled) {
        logDecision(`${folder}: playing again, as requests were sent for a flow that then had to be played`);
        this.#written.add(side);
        this.headCrash = undefined;
        forget?.();
        return this.play(side, plan, folder, options);
      }
      // A write that was kept from leaving the side has failed through no fault of the app.
      const wasKeptIn = options.restrained && mayWrite && !this.data.mayWrite;
      const wasEarly = !wasKeptIn && app.isRunning() && (await app.servers?.awaitAnswers(earlyRequests(captures, app)));
      // A development server that is compiling, or a busy machine, can outlast a step's time. A real hang does so twice.
      const isHarmless = this.data.mayWrite || !this.#written.has(side);
      const wasSlow = replays === 0 && !options.scouting && app.servers && isHarmless && captures.some(timedOutOpening);
      if (replays === MOST_REPLAYS || !(wasKeptIn || wasEarly || wasSlow)) return captures;
      logDecision(`${folder}: playing again, as ${wasKeptIn ? 'a write was held back' : 'a server was not ready'}`);
      await this.refresh(side);
    }
  }

  /** Plays some cells of a plan again. A request gets the same dice only after the same requests. */
  replay(side: Side, plan: Plan, keys: ReadonlySet<string>, folder: string, options: SidePlayOptions) {
    const [part, pictured] = this.#diced.has(nameOfPass(plan))
      ? [{ ...plan, workers: 1 }]
      : [planFor(plan, keys), keys];
    return this.play(side, part, folder, { ...options, pictured, diceOf: plan });
  }

  /** The same numbers would make the same ids, so only fresh data gets them a second time. */
  async #withDice(side: Side, pass: string, { scouting }: SidePlayOptions): Promise<ServedApp> {
    let app = await this.#app(side);
    if (!scouting && (await app.servers?.dice?.wereThrown(pass))) {
      await this.restart(side);
      app = await this.#app(side);
    }
    await app.servers?.dice?.seedPass(this.data.isOwn ? pass : undefined);
    return app;
  }

  async #playOnce(
    side: Side,
    app: ServedApp,
    plan: Plan,
    folder: string,
    options: SidePlayOptions,
  ): Promise<CapturesByCell> {
    const runner = this.#runner;
    const { restrained, scouting, improviser } = options;
    const tracker = side === 'head' ? options.tracker : undefined;
    if (side === 'base') this.baseIsCached = false;
    if (!scouting) runner.services.emit({ type: 'progress', text: `Playing on ${folder.replace('-', ', ')}` });
    const writablePorts = (this.data.mayWrite ? ((await app.servers?.ports()) ?? []) : []).flat().map(String);
    // A store can be named in the source, and first be reached by a write.
    const isSealed = restrained && this.data.mayWrite && !this.#sides.areDisposable;
    await using _sealed = isSealed ? await app.servers?.seal() : undefined;
    const logins = (scouting && this.#scoutLogins[side]) || loginsAt(runner.project, plan.baseUrl, app.url);
    if (scouting) this.#scoutLogins[side] = logins;
    const settings = { ...plan.settings, basicAuth: plan.settings.basicAuth ?? this.basicAuth };
    const { width } = plan.chains[0]?.viewport ?? {};
    const captures = await runner.play(retarget({ ...plan, settings }, app), {
      side,
      folder,
      cwd: app.folder,
      readMail: app.readMail,
      logins,
      improviser,
      camera: scouting
        ? undefined
        : { clock: this.#clock, seedsCrypto: this.#sides.areApart, leveller: options.leveller },
      touched: scouting && !tracker ? undefined : this.touched,
      ffmpeg: folder === side ? this.#ffmpeg : undefined,
      restraint: restrained ? { writablePorts, exempt: this.exempt } : undefined,
      skipsTrace: scouting || options.recheck,
      pictured: options.pictured,
      recordsTraffic: options.recordsTraffic,
      standIn: this.data.isOwn ? options.skipper?.standIn(plan, app) : undefined,
      coverageSink: tracker?.ledger,
      inspect: tracker && ((ctx) => tracker.look(ctx, ctx.page.viewportSize()?.width === width)),
    });
    await tracker?.read(app, captures);
    const mayWrite = !restrained || writablePorts.length > 0;
    // A control may write by a link or a socket too, and only one side is scouted.
    if (mayWrite && (scouting || captures.some(([, { requests }]) => requests.some(couldWrite))))
      this.#written.add(side);
    if (side === 'head' && !app.isRunning()) this.headCrash ??= app.log().replaceAll(`${app.folder}${path.sep}`, '');
    if (side === 'base' && !app.isRunning()) this.hasBaseCrashed = true;
    await this.#keepServerLogs(app, captures, folder);
    return captures;
  }

  /** Runs some of the project's own tests on a side's fresh data, which they may do anything to. */
  async runSuite(side: Side, order: SuiteOrder): Promise<SuiteResult> {
    await this.refresh(side);
    const app = await this.#app(side);
    if (!app.servers || !this.data.mayWrite) return { obstacle: "they may write, and the data is not Looksee's own" };
    this.#written.add(side);
    await using _sealed = this.#sides.areDisposable ? undefined : await app.servers.seal();
    const result = await app.servers.runSuite(order);
    await this.data.note(side, app);
    // Only what a compared path runs counts as seen.
    await app.tellCoverage?.(new CoverageLedger([], () => true), []);
    return result;
  }

  async #cacheKey(plan: Plan, folder: string, options: SidePlayOptions): Promise<string> {
    const { project } = this.#runner;
    const { version } = await this.#runner.lease(plan.browser);
    const logins = loginsAt(project, plan.baseUrl, plan.baseUrl);
    const flows = flowsIn(plan);
    const restored = await Promise.all(flows.map(({ useState }) => useState && logins.read(useState)));
    const uploads = flows.flatMap(({ steps }) =>
      steps.flatMap((step) => ('file' in step && typeof step.file === 'string' ? step.file : [])),
    );
    const stamps = await Promise.all(uploads.map((file) => fs.stat(file).then(({ mtimeMs }) => mtimeMs, String)));
    return hashJson(
      plan.chains,
      plan.settings,
      plan.baseUrl,
      plan.browser.headless,
      version,
      folder,
      restored,
      stamps,
      this.#ffmpeg,
      this.basicAuth,
      this.touched,
      options.restrained && [this.data.mayWrite, this.exempt],
    );
  }

  async hasCachedBase(plan: Plan): Promise<boolean> {
    return (await this.baseCache?.has(`${await this.#cacheKey(plan, 'base', {})}.json`)) ?? false;
  }

  /** The base's captures, from the cache if it has them. */
  async playBase(plan: Plan, folder = 'base', options: SidePlayOptions = {}): Promise<CapturesByCell> {
    const { scratch, redactor } = this.#runner;
    const key = await this.#cacheKey(plan, folder, options);
    const cached = await this.baseCache?.read(key, scratch);
    logDecision(`${folder}: ${cached ? 'captures reused from the cache' : 'no cached captures'}`);
    if (cached) return cached;
    const captures = await this.play('base', plan, folder, options);
    // A failure may be a fluke, and a cached one would excuse the same failure on the head for an hour. A page
    // that the change adds is missing from the base every time.
    const isSound =
      captures.length >= flowsIn(plan).length &&
      captures.every(([, one]) => one.outcome === 'passed' || isMissingPage(one));
    if (isSound && this.isBaseSound) await this.baseCache?.write(key, captures, scratch, redactor).catch(swallow);
    return captures;
  }

  async #keepServerLogs(app: ServedApp, captures: CapturesByCell, folder: string): Promise<void> {
    for (const [key, capture] of captures.filter(([, { unaffected }]) => !unaffected)) {
      const since = app.log(capture.startedAt);
      const later = app.log(capture.startedAt + capture.durationMs);
      const log = since.slice(0, Math.max(0, since.length - later.length)).replaceAll(`${app.folder}${path.sep}`, '');
      if (!log) continue;
      capture.fatalErrors = fatalErrorsIn(this.#runner.redactor.redact(log));
      capture.artifacts.serverLog = path.posix.join(folder, key, `server-${capture.attempt}.log`);
      await writeWhole(path.join(this.#runner.scratch, capture.artifacts.serverLog), log);
    }
  }
}
