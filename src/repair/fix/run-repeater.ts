import path from 'node:path';
import type { SourceRepository } from '../../app/repository.ts';
import type { Project } from '../../config/project.ts';
import { checkConfigText, validConfig } from '../../config/read-config.ts';
import { projectEnvironment } from '../../config/variables.ts';
import { FIX_SESSION } from '../../core/attempt.ts';
import type { Change } from '../../core/change.ts';
import { type Config, flowLabel } from '../../core/config.ts';
import { fromDefect } from '../../core/defect.ts';
import type { PinnedInputs } from '../../core/order.ts';
import type { VerifyRequest } from '../../core/request.ts';
import type { Run } from '../../core/run.ts';
import { runOnOneTarget } from '../../pipeline/one-target.ts';
import { runPipeline } from '../../pipeline/pipeline.ts';
import type { JobSteps, Runner } from '../../pipeline/runner.ts';
import type { Services } from '../../pipeline/services.ts';
import { Planner } from '../../pipeline/verify/plan/planner.ts';
import { builtSides } from '../../pipeline/verify/sides/sides.ts';
import { gitAnswer, textAt } from '../commits.ts';
import { configPathIn } from '../config-path.ts';
import type { Verifier } from '../verifier.ts';
import type { Worktree } from '../worktree.ts';
import { cellsOfFlow } from './read-run.ts';

/** A commit with no configuration borrows the working tree's, whose flows may all be newer than a run that crawled. */
function withoutLaterFlows(failed: Run, pin: PinnedInputs): PinnedInputs {
  const knewAFlow = pin.config.flows?.some((flow, index) => cellsOfFlow(failed, flowLabel(flow, index)).length > 0);
  return knewAFlow || failed.cells.length === 0 ? pin : { ...pin, config: { ...pin.config, flows: undefined } };
}

/** Has the paths that the run found played again: a fix that restores the old code leaves nothing to lead to them. */
function withPathsOf(failed: Run, pin: PinnedInputs): PinnedInputs {
  const paths = failed.cells.flatMap(({ path }) => path ?? []);
  if (paths.length === 0) return pin;
  // A path is judged by comparing two sides, so there must be two even if they are the same.
  const change = pin.change?.identical ? { ...pin.change, base: pin.change.head, identical: false } : pin.change;
  return { ...pin, change, paths };
}

export interface RunRepeaterOptions {
  services: Services;
  project: Project;
  repository: SourceRepository;
  verify: Verifier;
  /** The run that failed, and the commit with its tree. */
  failed: Run;
  start: string;
}

/** Repeats a failed run on any commit. All the failures of the run share one repeater, and so one reproduction. */
export class RunRepeater {
  /** From the repository's root. */
  readonly configFile: string;
  /** Set where Looksee cannot start the app. Then only edits of the flows can be checked. */
  address?: string;
  readonly #reproductions: Promise<Run>[] = [];

  constructor(readonly options: RunRepeaterOptions) {
    this.configFile = configPathIn(options.repository, options.project);
  }

  async configAt(commit: string): Promise<Config | undefined> {
    const text = await textAt(this.options.services, commit, this.configFile);
    return text === undefined ? undefined : validConfig(checkConfigText(text, this.configFile)).config;
  }

  reproduction(nth: number): Promise<Run> {
    this.#reproductions[nth] ??= this.#reproduce();
    return this.#reproductions[nth];
  }

  async check(commit: string, attempt?: number): Promise<Run> {
    const { verify, failed, start } = this.options;
    const config = this.address && (await this.configAt(commit));
    if (this.address && config) return this.#play(config, this.address);
    const base = failed.targets?.find(({ side }) => side === 'base')?.revision?.commit ?? start;
    const hasOwnConfig = Boolean(await this.configAt(start));
    return verify({ ...(await this.#request()), commit, base }, { attempt }, (pin) =>
      withPathsOf(failed, hasOwnConfig ? pin : withoutLaterFlows(failed, pin)),
    );
  }

  /** Resolves to the selectors that the rules healed in the worktree's configuration. */
  async heal({ root }: Worktree): Promise<NonNullable<Run['healed']>> {
    const { services, repository, start } = this.options;
    const config = await this.configAt(start);
    if (!config) return [];
    const head = {
      commit: start,
      tree: await gitAnswer(services, 'rev-parse', `${start}^{tree}`),
      label: 'the failure',
    };
    const app = this.address ?? { head, identical: true, projectPath: repository.projectPath };
    const { healed = [] } = await this.#play(config, app, path.join(root, this.configFile));
    return healed.filter(({ written }) => written);
  }

  /**
   * Plays a configuration on a revision, or at the address of an app that is not in the repository. With `healInto`,
   * lost selectors are healed by rule, and written into that copy of the configuration.
   */
  async #play(config: Config, app: Change | string, healInto?: string): Promise<Run> {
    const { services, project } = this.options;
    const [request, mode] = [await this.#request(), healInto ? 'assisted' : 'strict'] as const;
    const planner = new Planner(project, request, await projectEnvironment(project, services.env));
    const plan = planner.plan(
      { ...config, mode, flows: config.flows?.map((flow) => ({ ...flow, mode })) },
      request.flow,
    );
    // With no environment and no "ai" there is no model, and only the rules heal.
    const target = { plan, config: { ...config, ai: undefined }, env: {}, mayStart: false, write: Boolean(healInto) };
    async function* execute(runner: Runner): JobSteps {
      if (typeof app === 'string') return yield* runOnOneTarget(runner, { ...target, trialApp: { url: app } });
      await using sides = await builtSides(runner, { change: app, config });
      const head = await sides.start('head');
      if ('app' in head) yield* runOnOneTarget(runner, { ...target, trialApp: head.app });
    }
    const job = { project: { ...project, configFile: healInto ?? project.configFile }, plan, rounds: 1, execute };
    const origin = { session: FIX_SESSION, attempt: 1, checksRepair: true, backend: 'direct' } as const;
    return runPipeline({ kind: 'run', ...job }, services, { origin });
  }

  async #reproduce(): Promise<Run> {
    const { failed, start } = this.options;
    const run = await this.check(start);
    const [defect] = run.defects;
    if (defect?.code === 'no_runbook' && !this.address && (await this.configAt(start))) {
      this.address = failed.targets?.[0]?.url ?? failed.url;
      return this.#reproduce();
    }
    if (defect && run.verdict !== 'failed' && run.cells.every(({ captures }) => captures.length === 0)) {
      throw fromDefect(defect);
    }
    return run;
  }

  /** What the run asked for, but of every flow: a fix may break one that the run left out. */
  async #request(): Promise<VerifyRequest> {
    const { failed, start } = this.options;
    const { config, timeout, criteria, visual, failOnChange, reach } = (failed.request ?? {}) as VerifyRequest;
    const flows = (await this.configAt(start))?.flows ?? [];
    const played = flows.flatMap((flow, index) => {
      const label = flowLabel(flow, index);
      return flow.skip && !failed.cells.some((cell) => cell.flow === label) ? [] : [{ ...flow, label }];
    });
    const flow = played.some(({ skip }) => skip) ? played.map(({ id, label }) => id ?? label) : undefined;
    return { config, timeout, criteria, visual, failOnChange, reach, flow };
  }
}
