import { deriveRunbooks } from '../../app/derive/derive.ts';
import { diceSecretOf } from '../../app/dice/side-dice.ts';
import { outsideInputsDigest } from '../../app/outside-inputs.ts';
import { describeMachine } from '../../app/proof-inputs.ts';
import type { Project } from '../../config/project.ts';
import type { Side } from '../../core/capture.ts';
import type { Change, Deployment, ServerControl } from '../../core/change.ts';
import type { Config } from '../../core/config.ts';
import type { Context } from '../../core/context.ts';
import type { CountedCode } from '../../core/coverage.ts';
import { DefectError } from '../../core/defect.ts';
import type { Finding } from '../../core/finding.ts';
import type { Runbook } from '../../core/runbook.ts';
import { hashSortedJson } from '../../host/hash.ts';
import { bootstrap, type RunbookChoice } from './bootstrap.ts';
import { StartableSide } from './startable-side.ts';

export interface DeploymentsInput {
  project: Project;
  /** Head's configuration. */
  config: Config;
  baseConfig?: Config;
  change: Change;
  /** What the head's servers count as it runs. */
  counts?: CountedCode;
}

async function resumed(deployment: Deployment): Promise<Deployment> {
  const failure = 'app' in deployment && (await deployment.app.servers?.resume());
  return failure ? { failure, buildLog: deployment.buildLog } : deployment;
}

/** The two sides of a change, as running apps. */
export class Deployments implements AsyncDisposable {
  /** A hash of all that decides how base behaves, besides its tree. */
  inputsKey = '';
  findings: Finding[] = [];
  readonly #context: Context;
  readonly #input: DeploymentsInput;
  readonly #sides: { head: StartableSide; base?: StartableSide };
  readonly #started: Partial<Record<Side, Promise<Deployment>>> = {};
  readonly #stopping: Partial<Record<Side, Promise<void>>> = {};
  readonly #paused = new Set<Side>();
  /** These are settled by `open`. */
  #choice!: RunbookChoice;
  #mayShareData = false;
  #hasOutsideLinks = false;

  private constructor(context: Context, input: DeploymentsInput, diceSecret: string) {
    const { project, change, counts } = input;
    this.#context = context;
    this.#input = input;
    const shared = { project, change, restorable: true, usesBuildCache: true, diceSecret };
    this.#sides = {
      head: new StartableSide(context, { ...shared, revision: change.head, label: 'head', counts }),
      base: change.base && new StartableSide(context, { ...shared, revision: change.base, label: 'base' }),
    };
  }

  /** Chooses the run-book and starts head. It throws where there is none to use, or neither side starts with any. */
  static async open(context: Context, input: DeploymentsInput): Promise<Deployments> {
    const deployments = new Deployments(context, input, await diceSecretOf(input.project.root));
    try {
      await deployments.#choose();
      return deployments;
    } catch (error) {
      await deployments[Symbol.asyncDispose]();
      throw error;
    }
  }

  /** Whether the sides have no data in common. A copied `.env` may lead both to the same store. */
  get areApart(): boolean {
    return !this.#mayShareData || Boolean(this.runbook('head').disposable && this.runbook('base').disposable);
  }

  /** Whether the sides need the same real port, so that starting one pauses the other. */
  get takeTurns(): boolean {
    return this.#sides.head.sharedPort !== undefined;
  }

  /** Whether an earlier run's captures of the base could stand for this one's. A shared port is chosen anew each time. */
  get isBaseRepeatable(): boolean {
    return !this.takeTurns && !this.#hasOutsideLinks;
  }

  /** Base's may be its own; until base has been started, this is the likeliest. */
  runbook(side: Side): Runbook {
    if (side === 'head') return this.#choice.runbook;
    return this.#sides.base?.runbook ?? this.#input.baseConfig?.runbook ?? this.#choice.runbook;
  }

  /** Starts a side when it is first asked for, and gives the same outcome until `stop`. */
  async start(side: Side): Promise<Deployment> {
    if (this.takeTurns) await this.#pause(side === 'head' ? 'base' : 'head');
    this.#started[side] ??= Promise.resolve(this.#stopping[side]).then(() =>
      side === 'head' ? this.#startHead() : this.#startBase(),
    );
    if (this.#paused.delete(side)) this.#started[side] = this.#started[side].then(resumed);
    return this.#started[side];
  }

  async #serversOf(side: Side): Promise<ServerControl | undefined> {
    const deployment = await this.#started[side];
    return deployment && 'app' in deployment ? deployment.app.servers : undefined;
  }

  async #pause(side: Side): Promise<void> {
    const servers = await this.#serversOf(side);
    await servers?.pause();
    if (servers) this.#paused.add(side);
  }

  /** Has the next `start` give a side with fresh data: from the copy that was kept after seeding, if that can do. */
  async reset(side: Side): Promise<void> {
    if (await (await this.#serversOf(side))?.restore()) this.#paused.add(side);
    else await this.stop(side);
  }

  /** Like `stop`, but whatever differs from one build to the next will then do so. */
  rebuild(side: Side): Promise<void> {
    this.#sides[side]?.forgetBuilds();
    return this.stop(side);
  }

  /** Ends a side's servers. The next `start` builds it afresh, so that nothing that the app wrote is left. */
  stop(side: Side): Promise<void> {
    const underWay = [this.#started[side], this.#stopping[side]];
    this.#started[side] = undefined;
    this.#paused.delete(side);
    this.#stopping[side] = Promise.allSettled(underWay).then(() => this.#sides[side]?.stop());
    return this.#stopping[side];
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await Promise.all([this.stop('head'), this.stop('base')]);
  }

  async #choose(): Promise<void> {
    const context = this.#context;
    const { head, base } = this.#sides;
    const { folder, copied, outsideLinks } = await head.checkout();
    this.#hasOutsideLinks = outsideLinks.hadAny;
    this.findings = await bootstrap(context, {
      ...this.#input,
      folder,
      startHead: async (choice) => {
        // Head's first checkout is still unused, and is kept.
        if (this.#started.head) await Promise.all([this.stop('head'), this.stop('base')]);
        for (const one of [head, base]) if (one) one.sharedPort = undefined;
        this.#choice = { runbook: choice.runbook, kind: choice.kind };
        return this.start('head');
      },
      baseStarts: async () => base !== undefined && 'app' in (await this.start('base')),
    });
    const data = await (await this.#serversOf('head'))?.data();
    this.#mayShareData = !data?.isOwn && (copied.length > 0 || Boolean(data?.outside.length));
    this.inputsKey = hashSortedJson([
      this.#choice,
      this.#input.baseConfig?.runbook,
      head.variables,
      await outsideInputsDigest(context),
      await describeMachine(context.env),
    ]);
  }

  async #startHead(): Promise<Deployment> {
    const { head, base } = this.#sides;
    const deployment = await head.prove(this.#choice.runbook);
    const port = 'app' in deployment ? deployment.app.servers?.sharedPort : undefined;
    for (const one of [head, base]) if (one) one.sharedPort ??= port;
    return deployment;
  }

  /** Base's own run-book, then head's: a change may alter how the app is built, or mend a run-book. */
  async #startBase(): Promise<Deployment> {
    const { base } = this.#sides;
    if (!base) throw new Error('This change has no base to start.');
    const { runbook, kind } = this.#choice;
    const configured = this.#input.baseConfig?.runbook;
    const own = configured ?? (kind ? await this.#deriveForBase(base) : undefined) ?? runbook;
    const first = await base.prove(own);
    if ('app' in first || hashSortedJson(own) === hashSortedJson(runbook)) return first;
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
