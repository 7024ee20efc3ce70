import type { Environment } from '../../core/context.ts';
import { DefectError } from '../../core/defect.ts';
import type { Runbook } from '../../core/runbook.ts';
import { AppFolder } from './app-folder.ts';
import type { DerivedApp, RunbookCandidate } from './candidate.ts';
import { composeRunbook } from './compose-runbook.ts';
import { findDataNeeds } from './data/data-needs.ts';
import { findApps, likeliestApps } from './find-apps.ts';
import type { StartMethod } from './stack.ts';
import { nodePackageSetup } from './stacks/node.ts';

export function severalApps(apps: DerivedApp[]): DefectError {
  const places = apps.map(({ place }) => place);
  return new DefectError(
    'no_runbook',
    `This project has several apps: ${places.join(', ')}.`,
    `Run Looksee in the folder of the one to check (\`cd ${places.at(-1)}\`), or choose one with \`looksee setup\`.`,
  );
}

export const NOTHING_TO_DERIVE = 'No run-book is configured, and no app that Looksee knows how to start was found.';

/** How to take a run-book over, so as to correct it. */
export function correctionOf(runbook: Runbook): string {
  return `put this in looksee.config.json and correct it: ${JSON.stringify({ runbook })}`;
}

/** The defect for a project without a known app. Its hint holds all of a run-book that can be told without one. */
export async function nothingToDerive(folder: string, env: Environment, home = folder): Promise<DefectError> {
  const app = await AppFolder.at(folder, { folder, home, env });
  const serve = { folder, command: 'COMMAND ${PORT}' };
  const method: StartMethod = { ...(await nodePackageSetup(app)).shared, kind: 'declared', how: '', serve };
  const dataNeeds = await findDataNeeds([{ app, language: 'node', isStatic: false, dataSetup: method.dataSetup }], app);
  const runbook = composeRunbook({ app, name: '', method }, [], dataNeeds, []);
  const hint = `The command that serves it is missing. Run \`looksee setup\`, or ${correctionOf(runbook)}`;
  return new DefectError('no_runbook', NOTHING_TO_DERIVE, hint);
}

/**
 * The ways to start the project in `folder`, best first; none if it holds no known app. It throws where there are
 * several apps to choose from. When `folder` is a checkout, `home` is the user's own copy of it.
 */
export async function deriveRunbooks(folder: string, env: Environment, home = folder): Promise<RunbookCandidate[]> {
  const apps = await likeliestApps(folder, await findApps(folder, env, home));
  if (apps.length > 1) throw severalApps(apps);
  return (await apps[0]?.candidates()) ?? [];
}
