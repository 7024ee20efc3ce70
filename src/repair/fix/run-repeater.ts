import path from 'node:path';
import type { SourceRepository } from '../../app/repository.ts';
import type { Project } from '../../config/project.ts';
import { checkConfigText, validConfig } from '../../config/read-config.ts';
import { type Config, flowLabel } from '../../core/config.ts';
import { DefectError } from '../../core/defect.ts';
import type { VerifyRequest } from '../../core/request.ts';
import type { Run } from '../../core/run.ts';
import type { Services } from '../../pipeline/services.ts';
import { gitAnswer, textAt } from '../commits.ts';
import { configPathIn } from '../config-path.ts';
import type { Verifier } from '../verifier.ts';
import type { Worktree } from '../worktree.ts';
import { playFlows } from './play-flows.ts';
import { withoutLaterFlows, withPathsOf } from './repeat-run.ts';

export interface RunRepeaterOptions {
  services: Services;
  project: Project;
  repository: SourceRepository;
  verify: Verifier;
  /** The run that failed, and the commit with its tree. */
  failed: Run;
  start: string;
}

/** Repeats a failed run on any commit. All the failures of the run share one bench, and so one reproduction. */
export class RunRepeater {
  readonly setting: RunRepeaterOptions;
  /** From the repository's root. */
  readonly configFile: string;
  /** Set where Looksee cannot start the app. Then only edits of the flows can be checked. */
  address?: string;
  readonly #reproductions: Promise<Run>[] = [];

  constructor(setting: RunRepeaterOptions) {
    const { repository, project } = setting;
    this.setting = setting;
    this.configFile = configPathIn(repository, project);
  }

  async configAt(commit: string): Promise<Config | undefined> {
    const text = await textAt(this.setting.services, commit, this.configFile);
    return text === undefined ? undefined : validConfig(checkConfigText(text, this.configFile)).config;
  }

  reproduction(nth: number): Promise<Run> {
    this.#reproductions[nth] ??= this.#reproduce();
    return this.#reproductions[nth];
  }

  async check(commit: string, attempt?: number): Promise<Run> {
    const { services, project, verify, failed, start } = this.setting;
    const request = await this.#request();
    const config = this.address && (await this.configAt(commit));
    if (this.address && config) return playFlows(services, { project, config, request, app: this.address });
    const base = failed.targets?.find(({ side }) => side === 'base')?.revision?.commit ?? start;
    const hasOwnConfig = Boolean(await this.configAt(start));
    return verify({ ...request, commit, base }, { attempt }, (pin) =>
      withPathsOf(failed, hasOwnConfig ? pin : withoutLaterFlows(failed, pin)),
    );
  }

  /** Resolves to the selectors that the rules healed in the worktree's configuration. */
  async heal({ root }: Worktree): Promise<NonNullable<Run['healed']>> {
    const { services, project, repository, start } = this.setting;
    const config = await this.configAt(start);
    if (!config) return [];
    const head = {
      commit: start,
      tree: await gitAnswer(services, 'rev-parse', `${start}^{tree}`),
      label: 'the failure',
    };
    const app = this.address ?? { head, identical: true, projectPath: repository.projectPath };
    const healInto = path.join(root, this.configFile);
    const { healed = [] } = await playFlows(services, {
      project,
      config,
      request: await this.#request(),
      app,
      healInto,
    });
    return healed.filter(({ written }) => written);
  }

  async #reproduce(): Promise<Run> {
    const { failed, start } = this.setting;
    const run = await this.check(start);
    const [defect] = run.defects;
    if (defect?.code === 'no_runbook' && !this.address && (await this.configAt(start))) {
      this.address = failed.targets?.[0]?.url ?? failed.url;
      return this.#reproduce();
    }
    if (defect && run.verdict !== 'failed' && run.cells.every(({ captures }) => captures.length === 0)) {
      throw new DefectError(defect.code, defect.message, defect.hint);
    }
    return run;
  }

  /** What the run asked for, but of every flow: a fix may break one that the run left out. */
  async #request(): Promise<VerifyRequest> {
    const { failed, start } = this.setting;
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
