import type { Environment } from '../../core/context.ts';
import { DefectError } from '../../core/defect.ts';
import type { App, Candidate } from './candidate.ts';
import { findApps, likeliestApps } from './find-apps.ts';
import { wayTo } from './folder.ts';

export function severalApps(folder: string, apps: App[]): DefectError {
  const places = apps.map((app) => wayTo(folder, app.folder) ?? '.');
  return new DefectError(
    'no_runbook',
    `This project has several apps: ${places.join(', ')}.`,
    `Run Looksee in the folder of the one to check (\`cd ${places.at(-1)}\`), or choose one with \`looksee setup\`.`,
  );
}

export function nothingToDerive(): DefectError {
  return new DefectError(
    'no_runbook',
    'No run-book is configured, and no app that Looksee knows how to start was found.',
    'Add "runbook": {"serve": {"cmd": "COMMAND ${PORT}"}} to the configuration, or run `looksee setup`.',
  );
}

/**
 * The ways to start the project in `folder`, best first; none if it holds no known app. It throws where there are
 * several apps to choose from. When `folder` is a checkout, `home` is the user's own copy of it.
 */
export async function deriveRunbooks(folder: string, env: Environment, home = folder): Promise<Candidate[]> {
  const apps = await likeliestApps(folder, await findApps(folder, env, home));
  if (apps.length > 1) throw severalApps(folder, apps);
  return (await apps[0]?.candidates()) ?? [];
}
