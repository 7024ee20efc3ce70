import { oneLine, plural } from '../../../core/text.ts';
import type { Verdict } from '../../../core/verdict.ts';
import type { SprintResult } from '../../../operations/sprint.ts';
import { aside, verdictMark } from '../../../report/terminal/marks.ts';
import type { Colors } from '../../../report/terminal/output.ts';
import { verdictWord } from '../../../report/terminal/result-lines.ts';
import { type CliCommand, numberFlag } from '../../command.ts';

function sprintLines({ verdict, branch, lanes, final, findings }: SprintResult, colors: Colors): string[] {
  const { bold, cyan, dim, red } = colors;
  const laneLines = lanes.map((lane) => {
    const notes = [
      lane.attempts > 0 && plural(lane.attempts, 'attempt'),
      lane.rescued && 'with a rescue',
      lane.branch && `kept on ${lane.branch}`,
    ];
    const status = lane.status === 'advanced' ? 'advanced, not verified' : lane.status;
    return `${verdictMark(lane.verdict as Verdict, colors)} ${bold(oneLine(lane.id))} ${status} ${aside(notes, colors)}`.trimEnd();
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

export const sprintCommand: CliCommand = {
  usage: 'sprint <plan>',
  description: 'have agents implement tasks side by side, verify each, and integrate those that hold into one branch',
  format: 'auto',
  flags: (command) =>
    command
      .option(
        '--agent <command>',
        'the implementing agent, given the prompt on its input; the Claude Agent SDK by default',
      )
      .option('--concurrency <n>', 'agents at work at once; 3 by default', numberFlag)
      .option('--no-rescue', 'give no failed lane to a fresh agent')
      .option('--fresh', 'start the plan anew, on a new branch, and do not take up its earlier sprint')
      .option('--model <name>', 'the Claude model; sonnet by default')
      .option('--max-turns <n>', 'turns of one attempt; 50 by default', numberFlag)
      .option('--max-budget-usd <n>', 'US dollars for one lane; 10 by default', numberFlag)
      .option('--agent-timeout <ms>', "the agent's time for one attempt; 1200000 by default", numberFlag)
      .option('--deadline <ms>', 'the time for one verification; 1800000 by default', numberFlag),
  async run({ options, args, output, services }) {
    const { sprintOperation } = await import('../../../operations/sprint.ts');
    const result = await sprintOperation.call({ ...options, plan: args[0] }, services);
    output.answer(result, (colors) => sprintLines(result, colors));
    return result.exit_code;
  },
};
