import type { Capture, ElementFingerprint } from '../core/capture.ts';
import type { PlannedFlow } from '../core/plan.ts';
import { targetFields } from '../core/target.ts';

/** Keys that do not change what a flow checks. */
const INCIDENTAL = new Set(['id', 'label', 'place', 'description', 'variablesByStep', 'mask', 'heals', 'requires']);
const NEAR_PX = 24;

function canonical(value: unknown, isLeftOut: (key: string, depth: number) => boolean, depth = 0): unknown {
  if (Array.isArray(value)) return value.map((item) => canonical(item, isLeftOut, depth));
  if (typeof value !== 'object' || value === null) return value;
  const kept = Object.entries(value).filter(([key, field]) => field !== undefined && !isLeftOut(key, depth));
  return kept
    .sort(([one], [other]) => (one < other ? -1 : 1))
    .map(([key, field]) => [key, canonical(field, isLeftOut, depth + 1)]);
}

const isIncidental = (key: string, depth: number): boolean =>
  depth === 0 ? INCIDENTAL.has(key) : depth === 1 && key === 'description';

/** What a flow checks, as text that is equal for flows that check the same. */
export function substanceOf(flow: PlannedFlow): string {
  return JSON.stringify(canonical(flow, isIncidental));
}

/** Whether two versions of a flow differ in nothing but how they point at elements. */
function differOnlyInTargets(before: PlannedFlow, after: PlannedFlow): boolean {
  const untargeted = (flow: PlannedFlow) =>
    JSON.stringify(canonical(flow, (key, depth) => isIncidental(key, depth) || (depth === 1 && key in targetFields)));
  return untargeted(before) === untargeted(after);
}

function isSameElement(one?: ElementFingerprint | null, other?: ElementFingerprint | null): boolean {
  if (!one || !other || one.role !== other.role || one.name !== other.name) return false;
  const isNear = Math.abs(one.box.x - other.box.x) <= NEAR_PX && Math.abs(one.box.y - other.box.y) <= NEAR_PX;
  // Two rows have a "Delete" each, so the name alone does not tell; the place among its namesakes does.
  return one.twin === other.twin && (one.name !== '' || isNear);
}

export interface FlowVersion {
  flow: PlannedFlow;
  capture?: Capture;
}

/**
 * Whether the head's version of a flow does on the head just what the base's version did on the base, with other
 * selectors: each step and assertion that was edited found the same element.
 */
export function isRetargeted(base: FlowVersion, head: FlowVersion): boolean {
  if (base.capture?.outcome !== 'passed' || head.capture?.outcome !== 'passed') return false;
  if (!differOnlyInTargets(base.flow, head.flow)) return false;
  const itemsOf = ({ flow }: FlowVersion) =>
    [...flow.steps, ...flow.assertions].map((item) => JSON.stringify(canonical(item, (key) => key === 'description')));
  const elementsOf = ({ capture }: FlowVersion) => [
    ...(capture?.steps.map(({ element }) => element) ?? []),
    ...(capture?.assertedElements ?? []),
  ];
  const [headItems, baseElements, headElements] = [itemsOf(head), elementsOf(base), elementsOf(head)];
  return itemsOf(base).every(
    (item, index) => item === headItems[index] || isSameElement(baseElements[index], headElements[index]),
  );
}
