import { type Capture, couldWrite, type RequestEntry, requestFailed, type Side } from '../../../core/capture.ts';
import type { Config, Flow } from '../../../core/config.ts';
import type { Environment } from '../../../core/context.ts';
import type { Improviser, PageControls } from '../../../core/control.ts';
import type { Plan } from '../../../core/plan.ts';
import type { VerifyRequest } from '../../../core/request.ts';
import { finalAttempts } from '../../../core/run.ts';
import { logDecision } from '../../../host/debug-log.ts';
import type { Runner } from '../../runner.ts';
import type { CoverageTracker } from '../coverage-tracker.ts';
import type { ControlAction, RecordedPage } from '../forms/fill-form.ts';
import type { Planner } from '../plan/planner.ts';
import type { SidePlayer } from '../sides/side-player.ts';
import { labelOf, pathAsFlow, type SearchPath, tentative, withActs } from './path.ts';

export interface SearchContext {
  config: Config;
  env: Environment;
  planner: Planner;
  /** The start page, and the routes of changed files. */
  routes: string[];
  /** Whether controls are tried. Without it, only a configured account is signed in to. */
  reaches: boolean;
  saveFlow?: VerifyRequest['saveFlow'];
  paths?: Flow[];
  runner: Runner;
  player: SidePlayer;
  tracker: CoverageTracker;
  failOnChange: boolean;
}

/** One at a time, so that paths that write do so in the same order on both sides. */
export function planOf({ config, planner }: SearchContext, flows: Flow[]): Plan {
  const mask = [...(config.mask ?? []), ...(config.flows ?? []).flatMap((flow) => flow.mask ?? [])];
  return { ...planner.apart({ ...config, mask, viewports: config.viewports?.slice(0, 1) }, flows), workers: 1 };
}

/** A path that has been tried. */
export interface TriedPath {
  path: SearchPath;
  capture?: Capture;
  /** Where it ended. */
  page?: PageControls;
  /** It ran changed code that had not run. */
  hasGained: boolean;
  /** The units of the change that it was the first to enter. */
  entered?: string[];
  /** It met an error that no path before it had. */
  hasTrouble?: boolean;
  /** All of it could be done, and it ended on a sound page. */
  isWhole?: boolean;
  writes?: boolean;
  lastWrite?: RequestEntry;
  /** The account is signed out afterwards. */
  endsSession?: boolean;
}

/** Steps that are chosen by what the page shows, and what came of them. */
export type PageScript<Result> = (actor: RecordedPage) => Promise<Result>;

interface Improvised<Result> {
  acts: ControlAction[];
  result?: Result;
  /** Takes back what it ran, for a try that will not be compared. */
  forget(): void;
}

export const lastPathname = ({ steps }: Capture): string =>
  new URL(steps.at(-1)?.reading?.url ?? 'about:blank').pathname;

/** The request for the page on which a flow ended. A scout takes no pictures, so its capture lists no problems. */
export function lastPageRequest(capture: Capture | undefined): RequestEntry | undefined {
  const isLast = ({ resourceType, url }: RequestEntry) =>
    resourceType === 'document' && URL.canParse(url) && new URL(url).pathname === lastPathname(capture as Capture);
  return capture?.requests.findLast(isLast);
}

export const lastStatus = (capture: Capture | undefined): number => lastPageRequest(capture)?.status ?? 0;

export const endsRefused = (capture: Capture | undefined): boolean => Math.floor(lastStatus(capture) / 100) === 4;

const isDecoration = ({ resourceType }: RequestEntry) => /^(?:image|font|stylesheet|media)$/.test(resourceType);

function troublesOf({ console, requests, outcome, findings }: Capture): string[] {
  // The browser logs each failed request too. A picture or a font whose host is out of reach is not worth a comparison.
  const errors = console
    .filter(({ type, text }) => type === 'error' && !text.startsWith('Failed to load resource'))
    .map(({ text }) => text);
  const counts = (request: RequestEntry) => requestFailed(request) && (request.status > 0 || !isDecoration(request));
  const failures = requests.filter(counts).map(({ method, url, status }) => `${method} ${url} ${status}`);
  return [...errors, ...failures, ...(outcome === 'failed' ? findings.map(({ summary }) => summary) : [])];
}

