import path from 'node:path';
import type { PageState } from '../core/finding.ts';
import { capturesOf, isInFlight, leadingCapture, type Run } from '../core/run.ts';
import { runLogs } from './run-logs.ts';

export function verfixPageState({ url, title, openDialogs, consoleErrors, failedRequests }: PageState) {
  return {
    url,
    title,
    open_dialogs: openDialogs.map(({ viewportCoverage, ...rest }) => ({
      ...rest,
      viewport_coverage: viewportCoverage,
    })),
    prior_console_errors: consoleErrors,
    prior_failed_requests: failedRequests,
  };
}

/** Where Verfix keeps each artifact of a run: beside the run's folder, named after it. */
export function verfixArtifactPaths(run: Run, runsRoot: string) {
  const file = (ending: string) => path.join(runsRoot, run.id + ending);
  const { screenshot, dom, trace } = leadingCapture(run)?.artifacts ?? {};
  const passed = run.verdict === 'passed';
  return {
    screenshot: screenshot && passed ? file('.png') : undefined,
    failed_screenshot: screenshot && !passed ? file('_failed.png') : undefined,
    trace: trace && file('_trace.zip'),
    dom_snapshot: dom && file('.html'),
    har: file('.har'),
    console_log: file('_console.json'),
    network_log: file('_network.json'),
    page_state: file('_page_state.json'),
  };
}

/** A run in the shape that Verfix stores as `ID.json` and prints as `raw`. */
export function verfixRecord(run: Run, runsRoot: string) {
  const { steps, messages, requests } = runLogs(run, runsRoot);
  return {
    executionId: run.id,
    status: isInFlight(run) ? 'running' : run.verdict === 'unverified' ? 'failed' : 'completed',
    task: run.task,
    url: run.url,
    mode: run.mode,
    passed: run.verdict === 'passed',
    verdict: run.verdict,
    defects: run.defects,
    duration_ms: run.durationMs,
    retry_count: run.retryCount,
    events: steps,
    assertions: capturesOf(run).flatMap(({ cell, capture }) =>
      capture.assertions.map(({ type, passed, durationMs, details, error, failureType }) => ({
        type,
        passed,
        duration_ms: durationMs,
        details,
        error,
        failure_type: failureType,
        flow_name: cell.flow,
      })),
    ),
    artifacts: verfixArtifactPaths(run, runsRoot),
    console_logs: messages,
    network_requests: requests,
    error: run.defects[0]?.message ?? run.findings.find(({ step }) => step)?.summary,
    ai_summary: run.aiSummary,
    created_at: run.createdAt,
    completed_at: run.completedAt,
  };
}

export type VerfixRecord = ReturnType<typeof verfixRecord>;
