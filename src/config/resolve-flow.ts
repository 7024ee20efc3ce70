import path from 'node:path';
import type { Assertion } from '../core/assertions.ts';
import type { Config, Flow, Mode } from '../core/config.ts';
import type { PlannedFlow } from '../core/plan.ts';
import { type Step, stepValue } from '../core/steps.ts';
import { requiredIndexes } from './select-flows.ts';
import type { VariableExpander } from './variables.ts';

export interface FlowDefaults {
  config: Config;
  root: string;
  variables: VariableExpander;
  timeoutMs: number;
  mode?: Mode;
}

const EXPANDED_KEYS = ['value', 'url', 'file', 'promptText', 'contains', 'text', 'name', 'label'];
const ALIASED_KEYS = ['selector', 'frame', 'to'];

export function resolveAlias({ selectors = {} }: Config, selector: string): string {
  return (Object.hasOwn(selectors, selector) && selectors[selector]) || selector;
}

function resolveFields<Item extends object>(item: Item, place: string, defaults: FlowDefaults): Item {
  const entries = Object.entries(item).map(([key, field]) => {
    if (key === 'to' && typeof field === 'object') return [key, resolveFields(field, `${place}.to`, defaults)];
    if (typeof field !== 'string') return [key, field];
    if (ALIASED_KEYS.includes(key)) return [key, resolveAlias(defaults.config, field)];
    if (!EXPANDED_KEYS.includes(key)) return [key, field];
    const expanded = defaults.variables.expand(field, `${place}.${key}`);
    return [key, key === 'file' ? path.resolve(defaults.root, expanded) : expanded];
  });
  return Object.fromEntries(entries);
}

/** Applies defaults, aliases and variables. `place` is the flow's path in the configuration, or empty for the top. */
export function resolveFlow(flow: Flow, label: string, place: string, defaults: FlowDefaults): PlannedFlow {
  const { id, clearState, useState, saveState, refreshState, dialog, steps = [], assertions = [], mocks = [] } = flow;
  const within = <Item extends Step | Assertion>(list: string, items: Item[]) =>
    items.map((item, index) => resolveFields(item, `${place && `${place}.`}${list}[${index}]`, defaults));
  return {
    id,
    label,
    place,
    clearState,
    useState,
    saveState,
    refreshState,
    dialog,
    steps: within('steps', steps),
    assertions: within('assertions', assertions),
    mocks: [...mocks, ...(defaults.config.mocks ?? [])],
    mask: [...(defaults.config.mask ?? []), ...(flow.mask ?? [])].map((one) => resolveAlias(defaults.config, one)),
    criteria: flow.criteria ?? [],
    heals: (flow.mode ?? defaults.mode) === 'assisted',
    timeoutMs: flow.timeout ?? defaults.timeoutMs,
    retries: flow.retries ?? 0,
    requires: requiredIndexes(defaults.config.flows ?? [], flow).map((index) => `flows[${index}]`),
    variablesByStep: steps.map((step) => (step.action === 'type' ? defaults.variables.valuesIn(stepValue(step)) : [])),
  };
}
