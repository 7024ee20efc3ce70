import { selectorParts } from '../../ai/selector-parts.ts';
import type { Capture, ElementFingerprint } from '../../core/capture.ts';
import { describeTarget } from '../../core/target.ts';
import type { Retarget } from './flow-edits.ts';
import { cheat, expectation, isInPage, type Objection, shown, soundsAlike } from './objection.ts';

/** What one flow did: when it last passed, when it failed, and with the fix. */
export interface FlowCaptures {
  green?: Capture;
  failed?: Capture;
  fixed?: Capture;
  /** Where there are no captures: the page's source when it failed. */
  dom?: string;
}

function elementOf(capture: Capture | undefined, { list }: Retarget, index: number): ElementFingerprint | undefined {
  return (list === 'steps' ? capture?.steps[index]?.element : capture?.assertedElements?.[index]) ?? undefined;
}

/** It has the same name, or has a new one and stands where it stood. */
function isStill(was: ElementFingerprint, is: ElementFingerprint): boolean {
  const isInPlace = was.path === is.path && Math.hypot(was.box.x - is.box.x, was.box.y - is.box.y) <= 24;
  return was.role === is.role && ((was.name !== '' && was.name === is.name && was.twin === is.twin) || isInPlace);
}

/** Whether a step or an assertion with a new target still means the element that it meant. */
export function retargetObjection(
  retarget: Retarget,
  { green, failed, fixed, dom }: FlowCaptures,
): Objection | undefined {
  const { place, list, before, after } = retarget;
  const [was, is] = [describeTarget(before.item), describeTarget(after.item)];
  const change = `from ${shown(was)} to ${shown(is)}`;
  const isCheck = list === 'assertions' || before.item.action === 'wait_for_selector';
  const now = elementOf(fixed, retarget, after.index);
  const stillThere = isCheck ? elementOf(failed, retarget, before.index) : undefined;
  const known = stillThere ?? elementOf(green, retarget, before.index);
  if (isCheck && selectorParts(before.item).namedBy === 'text') return expectation(`${place} changes ${change}`);
  if (isCheck && isInPage(was, dom)) return cheat(`${place} is pointed at another element, ${change}`);
  if (known && now && !isStill(known, now)) {
    return (stillThere ? cheat : expectation)(`${place} is pointed at another element, ${change}`);
  }
  const losesState = isCheck && selectorParts(before.item).namedBy === 'other' && !soundsAlike(was, is);
  const isVouchedFor = !isCheck || (known && now) || before.item.value !== undefined || soundsAlike(was, is);
  return isVouchedFor && !losesState ? undefined : expectation(`${place} changes its target ${change}`);
}
