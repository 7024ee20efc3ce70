import type { Route } from 'playwright-core';
import { DefectError } from '../../core/defect.ts';
import type { Explorer, ExplorerMove } from '../../core/exploration.ts';
import { LIMITS } from '../../core/limits.ts';
import { describeStepTarget } from '../../core/steps.ts';
import { AssertionJudge, type AssertionResult } from '../assertions/judge.ts';
import { StepFailed } from '../failure.ts';
import { outlinePage } from '../inspect/outline.ts';
import { frameOf } from '../session/recorder.ts';
import { pause } from '../waiting/wait.ts';
import type { FlowContext } from './flow-context.ts';
import type { StepPlayer } from './play-steps.ts';

/** A link to another site gets "no content", on which a browser stays where it is. */
async function confine(ctx: FlowContext, history: string[]): Promise<void> {
  const { origin } = new URL(ctx.shared.baseUrl);
  const keepIn = (route: Route) => {
    const request = route.request();
    const isLeaving = request.isNavigationRequest() && !frameOf(request)?.parentFrame();
    if (!isLeaving) return route.fallback();
    history.push(`${ctx.shortUrl(request.url())} is outside the app, and was not opened.`);
    return route.fulfill({ status: 204 });
  };
  await ctx.session.context.route((url) => url.origin !== origin, keepIn);
}

/** Tells the model what went wrong with its move, where a flow would have failed. */
async function attempt(
  move: Extract<ExplorerMove, { kind: 'step' }>,
  ctx: FlowContext,
  player: StepPlayer,
): Promise<string | undefined> {
  const { steps, variablesByStep } = ctx.flow;
  const index = steps.push(move.step) - 1;
  variablesByStep[index] = move.variables;
  try {
    await player.play(move.step, index);
    return undefined;
  } catch (error) {
    const isBadMove =
      error instanceof DefectError && /^(?:invalid_selector|config_validation_failed)$/.test(error.defect.code);
    if (error instanceof StepFailed || isBadMove) return error.message;
    throw error;
  }
}

/** Lets an explorer pursue its task. It ends well only on assertions of its own that then hold. */
export async function explore(ctx: FlowContext, player: StepPlayer, explorer: Explorer): Promise<AssertionResult[]> {
  const history: string[] = [];
  const { origin } = new URL(ctx.shared.baseUrl);
  await confine(ctx, history);
  for (let turnsLeft = LIMITS.explorationTurns.value; turnsLeft > 0; turnsLeft--) {
    ctx.deadline = Date.now() + ctx.flow.timeoutMs;
    await pause(ctx, 'picture');
    // A redirect is followed by the browser itself, past any route.
    if (new URL(ctx.page.url()).origin !== origin) {
      history.push('That left the app, so the browser went back.');
      await ctx.page.goBack({ waitUntil: 'domcontentloaded' });
    }
    const move = await explorer.next({ page: await outlinePage(ctx), history, turnsLeft });
    if (move.kind === 'fail') {
      throw new StepFailed({
        type: 'assertion_failed',
        summary: `The model could not do the task: ${move.reason}`,
        hint: 'Check its reason against the trace.',
      });
    }
    if (move.kind === 'refused') history.push(`Refused: ${move.reason}`);
    else if (move.kind === 'step') {
      const fault = await attempt(move, ctx, player);
      if (!fault) explorer.confirm();
      history.push(`${move.step.action} ${describeStepTarget(move.step)}: ${fault ?? 'done'}`);
    } else {
      ctx.flow.assertions = move.assertions;
      const rulings = await new AssertionJudge(ctx).rule();
      const faults = rulings.flatMap(({ failure }) => failure?.summary ?? []);
      if (faults.length === 0) {
        explorer.confirm();
        return rulings;
      }
      history.push(`"done" does not count: ${faults.join(' ')}`);
    }
  }
  const message = `The task was not shown to be done in ${LIMITS.explorationTurns.value} turns. The last: ${ctx.quote(history.at(-1) ?? '', 200)}`;
  throw new DefectError('exploration_unfinished', message, 'Split the task, or write it as a flow.');
}
