import { outlinePage, type PageOutline } from '../browser/inspect/outline.ts';
import { loadProject } from '../config/load-project.ts';
import { makePlan } from '../config/make-plan.ts';
import type { Config } from '../core/config.ts';
import { type Defect, DefectError, fromDefect } from '../core/defect.ts';
import { option, switchOption } from '../core/options.ts';
import { runRequestSchema } from '../core/request.ts';
import { fileSafeName } from '../core/steps.ts';
import { nonEmpty } from '../core/target.ts';
import { oneLine } from '../core/text.ts';
import { EXIT_CODES, type Verdict } from '../core/verdict.ts';
import { runOnOneTarget } from '../pipeline/one-target.ts';
import { runPipeline } from '../pipeline/pipeline.ts';
import type { Runner } from '../pipeline/runner.ts';
import { verfixArtifactPaths } from '../report/verfix-record.ts';
import { RunStore } from '../store/runs.ts';
import { defineOperation } from './operation.ts';

export interface LookResult extends Partial<PageOutline> {
  /** Whether the page loaded. Errors and failed requests are listed, and do not change it. */
  verdict: Verdict;
  problem?: string;
  screenshot?: string;
  defects: Defect[];
  execution_id: string;
}

export const lookOperation = defineOperation({
  name: 'look',
  description: 'Outline a page: a working selector for each control, its errors and failed requests, and a screenshot.',
  input: runRequestSchema.pick({ config: true, timeout: true, showBrowser: true, skipDownload: true }).extend({
    url: option(nonEmpty, 'An address, or a path from `baseUrl`; `baseUrl` by default.', { agents: true }),
    useState: option(fileSafeName, 'Look with this saved login.', { value: '<name>', agents: true }),
    ignoreHttpsErrors: switchOption('Accept a self-signed certificate.'),
  }),
  async handler({ url, useState, ignoreHttpsErrors, ...request }, services): Promise<LookResult> {
    const isPath = url === undefined || url.startsWith('/');
    const loaded = await loadProject(services, request.config, { optional: true }).catch((error) => {
      // A broken configuration is a reason to look, and a full address needs none.
      if (isPath || request.config || !(error instanceof DefectError)) throw error;
      return loadProject(services, undefined, { optional: true, ignored: true });
    });
    const { project, env } = loaded;
    const configured = loaded.config.baseUrl ?? loaded.config.url;
    const isOwnApp = isPath || (configured && URL.canParse(configured) && url.startsWith(new URL(configured).origin));
    // The project's headers and password are for its own app only.
    const settings: Config = isOwnApp ? loaded.config : { browser: loaded.config.browser };
    const steps = url?.startsWith('/') ? [{ action: 'navigate' as const, url }] : [];
    const config: Config = {
      ...settings,
      mode: 'strict',
      task: `look ${url ?? ''}`.trim(),
      ignoreHTTPSErrors: ignoreHttpsErrors ?? settings.ignoreHTTPSErrors,
      viewports: settings.viewports?.slice(0, 1),
      assertions: [],
      flows: [{ id: 'look', useState, refreshState: false, steps, assertions: [{ type: 'page_loaded' }] }],
    };
    const plan = makePlan(project, config, { ...request, url: isPath ? undefined : url }, env);

    let outline: PageOutline | undefined;
    const inspect = async (ctx: Parameters<typeof outlinePage>[0]) => {
      outline = await outlinePage(ctx);
    };
    const execute = (runner: Runner) =>
      runOnOneTarget(runner, { plan, inspect, config: settings, env, mayStart: isPath });
    const run = await runPipeline({ kind: 'look', project, plan, rounds: 1, execute }, services);
    const [defect] = run.defects;
    if (defect) throw fromDefect(defect);
    const { screenshot, failed_screenshot } = verfixArtifactPaths(run, new RunStore(project.workDir).root);
    return {
      verdict: run.verdict,
      problem: run.findings.find(({ blocking }) => blocking)?.summary,
      ...outline,
      screenshot: screenshot ?? failed_screenshot,
      defects: [],
      execution_id: run.id,
    };
  },
  command: {
    args: '[url]',
    exitCode: ({ verdict }) => EXIT_CODES[verdict],
    lines: ({ outline = [], errors = [], failed_requests = [], ...page }, { bold, dim, red }) => [
      ...(page.url ? [`${bold(page.title || '(no title)')} ${dim(`${page.url} ${page.status}`)}`] : []),
      ...outline.map((line) => `  ${oneLine(line)}`),
      ...(page.omitted_items ? [dim(`  … and ${page.omitted_items} more`)] : []),
      ...(page.text ? [`${dim('Text:')} ${page.text}`] : []),
      ...[page.problem ?? [], errors, failed_requests].flat().map((line) => red(`✗ ${oneLine(line)}`)),
      ...(page.screenshot ? [`${dim('Screenshot:')} ${page.screenshot}`] : []),
    ],
  },
});
