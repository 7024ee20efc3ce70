import path from 'node:path';
import { UNTRUSTED_RULE, untrusted } from '../../ai/prompt.ts';
import type { Attempt } from '../../core/attempt.ts';
import type { Context } from '../../core/context.ts';
import { DefectError } from '../../core/defect.ts';
import { LANE_ATTEMPTS } from '../../core/lane.ts';
import type { Lane } from '../../core/sprint.ts';
import { clip, oneLine } from '../../core/text.ts';
import { shellWord } from '../../host/executable-command.ts';
import { exists, writeWhole } from '../../host/files.ts';
import type { Redactor } from '../../host/redactor.ts';
import { makeScratch } from '../../host/scratch.ts';
import type { FixingAgent } from '../agent/claude.ts';
import type { AgentBudget, AttemptReport } from '../attempts.ts';
import { cannotStart, endingOf, runScriptCommand } from '../command.ts';
import type { Worktree } from '../worktree.ts';

export type Implementer = (
  lane: Lane,
  attempt: Attempt,
  worktree: Worktree,
  budget: AgentBudget,
) => Promise<AttemptReport>;

const RULES = [
  'You implement one task in a web app, while others work on other tasks in other folders. Keep to your own.',
  'Do not commit. When you stop, your files are built and verified in a browser, and only that counts.',
  'Never remove, skip or loosen a check to get past it, and never edit looksee.accepted.json.',
  UNTRUSTED_RULE,
].join('\n\n');

export const isRescue = (attempt: number): boolean => attempt > LANE_ATTEMPTS;

function feedbackFor({ attempts }: Lane): string {
  const told = attempts.flatMap(({ number, outcome, feedback }) =>
    outcome ? { attempt: number, outcome, feedback } : [],
  );
  return told.length > 0 ? untrusted('what the checks of earlier attempts said', told) : '';
}

function promptFor(lane: Lane, attempt: Attempt): string {
  const feedback = feedbackFor(lane);
  const state = isRescue(attempt.number)
    ? 'Another agent failed at this task. Its work was set aside, and you start afresh.'
    : 'Your work so far is in the folder. Mend what the latest check found.';
  const criteria =
    lane.criteria.length > 0 && ['It is done when:', ...lane.criteria.map((one) => `- ${one}`)].join('\n');
  return [lane.prompt, criteria, feedback && state, feedback].filter(Boolean).join('\n\n');
}

export function claudeImplementer(agent: FixingAgent): Implementer {
  return async (lane, attempt, { place }, budget) => {
    const { text, error } = await agent({ ...place, rules: RULES, prompt: promptFor(lane, attempt), budget });
    return { summary: clip(text, 2000), error };
  };
}

/** The command, with its script taken from the user's folder if that is not committed and so not in the worktree. */
async function withScriptFound(command: string, project: string, folder: string): Promise<string> {
  const [start, runner = '', script] =
    /^(?:((?:node|tsx|(?:ba)?sh|python3?) +)|(?=\S*\/))([\w.][\w./-]*)(?= |$)/.exec(command) ?? [];
  if (!start || !script || (await exists(path.join(folder, script)))) return command;
  const own = path.join(project, script);
  return (await exists(own)) ? runner + shellWord(own) + command.slice(start.length) : command;
}

/** Any command. It gets the prompt on its input and in a file, never in its command line. */
export function commandImplementer(context: Context, command: string, redactor: Redactor): Implementer {
  return async (lane, attempt, { folder }, { durationMs }) => {
    await using scratch = await makeScratch();
    const file = path.join(scratch.folder, 'prompt.md');
    await writeWhole(file, `${promptFor(lane, attempt)}\n`);
    const env = {
      ...context.env,
      LOOKSEE_LANE: lane.id,
      LOOKSEE_ATTEMPT: String(attempt.number),
      LOOKSEE_PROMPT_FILE: file,
      LOOKSEE_PROJECT: context.cwd,
    };
    const script = `exec <"$LOOKSEE_PROMPT_FILE"\n${await withScriptFound(command, context.cwd, folder)}`;
    const finished = await runScriptCommand({ ...context, cwd: folder, env }, script, durationMs);
    const summary = redactor.redact(finished.output).slice(-2000).trim();
    if (cannotStart(finished)) {
      const hint = 'It runs in a worktree, so name its files by a whole path, or from "$LOOKSEE_PROJECT".';
      throw new DefectError('agent_unavailable', `--agent could not be started: ${clip(oneLine(summary), 300)}`, hint);
    }
    const ending = endingOf(finished, durationMs);
    return {
      summary,
      error: finished.exitCode === 0 ? undefined : `The agent ${ending}. ${summary.slice(-500)}`.trim(),
    };
  };
}