const courseOf = ({ page, isWhole, writes, hasGained }: TriedPath): string =>
  [`ended on ${page?.route ?? 'no page'}`, !isWhole && 'not whole', writes && 'wrote', hasGained && 'ran changed code']
    .filter(Boolean)
    .join(', ');

/** Tries paths on one side, with no pictures, each on the data that the one before has left. */
export class Scout {
  /** Why nothing more can be tried. */
  stoppedBy?: string;
  readonly #known: Set<string>;
  readonly #fresh = new Set<Side>();
  #tries = 0;

  constructor(readonly context: SearchContext) {
    this.#known = new Set(context.runner.run.cells.flatMap((cell) => finalAttempts(cell)).flatMap(troublesOf));
  }

  /** Has the next try on a side start from fresh data. */
  startAfresh(side: Side): void {
    this.#fresh.delete(side);
  }

  async #play(side: Side, plan: Plan, improviser?: Improviser): Promise<Capture | undefined> {
    const { player, tracker } = this.context;
    if (!this.#fresh.has(side)) await player.refresh(side);
    this.#fresh.add(side);
    const options = { tracker, improviser, restrained: true, scouting: true };
    return (await player.play(side, plan, `scout-${this.#tries++}`, options)).at(-1)?.[1];
  }

  /** A crash that the base has too is no fault of the change's, and may have come from a write. */
  async #playHead(path: SearchPath, forget: () => void, improviser?: Improviser, acts: ControlAction[] = []) {
    const { player } = this.context;
    const [plan, couldWrite] = [planOf(this.context, [pathAsFlow(path)]), player.data.mayWrite];
    const capture = await this.#play('head', plan, improviser);
    if (player.headCrash === undefined) return capture;
    const flow = pathAsFlow(path);
    const steps = withActs(flow.steps ?? [], acts);
    if (!(await player.excuseCrash(planOf(this.context, [{ ...flow, steps }])))) {
      this.stoppedBy = `This is what ended the head's server: ${labelOf(path)}`;
      return capture;
    }
    forget();
    this.startAfresh('head');
    if (couldWrite && !player.data.mayWrite) return this.#play('head', plan, improviser);
    this.stoppedBy = `The server exits on both sides after this, so no more was tried: ${labelOf(path)}`;
    return undefined;
  }

  /** Plays a path, and then the `script`. */
  async try<Result>(path: SearchPath, script?: PageScript<Result>, side: Side = 'head') {
    const { runner, tracker, planner } = this.context;
    const label = labelOf(path);
    runner.services.emit({ type: 'progress', text: `Trying ${label}` });
    const improvised: Improvised<Result> = { acts: [], forget: tracker.ledger?.checkpoint() ?? (() => {}) };
    const improviser: Improviser = async ({ look, play }) => {
      improvised.acts.length = 0;
      const act = async (...actions: ControlAction[]) => {
        for (const action of actions) {
          improvised.acts.push(action);
          if (!(await play(planner.expanded(tentative(action.step))))) return false;
        }
        return true;
      };
      improvised.result = await script?.({ look, act });
    };
    const before = tracker.files();
    const unseen = tracker.unitNames(before);
    tracker.pages.delete(label);
    const capture = await (side === 'head'
      ? this.#playHead(path, improvised.forget, improviser, improvised.acts)
      : this.#play(side, planOf(this.context, [pathAsFlow(path)]), improviser));
    runner.services.signal.throwIfAborted();
    const troubles = capture && side === 'head' ? troublesOf(capture).filter((one) => !this.#known.has(one)) : [];
    for (const trouble of troubles) this.#known.add(trouble);
    const after = tracker.files();
    const left = new Set(tracker.unitNames(after));
    const write = capture?.requests.findLast((request) => couldWrite(request) && !requestFailed(request));
    const tried: TriedPath = {
      path: endsRefused(capture) ? { ...path, endsRefused: true } : path,
      capture,
      page: tracker.pages.get(label),
      hasGained: tracker.progress(after) > tracker.progress(before),
      entered: unseen.filter((unit) => !left.has(unit)),
      hasTrouble: troubles.length > 0,
      isWhole: capture?.outcome === 'passed' && capture.steps.at(-1)?.status === 'passed',
      writes: write !== undefined,
      lastWrite: write,
    };
    logDecision(`${side}: tried ${label}: ${courseOf(tried)}`);
    return { tried, ...improvised };
  }
}
