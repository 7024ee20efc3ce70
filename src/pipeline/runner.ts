import type { BrowserLease } from '../browser/launch/pool.ts';
import type { Project } from '../config/project.ts';
import type { RunEvent } from '../core/context.ts';
import type { Finding } from '../core/finding.ts';
import type { MailReader } from '../core/mail.ts';
import type { BrowserChoice, Plan, PlannedFlow } from '../core/plan.ts';
import type { Cell, Run } from '../core/run.ts';
import { swallow } from '../host/debug-log.ts';
import { Redactor } from '../host/redactor.ts';
import type { CapturesByCell } from '../store/capture-cache.ts';
import { SavedLogins } from '../store/logins.ts';
import { flowsIn } from './plans.ts';
import { type PlayOptions, play } from './play.ts';
import type { Services } from './services.ts';

export interface PlanOptions extends Partial<Omit<PlayOptions, 'shared' | 'lease' | 'record'>> {
  rounds?: number;
  /** Where the served files are, if not in the project's own folder. */
  cwd?: string;
  readMail?: MailReader;
}

/** What one step of a job found. Findings, defects and warnings are added to the run's; the other fields are set. */
export interface StepResult extends Partial<Omit<Run, 'cells' | 'status' | 'verdict'>> {
  /** Goes before the other warnings, because short answers show only the first few. */
  firstWarning?: string;
}

/** Steps yield each result as soon as they have it, so a run that is interrupted keeps what was found until then. */
export type JobSteps<Returned = void> = AsyncGenerator<StepResult, Returned>;

/** The run as its steps see it: only `runPipeline` adds to the findings, defects and warnings. */
type RunSoFar = Omit<Run, 'findings' | 'defects' | 'warnings'> & { readonly findings: readonly Finding[] };

/** A flow's cell, with no capture yet. */
export function newCell(key: string, { label, id, criteria }: PlannedFlow, viewport: string): Cell {
  return { key, flow: label, flowId: id, viewport, criteria: criteria.length ? criteria : undefined, captures: [] };
}

/** A run in progress: the browser, the scratch folder and the secrets that all its passes share. */
export class Runner implements AsyncDisposable {
  readonly services: Services;
  /** Progress is shown before it is known which variables will reach a password field. */
  readonly #typed = new Redactor();
  #lease?: Promise<BrowserLease>;

  constructor(
    readonly run: RunSoFar,
    readonly project: Project,
    readonly scratch: string,
    services: Services,
    readonly redactor = new Redactor(),
  ) {
    const emit = (event: RunEvent) => {
      const shown = event.type === 'step_started' ? { ...event, target: this.#typed.redact(event.target) } : event;
      services.emit(this.redactor.redactData(shown));
    };
    this.services = { ...services, emit };
  }

  /** Gets the browser, once. Calling it early lets the launch overlap other work. */
  lease(choice: BrowserChoice): Promise<BrowserLease> {
    this.#lease ??= this.services.browsers.lease(choice, this.services).then((lease) => {
      this.run.retryCount += lease.failedLaunches;
      return lease;
    });
    this.#lease.catch(swallow);
    return this.#lease;
  }

  /** Adds a plan's cells to the run. From then on each must be checked, or the run cannot pass. */
  addCells(plan: Plan, more?: Pick<Cell, 'retired' | 'reached'>): Cell[] {
    const cells = plan.chains.flatMap(({ viewport, cells }) =>
      cells.map(({ key, flow }) => ({ ...newCell(key, flow, viewport.name), ...more })),
    );
    return this.keepCells(cells);
  }

  keepCells(cells: Cell[]): Cell[] {
    this.run.cells.push(...cells);
    return cells;
  }

  /** Takes back cells that were only a first look. */
  dropCells(cells: Cell[]): void {
    const kept = this.run.cells.filter((cell) => !cells.includes(cell));
    this.run.cells.splice(0, Infinity, ...kept);
  }

  /** Plays a plan on one target. */
  async play(
    plan: Plan,
    { side = 'head', folder = side, rounds = 1, cwd, readMail, logins, ...rest }: PlanOptions = {},
  ): Promise<CapturesByCell> {
    const { signal, emit } = this.services;
    const captures: CapturesByCell = [];
    const { baseUrl, settings } = plan;
    for (const secret of plan.secrets) this.redactor.add(secret);
    for (const value of flowsIn(plan).flatMap(({ variablesByStep }) => variablesByStep.flat())) this.#typed.add(value);
    await play(plan, rounds, {
      ...rest,
      shared: {
        cwd: cwd ?? this.project.root,
        signal,
        emit,
        baseUrl,
        settings,
        secrets: this.redactor,
        scratch: this.scratch,
        readMail,
      },
      lease: await this.lease(plan.browser),
      logins: logins ?? new SavedLogins(this.project.workDir),
      side,
      folder,
      record: (key, capture) => captures.push([key, capture]),
    });
    return captures;
  }

  /** Files captures under the cells that `addCells` planned. */
  record(captures: CapturesByCell): void {
    for (const [key, capture] of captures) {
      const filed = capture.traffic ? { ...capture, traffic: undefined } : capture;
      this.run.cells.findLast((cell) => cell.key === key)?.captures.push(filed);
    }
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await (await this.#lease?.catch(swallow))?.[Symbol.asyncDispose]();
  }
}
