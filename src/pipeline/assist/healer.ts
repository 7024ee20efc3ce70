import { matchByModel } from '../../ai/heal-model.ts';
import { matchByRule } from '../../ai/heal-rules.ts';
import type { ElementFingerprint } from '../../core/capture.ts';
import type { Config } from '../../core/config.ts';
import type { Defect } from '../../core/defect.ts';
import type { Healer, LostTarget } from '../../core/healing.ts';
import { checkedCells, finalAttempts } from '../../core/run.ts';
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
    const cell = run && checkedCells(run).find((one) => one.flow === flow.label && one.viewport === viewport);
    const captures = cell ? [...finalAttempts(cell), ...finalAttempts(cell, 'base')] : [];
    const green = captures.find(({ outcome, healed }) => outcome === 'passed' && !healed);
    const isSame = (step?: { action: string; target: string }) =>
      step?.action === use && step.target === describeTarget(target);
    const step = isSame(green?.steps[index]) ? green?.steps[index] : green?.steps.find(isSame);
    if (step?.element) return step.element;
  }
  return undefined;
}

/** Heals by rule, and only then, if there is one, with a model. The model's failures are added to `defects`. */
export function healerAt(viewport: string, modelAccess: ModelAccess, config: Config, defects: Defect[]): Healer {
  return {
    async match(lost) {
      const clues = {
        remembered: await lastGreenElement(new RunStore(modelAccess.runner.project.workDir), lost, viewport),
        alias: writtenTarget(config, lost.flow.place, lost).alias,
      };
      const byRule = matchByRule(lost, clues);
      if (byRule || !modelAccess.hasModel) return byRule;
      const byModel = await modelAccess.attempt((model) => matchByModel(model, lost, clues));
      defects.push(...(byModel.defects ?? []));
      return byModel.answer;
    },
  };
}
