import { describeTarget, type ElementTarget } from '../../core/target.ts';
import { fails, type Observation, OK } from '../failure.ts';
import type { FlowContext } from '../flow/flow-context.ts';
import type { ElementReport, ExamineOptions } from '../inpage/inspector/examine.ts';
import { askAbout, examineTarget, findElement, notFound } from '../inspect/locate.ts';
import type { AssertionHandler } from './handler.ts';

const HINT = 'Fix the app, or the assertion if the change was meant.';

function wrong(ctx: FlowContext, target: ElementTarget, report: ElementReport, fault: string): Observation<never> {
  const selector = describeTarget(target);
  const more = { selector, domSnippet: ctx.quote(report.excerpt, 140) };
  return fails('assertion_failed', `${selector} ${fault}.`, HINT, more);
}

/** Holds when the target is there and `faultOf` finds nothing to say. */
async function checkState(
  ctx: FlowContext,
  target: ElementTarget,
  options: ExamineOptions,
  faultOf: (report: ElementReport) => string | false,
): Promise<Observation> {
  const seen = await (options.use === 'attach' ? examineTarget : findElement)(ctx, target, options);
  if (!seen.ok) return seen;
  const fault = faultOf(seen.value.report);
  return fault ? wrong(ctx, target, seen.value.report, fault) : OK;
}

export const selectorVisible: AssertionHandler<'selector_visible'> = async (assertion, ctx) => {
  const seen = await findElement(ctx, assertion, { use: 'see' });
  if (!seen.ok) return seen;
  const { kind, fingerprint } = seen.value.report;
  return { ok: true, value: { kind, text: fingerprint.name } };
};

export const selectorAbsent: AssertionHandler<'selector_absent'> = async (assertion, ctx) => {
  const asked = await askAbout(ctx, assertion, 'examine', { use: 'see' });
  if (!asked.ok) return asked;
  const { chosen } = asked.value.answer;
  return chosen && !chosen.obstacle ? wrong(ctx, assertion, chosen, 'is still visible') : OK;
};

export const selectorCount: AssertionHandler<'selector_count'> = async (assertion, ctx) => {
  const asked = await askAbout(ctx, assertion, 'count');
  if (!asked.ok) return asked;
  const count = asked.value.answer;
  if (count === assertion.count) return OK;
  if (count === 0) return notFound(ctx, assertion);
  const selector = describeTarget(assertion);
  return fails('assertion_failed', `${selector} has ${count} matches, not ${assertion.count}.`, HINT, { selector });
};

export const selectorEnabled: AssertionHandler<'selector_enabled'> = (assertion, ctx) =>
  checkState(ctx, assertion, { use: 'read' }, ({ disabled }) => !!disabled && `is not enabled: ${disabled}`);

export const selectorDisabled: AssertionHandler<'selector_disabled'> = (assertion, ctx) =>
  checkState(ctx, assertion, { use: 'read' }, ({ disabled }) => !disabled && 'is enabled');

export const selectorChecked: AssertionHandler<'selector_checked'> = (assertion, ctx) =>
  checkState(ctx, assertion, { use: 'read' }, ({ checked }) => {
    if (checked === undefined) return 'is not a checkbox or radio button';
    return checked !== (assertion.checked ?? true) && `is ${checked ? 'checked' : 'not checked'}`;
  });

export const selectorValue: AssertionHandler<'selector_value'> = (assertion, ctx) =>
  checkState(ctx, assertion, { use: 'read' }, ({ values, fieldType }) => {
    if (!values) return 'is not a field';
    if (values.includes(assertion.value)) return false;
    if (fieldType === 'password') return 'holds another value';
    return `holds "${ctx.quote(values[0] ?? '')}", not "${ctx.quote(assertion.value)}"`;
  });

export const selectorAttribute: AssertionHandler<'selector_attribute'> = (assertion, ctx) =>
  checkState(ctx, assertion, { use: 'attach', attribute: assertion.attribute }, ({ attribute }) => {
    if (typeof attribute !== 'string') return `has no attribute ${assertion.attribute}`;
    const { value = attribute } = assertion;
    return attribute !== value && `has ${assertion.attribute}="${ctx.quote(attribute)}", not "${ctx.quote(value)}"`;
  });
