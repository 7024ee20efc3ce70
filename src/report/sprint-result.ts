import { totalCost } from '../core/attempt.ts';
import { type LaneStatus, type Sprint, sprintReport } from '../core/sprint.ts';
import { clip, oneLine, plural } from '../core/text.ts';
import { EXIT_CODES, type Verdict } from '../core/verdict.ts';
import { aside, verdictMark } from './terminal/marks.ts';
import type { Colors } from './terminal/output.ts';
import { verdictWord } from './terminal/result-lines.ts';

/** A lane in any other state has no verdict of its own. */
const LANE_VERDICTS: Partial<Record<LaneStatus, Verdict>> = { integrated: 'passed', failed: 'failed' };

export function sprintResult(sprint: Sprint, folder: string) {
  const { verdict, findings, behaviors, screens } = sprintReport(sprint);
  return {
    sprint_id: sprint.id,
    verdict,
    exit_code: EXIT_CODES[verdict],
    branch: sprint.branch,
    lanes: sprint.lanes.map(({ id, status, attempts, rescued = false, check, commit, branch }) => ({
      id,
      status,
      verdict: LANE_VERDICTS[status] ?? 'unverified',
      attempts: attempts.length,
      rescued,
      run_id: check?.runId,
      commit,
      branch,
      feedback:
        status === 'integrated' || attempts.length === 0 ? undefined : clip(attempts.at(-1)?.feedback ?? '', 500),
      cost_usd: Number(totalCost(attempts).toFixed(4)) || undefined,
    })),
    final: sprint.final ? { verdict: sprint.final.verdict, run_id: sprint.final.runId } : null,
    findings,
    behaviors,
    screens,
    folder,
  };
}

export type SprintResult = ReturnType<typeof sprintResult>;

export function sprintLines({ verdict, branch, lanes, final, findings }: SprintResult, colors: Colors): string[] {
  const { bold, cyan, dim, red } = colors;
  const laneLines = lanes.map((lane) => {
    const notes = [
      lane.attempts > 0 && plural(lane.attempts, 'attempt'),
      lane.rescued && 'with a rescue',
      lane.branch && `kept on ${lane.branch}`,
    ];
    const status = lane.status === 'advanced' ? 'advanced, not verified' : lane.status;
    return `${verdictMark(lane.verdict, colors)} ${bold(oneLine(lane.id))} ${status} ${aside(notes, colors)}`.trimEnd();
  });
  const findingLines = findings.flatMap(({ code, blocking, summary, lanes: ids }) => [
    `${blocking ? red('✗') : cyan('•')} ${code} ${dim(oneLine(ids.join(', ')) || 'the whole branch')}`,
    `  ${oneLine(summary)}`,
  ]);
  const whole = final ? `${branch} as a whole: ${final.verdict}` : `nothing is on ${branch}`;
  const integrated = lanes.filter(({ status }) => status === 'integrated').length;
  return [
    ...laneLines,
    ...(findingLines.length > 0 ? ['', ...findingLines] : []),
    '',
    `${verdictWord(verdict, colors)} ${integrated} of ${plural(lanes.length, 'lane')} passed; ${whole}`,
    dim('`looksee ui` shows the screens and the behaviours.'),
  ];
}
