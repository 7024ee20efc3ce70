import type { StepRecord } from '../../core/capture.ts';
import type { Action, StepOf } from '../../core/steps.ts';
import type { FlowContext } from '../scene.ts';

export type StepResult = Pick<StepRecord, 'element' | 'screenshot'>;

/** Carries out a step, or throws `StepFailed`. */
export type StepHandler<Name extends Action> = (
  step: StepOf<Name>,
  scene: FlowContext,
  index: number,
) => Promise<StepResult>;
