import { ModelExplorer } from '../../ai/explorer.ts';
import { makePlan } from '../../config/make-plan.ts';
import type { Project } from '../../config/project.ts';
import { VariableExpander, withGenerated } from '../../config/variables.ts';
import type { Config, Flow } from '../../core/config.ts';
import type { Environment } from '../../core/context.ts';
import { DefectError } from '../../core/defect.ts';
import { chooseEndpoint } from '../../core/endpoint.ts';
import type { Plan } from '../../core/plan.ts';
import type { RunRequest } from '../../core/request.ts';
import type { Redactor } from '../../host/redactor.ts';
import type { StepResult } from '../runner.ts';
import { appendFlow, refuseTakenId, spellsSecret } from '../save-flow.ts';
import type { ModelAccess } from './model-access.ts';

/** Exploratory mode: a model pursues the task, in place of the flows. */
export class Exploration {
  readonly plan: Plan;
  readonly #project: Project;
  readonly #request: RunRequest;
  readonly #planFor: (flow: Flow) => Plan;
  readonly #variables: Record<string, string>;
  #explorer?: ModelExplorer;

  /** Throws what would keep it from starting. */
  constructor(project: Project, config: Config, request: RunRequest, env: Environment) {
    const endpoint = chooseEndpoint(env, config.ai);
    if (endpoint instanceof DefectError) throw endpoint;
    const task = (request.task ?? config.task)?.trim();
    if (!task)
      throw new DefectError('nothing_to_check', 'Exploratory mode has no task.', 'Pass --task, or set "task".');
    if (request.repeat)
      throw new DefectError(
        'invalid_arguments',
        'An exploration cannot be repeated.',
        'Save it with --save-flow, and repeat that.',
      );
    refuseTakenId(request.saveFlow, config);
    this.#project = project;
    this.#request = request;
    const settings = { ...config, assertions: [], viewports: config.viewports?.slice(0, 1) };
    const strictly = { ...request, flow: undefined, mode: 'strict' } as const;
    this.#planFor = (flow) => makePlan(project, { ...settings, flows: [flow] }, strictly, env);
    const variables = new VariableExpander(withGenerated(env), 'the .env of the working folder');
    const named = [...task.matchAll(/\$\{([A-Za-z_]\w*)\}/g)].map(([reference, name]) => [
      name,
      variables.expand(reference, 'The task'),
    ]);
    this.#variables = Object.fromEntries(named);
    const plan = this.#planFor({ id: 'exploration', assertions: [{ type: 'page_loaded' }] });
    this.plan = { ...plan, task, mode: 'exploratory', secrets: [...plan.secrets, ...variables.secrets] };
  }

  explorer({ model }: ModelAccess, baseUrl: string): ModelExplorer {
    this.#explorer = new ModelExplorer(model, { task: this.plan.task, baseUrl, variables: this.#variables });
    return this.#explorer;
  }

  /** Stores the path as a flow, if it passes when `replay` plays it with no model. */
  async save(redactor: Redactor, replay: (plan: Plan) => Promise<boolean>): Promise<StepResult> {
    const { saveFlow: id, url, baseUrl } = this.#request;
    if (!id || !this.#explorer?.path.assertions.length) return {};
    const { steps, assertions } = this.#explorer.path;
    // The exploration began in a fresh session on the start page, so the flow must too, whatever runs before it.
    const { pathname, search, hash } = new URL(this.plan.baseUrl);
    const opening = { action: 'navigate' as const, url: pathname + search + hash };
    const flow: Flow = {
      id,
      description: this.plan.task,
      mode: 'strict',
      clearState: true,
      steps: [opening, ...steps],
      assertions,
    };
    const hasSecret = spellsSecret(flow, redactor);
    if (hasSecret || !(await replay(this.#planFor(flow)))) {
      const reason = hasSecret ? 'it spells a secret out' : 'it fails when it is played again without a model';
      throw new DefectError(
        'exploration_unfinished',
        `The task was done, but its path was not saved: ${reason}.`,
        'Write the flow by hand, from `show --timeline`.',
      );
    }
    await appendFlow(this.#project, () => flow, url ?? baseUrl);
    return { savedFlow: id };
  }
}
