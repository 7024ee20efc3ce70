import type { Step } from '../../../core/steps.ts';
import { swallow } from '../../../host/debug-log.ts';
import { KnownPaths } from '../../../store/known-paths.ts';
import { spellsSecret } from '../../save-flow.ts';
import { labelOf, pathAsFlow, pathTo, type SearchPath } from './path.ts';
import type { SearchContext, TriedPath } from './scout.ts';

/** The paths that ran code of the changed files in earlier runs. */
export async function recallPaths({ runner, tracker }: SearchContext): Promise<SearchPath[]> {
  const known = await new KnownPaths(runner.project.workDir).leadingTo(tracker.unitNames());
  return known.map(({ label, steps, useState, user }) => pathTo({ label, steps, useState, user }));
}

/** Keeps the paths that got to changed code by themselves, from a page that anyone with the login can open. */
export async function rememberPaths({ runner }: SearchContext, paths: TriedPath[]): Promise<void> {
  const worthy = paths.filter(
    ({ path, entered = [] }) => entered.length > 0 && path.moves.length > 0 && !path.start.route,
  );
  const known = worthy.flatMap(({ path, entered = [] }) => {
    const [flow, { useState, user }] = [pathAsFlow(path), path.start];
    if (spellsSecret(flow, runner.redactor)) return [];
    return { label: labelOf(path), steps: flow.steps as Step[], useState, user, entered };
  });
  if (known.length > 0) await new KnownPaths(runner.project.workDir).add(known).catch(swallow);
}
