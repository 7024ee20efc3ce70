import { judgeCriteria } from '../../ai/judge.ts';
import type { Defect } from '../../core/defect.ts';
import type { Finding } from '../../core/finding.ts';
import type { Judgement } from '../../core/judgement.ts';
import { criterionOutcome } from '../../core/outcome.ts';
import { type Cell, checkedCells, finalAttempts } from '../../core/run.ts';
import { clip } from '../../core/text.ts';
import { hashJson } from '../../host/hash.ts';
import { StoredAnswers } from '../../store/answers.ts';
import { flowAndViewport, note } from '../findings.ts';
import type { JobSteps } from '../runner.ts';
import { evidenceOfAll } from './evidence.ts';
import type { ModelAccess } from './model-access.ts';

/** Criteria, and the cells whose screens are to meet them. */
interface CriteriaToJudge {
  criteria: string[];
  cells: Cell[];
  place: Pick<Judgement, 'flow' | 'viewport'>;
  /** They are the base's, and the change takes them out. */
  dropped?: boolean;
}

function groupCriteria(cells: Cell[], runWide: string[]): CriteriaToJudge[] {
  const current = checkedCells({ cells });
  const kept = (cell: Cell) => current.flatMap((one) => (one.viewport === cell.viewport ? (one.criteria ?? []) : []));
  const groups = cells.map((cell) => ({
    criteria: (cell.criteria ?? []).filter((criterion) => !cell.retired || !kept(cell).includes(criterion)),
    cells: [cell],
    place: flowAndViewport(cell),
    dropped: cell.retired,
  }));
  return [...groups, { criteria: runWide, cells: current, place: {} }].filter(({ criteria }) => criteria.length > 0);
}

function judgementFindings(judgement: Judgement, dropped = false): Finding[] {
  const { criterion, verdict, confidence, reasoning, feedback, flow, viewport } = judgement;
  const about = `"${clip(criterion, 200)}"`;
  const outcome = criterionOutcome(judgement);
  if (verdict === 'unjudged' || outcome === 'passed') return [];
  if (outcome === 'unverified') {
    const doubt =
      verdict === 'not_testable'
        ? 'cannot be told from the screens'
        : `got "${verdict}" with a confidence of only ${confidence}`;
    const hint = 'Have a person look at the screens, or make the criterion something that they show.';
    return [{ ...note('needs_human_review', `${about} ${doubt}: ${reasoning}`, hint), flow, viewport }];
  }
  const failure = {
    blocking: true,
    flow,
    viewport,
    assertion: 'criteria',
    hint: feedback ?? 'Make the screens meet it.',
  };
  if (!dropped) return [{ ...failure, code: 'criterion_failed', summary: `${about} is not met: ${reasoning}` }];
  const summary = `The change takes out the criterion ${about}, which is not met: ${reasoning}`;
  return [{ ...failure, code: 'flow_weakened', summary, digest: hashJson('flow_weakened', flow, viewport, criterion) }];
}

async function askModel(
  modelAccess: ModelAccess,
  { criteria, cells }: CriteriaToJudge,
): Promise<{ answer?: Judgement[]; defects?: Defect[] }> {
  const { scratch, project, redactor } = modelAccess.runner;
  // A flow that failed is red already, and its screens are not those that the criteria speak of.
  const sound = cells.filter((cell) => finalAttempts(cell).every(({ outcome }) => outcome === 'passed'));
  const evidence = await evidenceOfAll(sound, scratch);
  if (evidence.length === 0) return {};
  return modelAccess.attempt((model) =>
    judgeCriteria(model, new StoredAnswers(project.workDir, redactor), criteria, evidence),
  );
}

/** Has a model judge the flows' criteria and the run's. It can only add findings and defects, never take one away. */
export async function* judgeAllCriteria(modelAccess: ModelAccess, runWide: string[] = []): JobSteps {
  const { run } = modelAccess.runner;
  const { enabled = false, decidedBy } = run.visual ?? {};
  const groups = groupCriteria(run.cells, runWide).filter(({ dropped }) => enabled || !dropped);
  if (groups.length === 0) return;
  const judgements: Judgement[] = [];
  for (const group of groups) {
    const { answer: judged, defects } = enabled ? await askModel(modelAccess, group) : {};
    const all = judged ?? group.criteria.map((criterion): Judgement => ({ criterion, verdict: 'unjudged' }));
    const placed = all.map((judgement) => ({ ...judgement, ...group.place }));
    if (judged || !group.dropped) judgements.push(...placed);
    yield { judgements, defects, findings: placed.flatMap((judgement) => judgementFindings(judgement, group.dropped)) };
  }

  const unjudged = judgements.filter(({ verdict }) => verdict === 'unjudged').length;
  const doubtful = judgements.filter((one) => criterionOutcome(one) === 'unverified').length - unjudged;
  const counted = (count: number) => (count === 1 ? '1 criterion' : `${count} criteria`);
  if (doubtful) {
    const hint = 'The needs_human_review findings say which, and why.';
    const message = `The model could not settle ${counted(doubtful)}.`;
    yield { defects: [{ code: 'needs_human_review', message, hint }] };
  }
  if (unjudged && (enabled || decidedBy !== 'flag')) {
    const hint = enabled
      ? 'Mend what the other defects and failures name.'
      : 'Pass --visual on, or set "visualVerification": true. Only a person may let the run pass without them, with --visual off.';
    yield { defects: [{ code: 'criteria_unjudged', message: `${counted(unjudged)} went unjudged.`, hint }] };
  }
}
