import { z } from 'zod';
import { locateProject } from '../config/project.ts';
import type { Side } from '../core/capture.ts';
import { DefectError } from '../core/defect.ts';
import { option, switchOption } from '../core/options.ts';
import type { Run } from '../core/run.ts';
import { nonEmpty } from '../core/target.ts';
import { clip, nearest, plural } from '../core/text.ts';
import type { UniverseHost } from '../core/universe.ts';
import { projectRedactor, redacting } from '../pipeline/project-secrets.ts';
import { withSecrets } from '../pipeline/runbook/stored-runbook.ts';
import { findVerifyRun } from '../report/find-run.ts';
import { defineOperation } from './operation.ts';

export interface OpenedUniverse {
  run_id: string;
  side: Side;
  url: string;
  reused: boolean;
}

/** The addresses that a flow showed on one side, the last first. */
function pagesOf(run: Run, flow: string, side: Side): string[] {
  const cells = run.cells.filter((cell) => cell.flow === flow || cell.flowId === flow);
  if (cells.length === 0) {
    const closest = nearest(flow, [...new Set(run.cells.map((cell) => cell.flowId ?? cell.flow))]);
    const hint = closest ? `Did you mean "${closest}"?` : 'Leave --flow out to open the start page.';
    throw new DefectError('flow_not_found', `${run.id} has no flow "${clip(flow, 80)}".`, hint);
  }
  const captures = cells.flatMap((cell) => cell.captures).filter((capture) => capture.side === side);
  return captures.flatMap(({ pageState, steps }) => {
    return [pageState?.url, ...steps.map(({ reading }) => reading?.url).reverse()].filter((url) => url !== undefined);
  });
}

/** The path of the first of these pages that was the app's own. Cached captures had another port, so ports don't count. */
function pathWithinApp(pages: string[], appUrl: string | undefined): string | undefined {
  const app = new URL(appUrl ?? 'http://localhost');
  const page = pages
    .flatMap((url) => (URL.canParse(url, app) ? [new URL(url, app)] : []))
    .find(({ hostname }) => hostname === app.hostname);
  return page && page.pathname + page.search + page.hash;
}

/** The entrance says who keeps the universes alive. */
export const universeOperation = (host: UniverseHost) =>
  defineOperation({
    name: 'universe',
    description: 'Serve one side of a stored `verify` run live, and give its address.',
    input: z.strictObject({
      id: nonEmpty.optional().describe('The id of the run; the newest `verify` by default.'),
      flow: option(nonEmpty, 'Give the page on which this flow ended.', { value: '<id>', agents: true }),
      side: option(z.enum(['base', 'head']), 'The side to serve; `head` by default.', { agents: true }),
      stop: switchOption("End the project's universes: only the run's or the side's, if named.", { agents: true }),
    }),
    async handler({ id, flow, side: givenSide, stop }, services): Promise<OpenedUniverse | { stopped: number }> {
      if (stop) {
        const sides = givenSide ? [givenSide] : ['base', 'head'];
        const counts = await Promise.all(sides.map((side) => host.stop(services, `${side}/${id ? `${id}/` : ''}`)));
        return { stopped: counts.reduce((sum, count) => sum + count) };
      }
      const side = givenSide ?? 'head';
      const run = await findVerifyRun(await locateProject(services.cwd), id);
      const { revision, runbook, projectPath = '', url } = run.targets?.find((target) => target.side === side) ?? {};
      const page = flow === undefined ? undefined : pathWithinApp(pagesOf(run, flow, side), url);
      if (revision && runbook) {
        const project = await locateProject(services.cwd, run.request?.config);
        const whole = await withSecrets(services, project, run, side, runbook);
        const spec = { id: `${side}/${run.id}/`, label: side, revision, projectPath, runbook: whole };
        const redactor = await projectRedactor(services, project, [{ runbook: whole }]);
        const { origin, reused } = await redacting(redactor, services, (quiet) => host.open(quiet, spec));
        return { run_id: run.id, side, url: origin + (page ?? '/'), reused };
      }
      if (url && !revision) return { run_id: run.id, side, url: page ? new URL(url).origin + page : url, reused: true };
      const hint =
        side === 'base'
          ? 'A run with no change, or with no earlier commit, has only a head: use --side head.'
          : '`looksee show` says why it started nothing.';
      throw new DefectError('artifact_not_found', `${run.id} has no ${side} to serve.`, hint);
    },
    command: {
      args: '[id]',
      lines(result) {
        if ('url' in result) return [result.url];
        return [result.stopped > 0 ? `Stopped ${plural(result.stopped, 'universe')}.` : 'No universe is running.'];
      },
    },
  });
