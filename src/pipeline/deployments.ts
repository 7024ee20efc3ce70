import { includedFilesDigest } from '../app/checkout.ts';
import { deploy } from '../app/deploy.ts';
import { deriveRunbooks } from '../app/derive/derive.ts';
import { suppliedVariables } from '../app/derive/supplied-variables.ts';
import { describeMachine, digest } from '../app/proof-inputs.ts';
import type { Project } from '../config/project.ts';
import { bootstrapTurnedOffBy } from '../config/user-settings.ts';
import type { Side } from '../core/capture.ts';
import type { Change, Deployment, ServedApp } from '../core/change.ts';
import type { Config } from '../core/config.ts';
import type { Context } from '../core/context.ts';
import { DefectError } from '../core/defect.ts';
import type { Finding } from '../core/finding.ts';
import type { Runbook } from '../core/runbook.ts';
import { findRepository } from '../host/git.ts';
import { bootstrap, type Choice } from './bootstrap.ts';
import { describeFailure, remedyFor, startDefect } from './bootstrap-failure.ts';
import { StartableSide } from './bootstrap-side.ts';
import { runbookStatus } from './bootstrap-status.ts';

export interface DeploymentsInput {
  project: Project;
  /** Head's configuration. */
  config: Config;
  baseConfig?: Config;
  change: Change;
  /** Has the head's Node processes count what they run. */
  counts?: boolean;
}

/** The two sides of a change, as running apps. */
export class Deployments implements AsyncDisposable {
  readonly #context: Context;
  readonly #input: DeploymentsInput;
  readonly #sides: { head: StartableSide; base?: StartableSide };
  readonly #started: Partial<Record<Side, Promise<Deployment>>> = {};
  readonly #stopping: Partial<Record<Side, Promise<void>>> = {};
  /** These four are settled by `open`. */
  #choice!: Choice;
  #inputsKey = '';
  #hasCopies = false;
  #findings: Finding[] = [];

  private constructor(context: Context, input: DeploymentsInput) {
    const { project, change, counts } = input;
    this.#context = context;
    this.#input = input;
    this.#sides = {
      head: new StartableSide(context, { project, change, revision: change.head, label: 'head', counts }),
      base: change.base && new StartableSide(context, { project, change, revision: change.base, label: 'base' }),
    };
  }

  /** Chooses the run-book and starts head. It throws where there is none to use, or neither side starts with any. */
  static async open(context: Context, input: DeploymentsInput): Promise<Deployments> {
    const deployments = new Deployments(context, input);
    try {
      await deployments.#choose();
      return deployments;
    } catch (error) {
      await deployments[Symbol.asyncDispose]();
      throw error;
    }
  }

  /** A hash of all that decides how base behaves, besides its tree. */
  get inputsKey(): string {
    return this.#inputsKey;
  }

  /** Whether both sides may be played at once: a copied `.env` may lead both to the same real data. */
  get mayOverlap(): boolean {
    return !this.#hasCopies || Boolean(this.runbook('head').disposable && this.runbook('base').disposable);
  }

  get findings(): Finding[] {
    return this.#findings;
  }

  /** Base's may be its own; until base has been started, this is the likeliest. */
  runbook(side: Side): Runbook {
    if (side === 'head') return this.#choice.runbook;
    return this.#sides.base?.runbook ?? this.#input.baseConfig?.runbook ?? this.#choice.runbook;
  }

  /** Starts a side when it is first asked for, and gives the same outcome until `stop`. */
  start(side: Side): Promise<Deployment> {
    this.#started[side] ??= Promise.resolve(this.#stopping[side]).then(() =>
      side === 'head' ? this.#sides.head.prove(this.#choice.runbook) : this.#startBase(),
    );
    return this.#started[side];
  }

  /** Ends a side's servers. The next `start` builds it afresh, so that nothing that the app wrote is left. */
  stop(side: Side): Promise<void> {
    const underWay = [this.#started[side], this.#stopping[side]];
    this.#started[side] = undefined;
    this.#stopping[side] = Promise.allSettled(underWay).then(() => this.#sides[side]?.stop());
    return this.#stopping[side];
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await Promise.all([this.stop('head'), this.stop('base')]);
  }

  async #choose(): Promise<void> {
    const context = this.#context;
    const { head, base } = this.#sides;
    const { folder, copied } = await head.checkout();
    this.#hasCopies = copied.length > 0;
    this.#findings = await bootstrap(context, {
      ...this.#input,
      folder,
      startHead: async (choice) => {
        // Head's first checkout is still unused, and is kept.
        if (this.#started.head) await Promise.all([this.stop('head'), this.stop('base')]);
        this.#choice = { runbook: choice.runbook, kind: choice.kind };
        return this.start('head');
      },
      baseStarts: async () => base !== undefined && 'app' in (await this.start('base')),
    });
    this.#inputsKey = digest([
      this.#choice,
      this.#input.baseConfig?.runbook,
      head.variables,
      await includedFilesDigest(context),
      await describeMachine(context.env),
    ]);
  }

  /** Base's own run-book, then head's: a change may alter how the app is built, or mend a run-book. */
  async #startBase(): Promise<Deployment> {
    const { base } = this.#sides;
    if (!base) throw new Error('This change has no base to start.');
    const { runbook, kind } = this.#choice;
    const configured = this.#input.baseConfig?.runbook;
    const own = configured ?? (kind && (await this.#deriveForBase(base))) ?? runbook;
    const first = await base.prove(own);
    if ('app' in first || digest(own) === digest(runbook)) return first;
    const second = await base.prove(runbook);
    if ('app' in second) return second;
    base.runbook = own;
    return first;
  }

  async #deriveForBase(base: StartableSide): Promise<Runbook | undefined> {
    const { folder } = await base.checkout();
    const candidates = await deriveRunbooks(folder, this.#context.env, this.#input.project.root).catch((error) => {
      if (error instanceof DefectError) return [];
      throw error;
    });
    return (candidates.find(({ kind }) => kind === this.#choice.kind) ?? candidates[0])?.runbook;
  }
}

/** Serves the working folder itself with the configured or earlier derived run-book; undefined if there is none. */
export async function serveInPlace(context: Context, project: Project, config: Config): Promise<ServedApp | undefined> {
  const { state, runbook } = await runbookStatus(context, project, config);
  if (!runbook || (state === 'not_proven' && (await bootstrapTurnedOffBy(config, context.env)))) return undefined;
  const folder = project.root;
  const root = (await findRepository({ ...context, cwd: folder }))?.root ?? folder;
  const env = { ...context.env, ...(await suppliedVariables(runbook, { folder, home: folder }, context.env)) };
  const deployment = await deploy({ ...context, env }, { root, folder, copied: [] }, runbook, {
    label: 'app',
    inPlace: true,
  });
  if ('app' in deployment) return deployment.app;
  const { failure } = deployment;
  throw startDefect(
    `The app does not start with its run-book. ${describeFailure(failure, context.env)}`,
    `${failure.class === 'env' ? remedyFor(failure) : 'See that the command works in this folder.'} Or start the app yourself.`,
    [failure],
  );
}
