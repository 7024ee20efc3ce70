import { describeTarget, type ElementTarget } from '../../core/target.ts';
import { fails, HOLDS, type Observation } from '../failure.ts';
import type { ElementReport, ExamineOptions } from '../inpage/inspector/examine.ts';
import { askAbout, examineTarget, findElement, notFound } from '../locate.ts';
import type { FlowContext } from '../scene.ts';
import type { AssertionHandler } from './handler.ts';

const HINT = 'Fix the app, or the assertion if the change was meant.';

function wrong(scene: FlowContext, target: ElementTarget, report: ElementReport, fault: string): Observation<never> {
  const selector = describeTarget(target);
  const more = { selector, domSnippet: scene.quote(report.excerpt, 140) };
  return fails('assertion_failed', `${selector} ${fault}.`, HINT, more);
}

/** Holds when the target is there and `faultOf` finds nothing to say. */
async function checkState(
  scene: FlowContext,
  target: ElementTarget,
  options: ExamineOptions,
  faultOf: (report: ElementReport) => string | false,
): Promise<Observation> {
  const seen = await (options.use === 'attach' ? examineTarget : findElement)(scene, target, options);
  if (!seen.holds) return seen;
  const fault = faultOf(seen.value.report);
  return fault ? wrong(scene, target, seen.value.report, fault) : HOLDS;
}

export const selectorVisible: AssertionHandler<'selector_visible'> = async (assertion, scene) => {
  const seen = await findElement(scene, assertion, { use: 'see' });
  if (!seen.holds) return seen;
  const { kind, fingerprint } = seen.value.report;
  return { holds: true, value: { kind, text: fingerprint.name } };
};

export const selectorAbsent: AssertionHandler<'selector_absent'> = async (assertion, scene) => {
  const asked = await askAbout(scene, assertion, 'examine', { use: 'see' });
  if (!asked.holds) return asked;
  const { chosen } = asked.value.answer;
  return chosen && !chosen.obstacle ? wrong(scene, assertion, chosen, 'is still visible') : HOLDS;
};

export const selectorCount: AssertionHandler<'selector_count'> = async (assertion, scene) => {
  const asked = await askAbout(scene, assertion, 'count');
  if (!asked.holds) return asked;
  const count = asked.value.answer;
  if (count === assertion.count) return HOLDS;
  if (count === 0) return notFound(scene, assertion);
  const selector = describeTarget(assertion);
  return fails('assertion_failed', `${selector} has ${count} matches, not ${assertion.count}.`, HINT, { selector });
};

export const selectorEnabled: AssertionHandler<'selector_enabled'> = (assertion, scene) =>
  checkState(scene, assertion, { use: 'read' }, ({ disabled }) => !!disabled && `is not enabled: ${disabled}`);

export const selectorDisabled: AssertionHandler<'selector_disabled'> = (assertion, scene) =>
  checkState(scene, assertion, { use: 'read' }, ({ disabled }) => !disabled && 'is enabled');

export const selectorChecked: AssertionHandler<'selector_checked'> = (assertion, scene) =>
  checkState(scene, assertion, { use: 'read' }, ({ checked }) => {
    if (checked === undefined) return 'is not a checkbox or radio button';
    return checked !== (assertion.checked ?? true) && `is ${checked ? 'checked' : 'not checked'}`;
  });

export const selectorValue: AssertionHandler<'selector_value'> = (assertion, scene) =>
  checkState(scene, assertion, { use: 'read' }, ({ values, fieldType }) => {
    if (!values) return 'is not a field';
    if (values.includes(assertion.value)) return false;
    if (fieldType === 'password') return 'holds another value';
    return `holds "${scene.quote(values[0] ?? '')}", not "${scene.quote(assertion.value)}"`;
  });

export const selectorAttribute: AssertionHandler<'selector_attribute'> = (assertion, scene) =>
  checkState(scene, assertion, { use: 'attach', attribute: assertion.attribute }, ({ attribute }) => {
    if (typeof attribute !== 'string') return `has no attribute ${assertion.attribute}`;
    const { value = attribute } = assertion;
    return attribute !== value && `has ${assertion.attribute}="${scene.quote(attribute)}", not "${scene.quote(value)}"`;
  });
