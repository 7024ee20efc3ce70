import type { Project } from '../../config/project.ts';
import { retarget } from '../../config/retarget.ts';
import { projectEnvironment } from '../../config/variables.ts';
import { FIX_SESSION } from '../../core/attempt.ts';
import type { Change } from '../../core/change.ts';
import type { Config } from '../../core/config.ts';
import type { VerifyRequest } from '../../core/request.ts';
import type { Run } from '../../core/run.ts';
import { healerFor } from '../../pipeline/assist/healer.ts';
import { settleHealings } from '../../pipeline/assist/healing-edits.ts';
import { ModelAccess } from '../../pipeline/assist/model-access.ts';
import { loginsAt } from '../../pipeline/logins.ts';
import { newRunId } from '../../pipeline/new-run.ts';
import { runPipeline } from '../../pipeline/pipeline.ts';
import { findingsOf } from '../../pipeline/rule.ts';
import type { Runner } from '../../pipeline/runner.ts';
import type { Services } from '../../pipeline/services.ts';
import { Planner } from '../../pipeline/verify/plan/planner.ts';
import { builtSides } from '../../pipeline/verify/sides/sides.ts';

export interface FlowPlay {
  project: Project;
  config: Config;
  request: VerifyRequest;
  /** A revision to start, or the address of an app that is not in the repository. */
  app: Change | string;
  /** Heals lost selectors by rule, and writes them into this copy of the configuration. */
  healInto?: string;
}

/** Plays a configuration that is not the user's, without what `run` does to the user's baseline and logins. */
export async function playFlows(
  services: Services,
  { project, config, request, app, healInto }: FlowPlay,
): Promise<Run> {
  const mode = healInto ? 'assisted' : 'strict';
  const played: Config = { ...config, mode, flows: config.flows?.map((flow) => ({ ...flow, mode })) };
  const plan = new Planner(project, request, await projectEnvironment(project, services.env)).plan(
    played,
    request.flow,
  );
  const execute = async (runner: Runner) => {
    await using sides = typeof app === 'string' ? undefined : await builtSides(runner, { change: app, config });
    const started = await sides?.start('head');
    if (started && 'failure' in started) return;
    const served = retarget(plan, started?.app ?? { url: String(app) });
    const cells = runner.addCells(plan);
    // With no environment there is no model, and only the rules heal.
    const healer = healerFor(new ModelAccess(runner, {}, {}), config);
    const logins = loginsAt(project, plan.baseUrl, served.baseUrl);
    runner.record(await runner.play(served, { logins, healer, camera: {} }));
    runner.run.findings.push(...cells.flatMap(findingsOf));
    await settleHealings(runner, plan, config, healInto !== undefined);
  };
  const job = { project: { ...project, configFile: healInto ?? project.configFile }, plan, rounds: 1, execute };
  const origin = { session: FIX_SESSION, attempt: 1, backend: 'direct' } as const;
  return runPipeline({ kind: 'run', ...job }, services, { id: newRunId(), origin });
}
