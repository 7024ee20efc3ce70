import path from 'node:path';
import jsonc from 'jsonc-parser';
import { flowLabel } from '../../core/config.ts';
import type { FailureCase } from '../../core/failure-case.ts';
import type { Finding } from '../../core/finding.ts';
import { fileSafe } from '../../core/text.ts';
import { hashJson } from '../../host/hash.ts';
import { agentFeedback } from '../../report/finding-text.ts';
import { RunStore } from '../../store/runs.ts';
import { gitAnswer, textAt } from '../commits.ts';
import type { FailureToFix } from './failure.ts';
import { flowTrial } from './flow-trial.ts';
import { captureOf, failuresIn, failuresOfFlow, flowOfFinding, readArtifact } from './read-run.ts';
import type { RunRepeater } from './run-repeater.ts';

/** A flow as it is written in the configuration, and where. */
async function sourceOf(repeater: RunRepeater, file: string, flow: string): Promise<Partial<FailureCase['failure']>> {
  const { services, start } = repeater.options;
  const text = (await textAt(services, start, repeater.configFile)) ?? '';
  const index = (await repeater.configAt(start))?.flows?.findIndex((one, at) => flowLabel(one, at) === flow) ?? -1;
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
export async function failuresOfRun(repeater: RunRepeater): Promise<FailureToFix[]> {
  const { services, project, repository, failed, start } = repeater.options;
  const store = new RunStore(project.workDir);
  const tree = await gitAnswer(services, 'rev-parse', `${start}^{tree}`);
  const file = path.relative(project.root, project.configFile);
  // The run's own id is left out, so that another run of the same files leads to the same fix.
  const idOf = (flow: string) =>
    `${fileSafe(flow).replace(/^-|-$/g, '') || 'app'}-${hashJson(tree, repeater.configFile, flow).slice(0, 8)}`;
  const failures = [...new Set(failuresIn(failed).map(flowOfFinding))].map(async (flow): Promise<FailureToFix> => {
    const findings = failuresOfFlow(failed, flow);
    const { code, step, assertion, selector } = findings[0] as Finding;
    const capture = captureOf(failed, flow);
    const failure = {
      stepName: [flow || 'the app', step && `step ${step}`, assertion].filter(Boolean).join(', '),
      error: { type: code, message: agentFeedback(findings) },
      url: capture?.pageState?.url,
      title: capture?.pageState?.title,
      ...(await sourceOf(repeater, file, flow)),
    };
    return {
      id: idOf(flow),
      title: flow ? `${code} in ${flow}` : code,
      signature: hashJson(repository.projectPath, flow, code, step, assertion, selector),
      branchPrefix: 'fix/looksee-',
      start,
      isIntermittent: findings.some((finding) => finding.code === 'flaky'),
      failureCase: { id: idOf(flow), timestamp: failed.createdAt, script: { name: flow, path: file }, failure },
      artifacts: {
        screenshot: await readArtifact(store, failed, capture?.artifacts.screenshot ?? capture?.screens?.at(-1)?.file),
        dom: (await readArtifact(store, failed, capture?.artifacts.dom))?.toString(),
        consoleLogs: capture?.console.map(({ type, text, stack }) => `${type}: ${stack ?? text}`).join('\n'),
      },
      trial: flowTrial(repeater, flow, idOf),
    };
  });
  return Promise.all(failures);
}
