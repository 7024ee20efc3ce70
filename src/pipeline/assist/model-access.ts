import { Model } from '../../ai/model.ts';
import type { Config } from '../../core/config.ts';
import type { Environment } from '../../core/context.ts';
import { type Defect, DefectError, toDefect } from '../../core/defect.ts';
import { chooseEndpoint, type ModelEndpoint } from '../../core/endpoint.ts';
import type { Runner } from '../runner.ts';

/** A run's access to a model. Nothing is loaded or sent until something is asked. */
export class ModelAccess {
  readonly runner: Runner;
  readonly #endpoint: ModelEndpoint | DefectError;
  readonly #env: Environment;
  #model?: Model;

  constructor(runner: Runner, config: Config, env: Environment) {
    this.runner = runner;
    this.#endpoint = chooseEndpoint(env, config.ai);
    this.#env = env;
  }

  get hasModel(): boolean {
    return !(this.#endpoint instanceof DefectError);
  }

  /** Throws where no model is configured. */
  get model(): Model {
    const endpoint = this.#endpoint;
    if (endpoint instanceof DefectError) throw endpoint;
    if (this.#model) return this.#model;
    const { run, redactor, services } = this.runner;
    // Providers quote the key in their refusals. A local model's key is often a word, which is no secret.
    if (endpoint.key && endpoint.key.length >= 8) redactor.add(endpoint.key);
    const judgings = run.cells.filter(({ criteria }) => criteria).length + Number(run.intent !== undefined);
    this.#model = new Model(endpoint, { env: this.#env, signal: services.signal, secrets: redactor, judgings });
    run.modelUsage = this.#model.usage;
    return this.#model;
  }

  /** Does work that needs the model. If the model fails there is no answer, but a defect for the run. */
  async attempt<Answer>(work: (model: Model) => Promise<Answer>): Promise<{ answer?: Answer; defects?: Defect[] }> {
    try {
      return { answer: await work(this.model) };
    } catch (error) {
      this.runner.services.signal.throwIfAborted();
      return { defects: [toDefect(error)] };
    }
  }
}
