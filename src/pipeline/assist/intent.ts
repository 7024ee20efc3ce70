import path from 'node:path';
import { judgeIntent } from '../../ai/judge.ts';
import { readIntent } from '../../ai/transcript.ts';
import type { Environment } from '../../core/context.ts';
import type { Finding } from '../../core/finding.ts';
import type { Intent } from '../../core/judgement.ts';
import { environmentRedactor } from '../../host/redactor.ts';
import { StoredAnswers } from '../../store/answers.ts';
import type { StepResult } from '../runner.ts';
import { evidenceOfAll, movedReadings } from './evidence.ts';
import type { ModelAccess } from './model-access.ts';

const MOST_LABELLED = 30;

export function intentFrom(root: string, transcript: string, env: Environment): Promise<Intent> {
  const redactor = environmentRedactor(env);
  return readIntent(path.resolve(root, transcript), (text) => redactor.redact(text));
}

/** Has a model label each moved reading by what was asked for. Without a model the intent is only stored. */
export async function judgeRunIntent(modelAccess: ModelAccess): Promise<StepResult> {
  const { run, scratch, project, redactor } = modelAccess.runner;
  const { intent, visual } = run;
  if (!intent || !modelAccess.hasModel || (visual?.decidedBy === 'flag' && !visual.enabled)) return {};
  const cells = run.cells.filter(({ retired }) => !retired);
  const evidence = await evidenceOfAll(cells, scratch);
  if (evidence.length === 0) return {};
  const all = [...new Set(cells.flatMap(movedReadings))];
  const readings = all.slice(0, MOST_LABELLED);
  const cache = new StoredAnswers(project.workDir, redactor);
  const { answer, defects } = await modelAccess.attempt((model) =>
    judgeIntent(model, cache, intent, readings, evidence),
  );
  const unintended = (answer?.readings ?? [])
    .filter(({ intended }) => !intended)
    .map(
      ({ reading, reason }): Finding => ({
        code: 'unintended_change',
        blocking: false,
        flow: cells.find((cell) => movedReadings(cell).includes(reading))?.flow,
        summary: `Nobody asked for this: ${reading}. ${reason}`,
        hint: 'Undo it, or tell the user of it.',
      }),
    );
  const missing = (answer?.missing ?? []).map(
    (wish): Finding => ({
      code: 'intent_missing',
      blocking: false,
      summary: `Asked for, and not seen: ${wish}`,
      hint: 'Build it, or add a flow that shows it.',
    }),
  );
  const cutOff = `Of ${all.length} moved readings, the first ${MOST_LABELLED} were labelled.`;
  const warnings = all.length > readings.length ? [cutOff] : [];
  return { intent: { ...intent, ...answer }, findings: [...unintended, ...missing], defects, warnings };
}
