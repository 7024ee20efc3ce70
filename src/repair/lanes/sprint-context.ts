import PQueue from 'p-queue';
import type { SourceRepository } from '../../app/repository.ts';
import type { Project } from '../../config/project.ts';
import { checkConfigText } from '../../config/read-config.ts';
import type { AgentUsage } from '../../core/attempt.ts';
import type { Config } from '../../core/config.ts';
import type { Context } from '../../core/context.ts';
import { type Defect, DefectError, toDefect } from '../../core/defect.ts';
import type { Run } from '../../core/run.ts';
import type { Lane, Sprint, SprintCheck } from '../../core/sprint.ts';
import { fileSafe } from '../../core/text.ts';
import { git } from '../../host/git.ts';
import { hashJson } from '../../host/hash.ts';
import { REDACTED, type Redactor } from '../../host/redactor.ts';
import { RunStore } from '../../store/runs.ts';
import type { SprintStore } from '../../store/sprints.ts';
import { branchTip, setBranch, textAt } from '../commits.ts';
import { configPathIn } from '../config-path.ts';
import type { Verifier } from '../verifier.ts';
import type { Implementer } from './implementer.ts';
import { keepCheck, noteOfDefect, unjudged } from './keep-check.ts';

/** Each verification builds two apps and drives a browser. */
const CHECKS_AT_ONCE = 2;

export interface SprintOptions {
  context: Context;
  project: Project;
  repository: SourceRepository;
  store: SprintStore;
  sprint: Sprint;
  redactor: Redactor;
  implement: Implementer;
  verify: Verifier;
  caps: AgentUsage;
  concurrency: number;
  mayRescue: boolean;
}

export interface CheckedCommit {
  check: SprintCheck;
  run?: Run;
  defects: Defect[];
}

/** A lane's id as a part of the name of a branch or a folder. */
export function laneName({ id }: Pick<Lane, 'id'>): string {
  return /^[a-z\d][a-z\d_-]{0,39}$/.test(id) ? id : `${fileSafe(id).replace(/^-/, '')}-${hashJson(id).slice(0, 6)}`;
}

/** What the lanes of a running sprint share. */
export class SprintContext {
  readonly agents: PQueue;
  readonly merges = new PQueue({ concurrency: 1 });
  /** From the repository's root. */
  readonly configFile: string;
  /** Until the app is known to start, lanes are verified one at a time, so that only one derives a run-book. */
  readonly #checks = new PQueue({ concurrency: 1 });

  constructor(readonly options: SprintOptions) {
    const { repository, project, concurrency } = options;
    this.agents = new PQueue({ concurrency });
    this.configFile = configPathIn(repository, project);
  }

  save(): Promise<void> {
    return this.options.store.write(this.options.sprint);
  }

  async configAt(commit: string): Promise<Config> {
    return checkConfigText((await textAt(this.options.context, commit, this.configFile)) ?? '{}', '').config ?? {};
  }

  /** Brings the branch up to the record, which is written first. A branch with commits of someone else's is left. */
  async syncBranch(): Promise<void> {
    const { context, sprint } = this.options;
    const actual = await branchTip(context, sprint.branch);
    if (actual && (await git(context, 'rev-list', '-1', actual, `^${sprint.tip}`)).trim()) {
      const message = `The branch ${sprint.branch} has commits that the sprint did not make.`;
      throw new DefectError('git_failed', message, 'Rename that branch, and run the sprint again.');
    }
    await setBranch(context, sprint.branch, sprint.tip, actual);
  }

  /** Verifies a lane's commit or, with no lane, the whole branch. */
  check(change: { base: string; commit: string }, criteria: string[], lane?: Lane): Promise<CheckedCommit> {
    const { context, verify, sprint, store, project } = this.options;
    return this.#checks.add(async () => {
      context.signal.throwIfAborted();
      const request = { ...change, criteria: criteria.length > 0 ? criteria : undefined };
      const run = await verify(request, { lane: lane?.id, attempt: lane?.attempts.length }).catch(toDefect);
      context.signal.throwIfAborted();
      if (!('cells' in run)) {
        const check = { findings: [noteOfDefect(run)], behaviors: criteria.map(unjudged), screens: [] };
        return { check: { verdict: 'unverified', ...check }, defects: [run] };
      }
      const { runbook, url } = run.targets?.find(({ side }) => side === 'head') ?? {};
      if (url) this.#checks.concurrency = CHECKS_AT_ONCE;
      // A stored run-book from which a secret was taken would not start the app.
      const isUsable = url && runbook && !JSON.stringify(runbook).includes(REDACTED);
      if (isUsable && lane && !(await this.configAt(change.commit)).runbook) {
        sprint.bootstrap ??= { lane: lane.id, runbook };
      }
      const screens = lane ? `screens/lanes/${laneName(lane)}` : 'screens/whole';
      const folders = { run: new RunStore(project.workDir).folder(run.id), sprint: store.folder(sprint.id), screens };
      return { check: await keepCheck(run, criteria, folders), run, defects: run.defects };
    });
  }
}
