import path from 'node:path';
import jsonc from 'jsonc-parser';
import { digestOf } from '../../compare/digest.ts';
import { flowLabel } from '../../core/config.ts';
import type { FailureCase } from '../../core/failure-case.ts';
import type { Finding } from '../../core/finding.ts';
import { fileSafe } from '../../core/text.ts';
import { RunStore } from '../../store/runs.ts';
import { feedbackOf } from '../check.ts';
import { answerOf, textAt } from '../commits.ts';
import type { FailureToFix } from './failure.ts';
import type { RunRepeater } from './flow-bench.ts';
import { flowTrial } from './flow-trial.ts';
import { artifactOf, captureOf, failuresIn, flowOf } from './read-run.ts';

/** A flow as it is written in the configuration, and where. */
async function sourceOf(bench: RunRepeater, file: string, flow: string): Promise<Partial<FailureCase['failure']>> {
  const { services, start } = bench.setting;
  const text = (await textAt(services, start, bench.configFile)) ?? '';
  const index = (await bench.configAt(start))?.flows?.findIndex((one, at) => flowLabel(one, at) === flow) ?? -1;
  const node = index < 0 ? undefined : jsonc.findNodeAtLocation(jsonc.parseTree(text) as jsonc.Node, ['flows', index]);
  if (!node) return {};
  const lineAt = (offset: number) => text.slice(0, offset).split('\n').length;
  const end = node.offset + node.length;
  return {
    sourceCode: text.slice(node.offset, end),
    sourceLocation: { file, startLine: lineAt(node.offset), endLine: lineAt(end) },
  };
}

/** The failures of a stored run: one for each flow, whatever its viewports and findings. */
export async function failuresOfRun(bench: RunRepeater): Promise<FailureToFix[]> {
  const { services, project, repository, failed, start } = bench.setting;
  const store = new RunStore(project.workDir);
  const tree = await answerOf(services, 'rev-parse', `${start}^{tree}`);
  const file = path.relative(project.root, project.configFile);
  // The run's own id is left out, so that another run of the same files leads to the same fix.
  const idOf = (flow: string) =>
    `${fileSafe(flow).replace(/^-|-$/g, '') || 'app'}-${digestOf(tree, bench.configFile, flow).slice(0, 8)}`;
  const failures = [...new Set(failuresIn(failed).map(flowOf))].map(async (flow): Promise<FailureToFix> => {
    const findings = failuresIn(failed).filter((finding) => flowOf(finding) === flow);
    const { code, step, assertion, selector } = findings[0] as Finding;
    const capture = captureOf(failed, flow);
    const failure = {
      stepName: [flow || 'the app', step && `step ${step}`, assertion].filter(Boolean).join(', '),
      error: { type: code, message: feedbackOf(findings) },
      url: capture?.pageState?.url,
      title: capture?.pageState?.title,
      ...(await sourceOf(bench, file, flow)),
    };
    return {
      id: idOf(flow),
      title: flow ? `${code} in ${flow}` : code,
      signature: digestOf(repository.projectPath, flow, code, step, assertion, selector),
      branchPrefix: 'fix/looksee-',
      start,
      isIntermittent: findings.some((finding) => finding.code === 'flaky'),
      failureCase: { id: idOf(flow), timestamp: failed.createdAt, script: { name: flow, path: file }, failure },
      artifacts: {
        screenshot: await artifactOf(store, failed, capture?.artifacts.screenshot ?? capture?.screens?.at(-1)?.file),
        dom: (await artifactOf(store, failed, capture?.artifacts.dom))?.toString(),
        consoleLogs: capture?.console.map(({ type, text, stack }) => `${type}: ${stack ?? text}`).join('\n'),
      },
      trial: flowTrial(bench, flow, idOf),
    };
  });
  return Promise.all(failures);
}
