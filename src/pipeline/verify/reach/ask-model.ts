import { ModelExplorer } from '../../../ai/explorer.ts';
import { untrusted } from '../../../ai/prompt.ts';
import { LIMITS } from '../../../core/limits.ts';
import { describeStepTarget } from '../../../core/steps.ts';
import { ModelAccess } from '../../assist/model-access.ts';
import { describeControl } from './moves.ts';
import type { PageScript, SearchContext } from './scout.ts';

const [MOST_FILES, MOST_LINES] = [3, 40];

/**
 * Steps that a model chooses, aimed at the changed code that is still unseen. Undefined if there is none, or nobody has
 * named a model: a key that happens to be in the shell is no wish to send code out.
 */
export function modelScript(
  { runner, config, env, tracker }: SearchContext,
  warnings: string[],
): PageScript<void> | undefined {
  const modelAccess = new ModelAccess(runner, config, env);
  const unseen = tracker.coverage(runner.run.cells).files.filter((one) => one.unseen);
  if (unseen.length === 0 || !modelAccess.hasModel || !(config.ai ?? env.AI_PROVIDER ?? env.AI_MODEL)) return undefined;
  const code = unseen.slice(0, MOST_FILES).map(({ file, hunks }) => ({
    file,
    lines: hunks
      .flat()
      .slice(0, MOST_LINES)
      .map(({ mark, text }) => mark + text.slice(0, 200)),
  }));
  const task = `Use the app so that the lines marked + run, then answer "done".\n${untrusted('the changed code', code)}`;
  return async (actor) => {
    const { defects: [defect] = [] } = await modelAccess.attempt(async (model) => {
      const explorer = new ModelExplorer(model, { task, baseUrl: runner.run.url, variables: {} });
      const history: string[] = [];
      for (let turnsLeft = LIMITS.explorationTurns.value; turnsLeft > 0; turnsLeft--) {
        const { route, text = [], controls = [] } = (await actor.look()) ?? {};
        const page = {
          route,
          text: text.slice(0, 60),
          controls: controls.map((one) => `${describeControl(one)} → ${one.selector}`),
        };
        const move = await explorer.next({ page, history, turnsLeft });
        if (move.kind === 'done' || move.kind === 'fail') return;
        if (move.kind === 'refused') history.push(`Refused: ${move.reason}`);
        else
          history.push(
            `${move.step.action} ${describeStepTarget(move.step)}: ${(await actor.act(move)) ? 'done' : 'not possible'}`,
          );
      }
    });
    if (defect) warnings.push(`The model did not help the search: ${defect.message}`);
  };
}
