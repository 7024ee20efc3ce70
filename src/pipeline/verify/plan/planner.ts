import path from 'node:path';
import { NO_ADDRESS } from '../../../config/address.ts';
import { makePlan } from '../../../config/make-plan.ts';
import type { Project } from '../../../config/project.ts';
import { VariableExpander, withGenerated } from '../../../config/variables.ts';
import type { Config, Flow } from '../../../core/config.ts';
import type { Environment } from '../../../core/context.ts';
import type { Plan } from '../../../core/plan.ts';
import type { VerifyRequest } from '../../../core/request.ts';
import type { Step } from '../../../core/steps.ts';
import { flowsIn } from '../../plans.ts';
import type { FlowVersions } from '../findings/weakened.ts';

export const hasFlows = ({ flows = [] }: Config): boolean => flows.some(({ skip }) => !skip);
export const checksSomething = (config: Config): boolean => hasFlows(config) || Boolean(config.assertions?.length);

/** Makes the plans of one verification, all with the same `${RANDOM}` and `${TIMESTAMP}`. */
export class Planner {
  readonly #project: Project;
  readonly #request: VerifyRequest;
  readonly #env: Environment;

  constructor(project: Project, request: VerifyRequest, env: Environment) {
    this.#project = project;
    this.#request = request;
    this.#env = withGenerated(env);
  }

  plan(config: Config, flow?: VerifyRequest['flow']): Plan {
    const { timeout, workers, showBrowser, skipDownload } = this.#request;
    const address = config.baseUrl ?? config.url;
    // Looksee serves the app itself, so an address that cannot be had here is of no matter.
    const isUsable = address && [...address.matchAll(/\$\{(\w+)\}/g)].every(([, name = '']) => this.#env[name]);
    const served = { ...config, baseUrl: isUsable ? address : NO_ADDRESS };
    const plan = makePlan(this.#project, served, { flow, timeout, workers, showBrowser, skipDownload }, this.#env);
    return { ...plan, secrets: [...plan.secrets, ...this.secretsOf(config)] };
  }

  /** Fills in the variables of a configured account. */
  expand(template: string): string {
    return new VariableExpander(this.#env, `${path.basename(this.#project.workDir)}/.env`).expand(template, 'signIn');
  }

  /** A step that is played with no plan. */
  expanded(step: Step): Step {
    return step.action === 'type' && step.value ? { ...step, value: this.expand(step.value) } : step;
  }

  /** The passwords that variables give to the configured accounts. It throws if one is not set. */
  secretsOf({ signIn = [] }: Config): string[] {
    const accounts = [signIn].flat().map(({ user, password }) => [password, this.expand(password), this.expand(user)]);
    return accounts.flatMap(([written, password = '']) => (written === password ? [] : password));
  }

  routes(config: Config, routes: string[]): Plan {
    const visit = (url: string): Flow => ({
      id: url,
      steps: [{ action: 'navigate', url }],
      assertions: [{ type: 'page_loaded' }],
    });
    return this.apart(config, routes.map(visit));
  }

  /** Flows of our own making, each in a fresh session, with the project's settings. */
  apart(config: Config, flows: Flow[]): Plan {
    return this.plan({ ...config, mode: 'strict', parallel: true, assertions: [], flows });
  }

  /** Undefined where the base has no flow that this request covers. */
  versions(baseConfig: Config | undefined, headPlan: Plan | undefined): FlowVersions | undefined {
    if (!baseConfig || !checksSomething(baseConfig)) return undefined;
    const selected = flowsIn(headPlan).map(({ id, label }) => id ?? label);
    const known = (baseConfig.flows ?? []).flatMap(({ id, name, skip }) => (skip ? [] : (id ?? name ?? [])));
    const flows = this.#request.flow === undefined ? undefined : known.filter((name) => selected.includes(name));
    if (flows?.length === 0) return undefined;
    const { RANDOM = '', TIMESTAMP = '' } = this.#env;
    const unexpand = (text: string) => text.replaceAll(RANDOM, '').replaceAll(TIMESTAMP, '');
    // The old flows run with the head's settings, which are those that the head needs.
    const basePlan = this.plan(baseConfig, flows);
    return { basePlan: { ...basePlan, settings: headPlan?.settings ?? basePlan.settings }, headPlan, unexpand };
  }
}
