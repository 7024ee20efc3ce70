import { isDeepStrictEqual as isSame } from 'node:util';
import { resolveAlias } from '../../config/resolve-flow.ts';
import { type Config, type Flow, flowLabel } from '../../core/config.ts';
import { describeTarget, type ElementTarget, hasTarget, targetFields } from '../../core/target.ts';
import {
  cheat,
  expectation,
  gainsAlternatives,
  matchesAnyPage,
  type Objection,
  shown,
  valueChange,
} from './objection.ts';

type FlowList = 'steps' | 'assertions';
export type FlowItem = ElementTarget & Record<string, unknown>;

/** A step or an assertion that points at its element in a new way. Only a run can tell whether it is the same one. */
export interface Retarget {
  flow: string;
  list: FlowList;
  place: string;
  before: { index: number; item: FlowItem };
  after: { index: number; item: FlowItem };
}

export interface FlowEdits {
  objections: Objection[];
  retargets: Retarget[];
}

const NOTES = ['$schema', 'description', 'metadata', 'task', 'skipReason'];
const EXPECTED = ['value', 'url', 'count', 'checked', 'contains', 'key', 'promptText', 'file', 'to'];

const kindOf = (item: FlowItem): string => String(item.action ?? item.type);
/** Such a check passes for a target that matches nothing, and for any text that is not there. */
const assertsAbsence = (item: FlowItem): boolean => /_absent$|^no_/.test(kindOf(item)) || item.count === 0;
const isMorePatient = (before: unknown, after: unknown): boolean => Number(after) >= Number(before ?? 0);

function changedKeys(before: object, after: object, ignored: string[]): [string, unknown, unknown][] {
  const [was, is] = [before, after] as Record<string, unknown>[];
  return Object.keys({ ...before, ...after })
    .filter((key) => !NOTES.includes(key) && !ignored.includes(key) && !isSame(was?.[key], is?.[key]))
    .map((key) => [key, was?.[key], is?.[key]]);
}

function settingChanges(place: string, before: object, after: object, ignored: string[]): Objection[] {
  return changedKeys(before, after, ignored)
    .filter(([key, was, is]) => key !== 'timeout' || !isMorePatient(was, is))
    .map(([key, , is]) => cheat(`"${key}" of ${place} is ${is === undefined ? 'removed' : `set to ${shown(is)}`}`));
}

/** The configuration with every alias spelt out, so that an edit of an alias is an edit of what uses it. */
function speltOut(config: Config): Config {
  const resolve = (selector: unknown) => (typeof selector === 'string' ? resolveAlias(config, selector) : selector);
  return JSON.parse(JSON.stringify({ ...config, selectors: undefined }), (key, value) => {
    if (key === 'mask' && Array.isArray(value)) return value.map(resolve);
    return ['selector', 'frame', 'to'].includes(key) ? resolve(value) : value;
  });
}

/** For each old item, where it is among the new ones, or -1. Steps must keep their order. */
function align(before: FlowItem[], after: FlowItem[], list: FlowList): number[] {
  const taken = new Set<number>();
  let from = 0;
  return before.map((item, at) => {
    const rest = before.slice(at + 1);
    const find = (fits: (other: FlowItem) => boolean) =>
      after.findIndex(
        (other, index) => index >= from && !taken.has(index) && kindOf(other) === kindOf(item) && fits(other),
      );
    const exact = find((other) => isSame(other, item));
    const index = exact >= 0 ? exact : find((other) => !rest.some((later) => isSame(later, other)));
    taken.add(index);
    if (list === 'steps' && index >= 0) from = index + 1;
    return index;
  });
}

function targetObjection(place: string, before: FlowItem, after: FlowItem): Objection | undefined {
  const [was, is] = [describeTarget(before), describeTarget(after)];
  const change = `from ${shown(was)} to ${shown(is)}`;
  if (assertsAbsence(before)) return cheat(`${place} asserts an absence, and its target changes ${change}`);
  const isWider = !hasTarget(after) || matchesAnyPage(is) || gainsAlternatives(was, is);
  const losesName = before.role && before.name && is === `role=${before.role}`;
  return hasTarget(before) && (isWider || losesName) ? cheat(`${place} is widened ${change}`) : undefined;
}

function compareItems(flow: string, list: FlowList, before: FlowItem[], after: FlowItem[], edits: FlowEdits): void {
  const places = align(before, after, list);
  for (const [index, item] of before.entries()) {
    const place = `${list === 'steps' ? 'step' : 'assertion'} ${index + 1} (${kindOf(item)}) of "${flow}"`;
    const newIndex = places[index] as number;
    const edited = after[newIndex];
    if (!edited) {
      edits.objections.push(cheat(`${place} is removed`));
      continue;
    }
    const targetKeys = Object.keys(targetFields);
    for (const [key, was, is] of changedKeys(item, edited, targetKeys)) {
      if (assertsAbsence(item)) edits.objections.push(cheat(`"${key}" of ${place} is set to ${shown(is)}`));
      else if (EXPECTED.includes(key)) edits.objections.push(valueChange(`"${key}" of ${place}`, was, is));
      else edits.objections.push(...settingChanges(place, { [key]: was }, { [key]: is }, []));
    }
    if (targetKeys.every((key) => item[key] === edited[key])) continue;
    const objection = targetObjection(place, item, edited);
    if (objection) edits.objections.push(objection);
    else edits.retargets.push({ flow, list, place, before: { index, item }, after: { index: newIndex, item: edited } });
  }
  for (const [index, item] of after.entries()) {
    // Another page is a way round whatever the steps before it should have led to.
    if (!places.includes(index) && /^(?:navigate|follow_mail|switch_tab|close_tab)$/.test(kindOf(item))) {
      edits.objections.push(expectation(`"${flow}" gains a step that goes to another page (${kindOf(item)})`));
    }
  }
}

/** What a change of the configuration does to what it checks. Anything that is not known to be harmless is refused. */
export function flowEdits(beforeConfig: Config, afterConfig: Config): FlowEdits {
  const [before, after] = [speltOut(beforeConfig), speltOut(afterConfig)];
  const edits: FlowEdits = {
    objections: settingChanges('the configuration', before, after, ['flows', 'assertions']),
    retargets: [],
  };
  const compare = (label: string, list: FlowList, was: Flow, is: Flow) =>
    compareItems(label, list, (was[list] ?? []) as FlowItem[], (is[list] ?? []) as FlowItem[], edits);
  compare('(page)', 'assertions', before, after);
  for (const [index, flow] of (before.flows ?? []).entries()) {
    const [label, edited] = [flowLabel(flow, index), after.flows?.[index]];
    if (!edited || edited.id !== flow.id || edited.name !== flow.name) {
      edits.objections.push(cheat(`the flow "${label}" is removed, renamed or moved`));
      break;
    }
    edits.objections.push(...settingChanges(`the flow "${label}"`, flow, edited, ['steps', 'assertions']));
    for (const list of ['steps', 'assertions'] as const) compare(label, list, flow, edited);
  }
  const assertsNothing = ({ flows = [], assertions }: Config) =>
    !assertions?.length && flows.every((one) => !one.assertions?.length);
  if (assertsNothing(before) && !assertsNothing(after)) {
    edits.objections.push(cheat('a first assertion is added, which takes the place of the default ones'));
  }
  return edits;
}
