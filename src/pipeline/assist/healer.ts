import { matchByModel } from '../../ai/heal-model.ts';
import { matchByRule } from '../../ai/heal-rules.ts';
import type { ElementFingerprint } from '../../core/capture.ts';
import type { Config } from '../../core/config.ts';
import type { Defect } from '../../core/defect.ts';
import type { HealMatch, LostTarget } from '../../core/healing.ts';
import { finalAttempts } from '../../core/run.ts';
import { describeTarget } from '../../core/target.ts';
import { swallow } from '../../host/debug-log.ts';
import { RunStore } from '../../store/runs.ts';
import { writtenTarget } from './healing-edits.ts';
import type { ModelAccess } from './model-access.ts';

/** The element that this step found in the newest stored run in which the flow passed, on either side, with no healing. */
async function lastGreenElement(
  store: RunStore,
  { flow, list, index, use, target }: LostTarget,
  viewport: string,
): Promise<ElementFingerprint | undefined> {
  for (const id of list === 'steps' ? await store.ids() : []) {
    const run = await store.read(id).catch(swallow);
    const cell = run?.cells.find((one) => one.flow === flow.label && one.viewport === viewport && !one.retired);
    const captures = cell ? [...finalAttempts(cell), ...finalAttempts(cell, 'base')] : [];
    const green = captures.find(({ outcome, healed }) => outcome === 'passed' && !healed);
    const isSame = (step?: { action: string; target: string }) =>
      step?.action === use && step.target === describeTarget(target);
    const step = isSame(green?.steps[index]) ? green?.steps[index] : green?.steps.find(isSame);
    if (step?.element) return step.element;
  }
  return undefined;
}

/** Heals by rule, and only then, if there is one, with a model. */
export class FlowHealer {
  /** The model's failures so far. */
  readonly defects: Defect[] = [];

  constructor(
    readonly modelAccess: ModelAccess,
    readonly config: Config,
  ) {}

  async match(lost: LostTarget, viewport: string): Promise<HealMatch | undefined> {
    const { modelAccess, config } = this;
    const clues = {
      remembered: await lastGreenElement(new RunStore(modelAccess.runner.project.workDir), lost, viewport),
      alias: writtenTarget(config, lost.flow.place, lost).alias,
    };
    const byRule = matchByRule(lost, clues);
    if (byRule || !modelAccess.hasModel) return byRule;
    const { answer, defects = [] } = await modelAccess.attempt((model) => matchByModel(model, lost, clues));
    this.defects.push(...defects);
    return answer;
  }
}
