import type { StepRecord } from '../../core/capture.ts';
import type { Action, StepOf } from '../../core/steps.ts';
import type { FlowContext } from '../flow/flow-context.ts';

export type StepEffect = Pick<StepRecord, 'element' | 'screenshot'>;

/** Carries out a step, or throws `StepFailed`. */
export type StepHandler<Name extends Action> = (
  step: StepOf<Name>,
  ctx: FlowContext,
  index: number,
) => Promise<StepEffect>;
