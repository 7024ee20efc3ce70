import { type Checkout, checkOut } from '../../app/checkout.ts';
import { deploy } from '../../app/deploy.ts';
import { suppliedVariables } from '../../app/derive/supplied-variables.ts';
import { RunbookProofs } from '../../app/proof.ts';
import { runbookFingerprint } from '../../app/proof-inputs.ts';
import type { DeployOptions } from '../../app/start/plan-side.ts';
import { ensureWorkDir, type Project } from '../../config/project.ts';
import type { Change, Deployment, Revision } from '../../core/change.ts';
import type { Context } from '../../core/context.ts';
import type { Runbook } from '../../core/runbook.ts';
import { readText } from '../../host/files.ts';

interface SideSource extends Pick<DeployOptions, 'label' | 'counts' | 'restorable' | 'diceSecret' | 'usesBuildCache'> {
  project: Project;
  change: Pick<Change, 'projectPath'>;
  revision: Revision;
}

export async function stampProof(project: Project, fingerprint: string): Promise<void> {
  await ensureWorkDir(project);
  await new RunbookProofs(project.workDir).stamp(fingerprint);
}

/** One revision, started with one run-book at a time, and always from a checkout in which nothing has run. */
export class StartableSide implements AsyncDisposable {
  /** What the last start used. */
  runbook?: Runbook;
  fingerprint?: string;
  variables: Record<string, string> = {};
  /** The real port at which the two sides take turns. */
  sharedPort?: number;
  #checkout?: Checkout;
  #deployment?: Deployment;

  constructor(
    private readonly context: Context,
    private readonly source: SideSource,
  ) {}

  async checkout(): Promise<Checkout> {
    const { project, change, revision, label, usesBuildCache } = this.source;
    const purpose = usesBuildCache ? `${label} ${project.root}` : undefined;
    this.#checkout ??= await checkOut(this.context, change, revision, purpose);
    return this.#checkout;
  }

  /** Has the next start use these files. Resolves to whether they are others. */
  async moveTo(revision: Revision): Promise<boolean> {
    if (revision.tree === this.source.revision.tree) return false;
    await this.stop();
    this.source.revision = revision;
    return true;
  }

  /** Has later starts share nothing with earlier ones, not even their folder's path. */
  forgetBuilds(): void {
    this.source.usesBuildCache = false;
  }

  async start(runbook: Runbook): Promise<Deployment> {
    const { project, label, counts, restorable, diceSecret, usesBuildCache } = this.source;
    const context = this.context;
    if (this.#deployment) await this.stop();
    const checkout = await this.checkout();
    // Taken first, because an install may write a lockfile.
    this.fingerprint = await runbookFingerprint(context, checkout.folder, runbook);
    this.runbook = runbook;
    this.variables = await suppliedVariables(runbook, { folder: checkout.folder, home: project.root }, context.env);
    const env = { ...context.env, ...this.variables };
    const configText = project.configFile && (await readText(project.configFile));
    const options = { label, counts, restorable, diceSecret, usesBuildCache, configText, sharedPort: this.sharedPort };
    this.#deployment = await deploy({ ...context, env }, checkout, runbook, options);
    context.signal.throwIfAborted();
    if (!('failure' in this.#deployment && this.#deployment.wasWarm)) return this.#deployment;
    // The cache may be at fault.
    this.forgetBuilds();
    return this.start(runbook);
  }

  /** Starts the app, and stamps the proof if it answers. */
  async prove(runbook: Runbook): Promise<Deployment> {
    const deployment = await this.start(runbook);
    if ('app' in deployment && this.fingerprint) await stampProof(this.source.project, this.fingerprint);
    return deployment;
  }

  async stop(): Promise<void> {
    const deployment = this.#deployment;
    await using _checkout = this.#checkout;
    await using _app = deployment && 'app' in deployment ? deployment.app : undefined;
    this.#checkout = undefined;
    this.#deployment = undefined;
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.stop();
  }
}
