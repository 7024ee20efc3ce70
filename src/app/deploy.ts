import type { Deployment } from '../core/change.ts';
import type { Context } from '../core/context.ts';
import type { Runbook } from '../core/runbook.ts';
import { requireShell } from '../host/supervised.ts';
import { Teardown } from '../host/teardown.ts';
import { StartError } from './start/commands.ts';
import { type DeployOptions, planSide, type SideFolders } from './start/plan-side.ts';
import { prepareSide } from './start/prepare-side.ts';
import { RunningSide } from './start/running-side.ts';

/**
 * Installs, builds, makes the data and serves. What the commands do wrong comes back as a `failure`, with nothing
 * left running. Dispose of the app before its checkout: that is when the cache takes its dependencies back.
 */
export async function deploy(
  context: Context,
  place: SideFolders,
  runbook: Runbook,
  options: DeployOptions,
): Promise<Deployment> {
  requireShell('start an app', 'Run Looksee in WSL, or start the app yourself and give its address.');
  await using teardown = new Teardown();
  const side = await planSide(context, place, runbook, options, teardown);
  const { commands } = side;
  try {
    const served = await commands.running.use(new RunningSide(side, await prepareSide(side))).serve();
    const lasting = teardown.move();
    const app = { ...served, [Symbol.asyncDispose]: () => lasting[Symbol.asyncDispose]() };
    return { app, buildLog: commands.buildLog.text() };
  } catch (error) {
    if (!(error instanceof StartError)) throw error;
    return { failure: await side.explain(error.failure), buildLog: commands.buildLog.text(), wasWarm: side.isWarm };
  }
}
