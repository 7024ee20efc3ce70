import type { LivePage } from '../../core/control.ts';
import type { FlowContext } from '../flow/flow-context.ts';
import type { StepPlayer } from '../flow/play-steps.ts';
import { pause } from '../waiting/wait.ts';
import { pageControls } from './page-controls.ts';

/** The page of a flow whose written steps are done. What is played on it becomes a part of the flow. */
export function livePage(ctx: FlowContext, player: StepPlayer): LivePage {
  return {
    async look() {
      ctx.deadline = Date.now() + ctx.flow.timeoutMs;
      await pause(ctx, 'picture');
      return pageControls(ctx);
    },
    async play(step) {
      await player.play(step, ctx.flow.steps.push(step) - 1);
      return player.records.at(-1)?.status === 'passed';
    },
  };
}
