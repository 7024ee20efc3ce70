import os from 'node:os';
import path from 'node:path';
import { DEFAULT_ASSERTIONS } from '../core/assertions.ts';
import type { Config, Mode } from '../core/config.ts';
import type { Environment } from '../core/context.ts';
import { DefectError } from '../core/defect.ts';
import { DEFAULTS, LIMITS } from '../core/limits.ts';
import type { BrowserChoice, Plan, SessionSettings } from '../core/plan.ts';
import type { RunRequest } from '../core/request.ts';
import { isSecretName, percentDecoded } from '../core/secrets.ts';
import { appAddress, NO_ADDRESS } from './address.ts';
import { buildChains, type FlowAtViewports } from './chains.ts';
import type { Project } from './project.ts';
import { type FlowDefaults, resolveFlow } from './resolve-flow.ts';
import { type SelectedFlow, selectFlows } from './select-flows.ts';
import { VariableExpander } from './variables.ts';

function chooseAddress(config: Config, { url, baseUrl }: RunRequest, variables: VariableExpander): string {
  if (url && baseUrl && url !== baseUrl) {
    throw new DefectError('conflicting_url_flags', '--url and --base-url name different addresses.', 'Give only one.');
  }
  const address = url ?? baseUrl ?? config.baseUrl ?? config.url;
  if (address) return appAddress(variables.expand(address, 'baseUrl'));
  if (config.runbook) return NO_ADDRESS;
  const hint = 'Set "baseUrl", or pass --url. With a run-book from `looksee setup`, Looksee starts the app itself.';
  throw new DefectError('missing_url', 'No address was given for the app.', hint);
}

function chooseMode(config: Config, request: RunRequest, selected: SelectedFlow[]): Mode {
  const misused = selected.find(({ flow }) => flow.mode === 'exploratory');
  if (misused) {
    const hint = 'Give the flow another mode: exploratory is a mode of the whole run, and ignores flows.';
    throw new DefectError('invalid_flow_mode', `${misused.place} has the mode "exploratory".`, hint);
  }
  return request.mode ?? selected[0]?.flow.mode ?? config.mode ?? 'strict';
}

function nothingToCheck(message: string): DefectError {
  const hint = 'Write a flow with steps and assertions (`looksee look URL` gives selectors), or pass --url.';
  return new DefectError('nothing_to_check', `${message}, so there is nothing to check.`, hint);
}

function planFlows(request: RunRequest, selected: SelectedFlow[], defaults: FlowDefaults): FlowAtViewports[] {
  const { config } = defaults;
  const empty = selected.find(
    ({ flow }) => !flow.steps?.length && !flow.assertions?.length && !flow.criteria?.length && !flow.saveState,
  );
  if (empty && !empty.flow.clearState && !empty.flow.useState) {
    throw nothingToCheck(`The flow "${empty.label}" (${empty.place}) has no steps and no assertions`);
  }
  const closing = request.flow === undefined ? (config.assertions ?? []) : [];
  if (selected.length === 0 && closing.length === 0 && !request.url && !request.baseUrl && !request.criteria?.length) {
    throw nothingToCheck(config.flows?.length ? 'Every flow is skipped' : 'The configuration has no flows');
  }

  const assertsNothing = closing.length === 0 && selected.every(({ flow }) => !flow.assertions?.length);
  const flows = selected.map(({ flow, label, place }) => ({
    flow: resolveFlow(assertsNothing ? { ...flow, assertions: DEFAULT_ASSERTIONS } : flow, label, place, defaults),
    viewports: flow.viewports ?? config.viewports,
  }));
  if (closing.length === 0 && flows.length > 0) return flows;
  const assertions = closing.length ? closing : DEFAULT_ASSERTIONS;
  const flow = { ...resolveFlow({ assertions }, '(page)', '', defaults), coversEarlierFlows: true };
  return [...flows, { flow, viewports: config.viewports }];
}

function planSettings(config: Config, env: Environment, variables: VariableExpander): SessionSettings {
  const { locale, timezone, colorScheme, ignoreHTTPSErrors } = config;
  const headers = Object.entries(config.headers ?? {}).map(([name, template]) => {
    const value = variables.expand(template, `headers.${name}`);
    if (isSecretName(name)) variables.secrets.add(value.replace(/^(?:Bearer|Basic) /i, ''));
    return [name, value];
  });
  const basicAuth = config.basicAuth && {
    username: variables.expand(config.basicAuth.username, 'basicAuth.username'),
    password: variables.expand(config.basicAuth.password, 'basicAuth.password'),
  };
  if (basicAuth) variables.secrets.add(basicAuth.password);
  const logLimit = (name: string) => (Number(env[name]) >= 1 ? Number(env[name]) : LIMITS.logEntries.value);
  return {
    locale,
    timezone,
    colorScheme,
    ignoreHTTPSErrors,
    basicAuth,
    headers: headers.length ? Object.fromEntries(headers) : undefined,
    settleTimeoutMs: config.settleTimeout ?? DEFAULTS.settleTimeoutMs,
    earlyFailure: config.earlyFailure ?? true,
    maxConsoleEntries: logLimit('MAX_CONSOLE_LOGS'),
    maxRequestEntries: logLimit('MAX_NETWORK_REQUESTS'),
  };
}

/** A flow spends much of its time waiting for the app, so there are more workers than cores. */
const defaultWorkers = (): number => Math.min(8, os.availableParallelism() + 1);

export function chooseBrowser(config: Config, request: RunRequest = {}): BrowserChoice {
  return {
    channel: config.browser?.channel,
    headless: config.browser?.headless ?? !request.showBrowser,
    download: !request.skipDownload,
    attempts: Math.max(1, request.retries ?? config.retries ?? DEFAULTS.launchAttempts),
  };
}

/** Turns a configuration and a request into all that the run will check, or throws why nothing can be. */
export function makePlan(project: Project, config: Config, request: RunRequest, env: Environment): Plan {
  const variables = new VariableExpander(env, `${path.basename(project.workDir)}/.env`);
  const selected = selectFlows(config, request.flow);
  const mode = chooseMode(config, request, selected);
  const baseUrl = chooseAddress(config, request, variables);
  const timeoutMs = request.timeout ?? config.timeout ?? DEFAULTS.stepTimeoutMs;
  const flows = planFlows(request, selected, { config, root: project.root, variables, timeoutMs, mode });
  const parallel = config.parallel ?? false;
  const settings = planSettings(config, env, variables);
  return {
    baseUrl,
    task: request.task ?? config.task ?? selected.map(({ label }) => label).join(', '),
    mode,
    chains: buildChains(flows, parallel),
    parallel,
    workers: request.workers ?? defaultWorkers(),
    browser: chooseBrowser(config, request),
    settings,
    secrets: [...variables.secrets, percentDecoded(new URL(baseUrl).password)].filter(Boolean),
    warnings: request.workers && !parallel ? ['--workers has no effect without "parallel": true.'] : [],
  };
}
