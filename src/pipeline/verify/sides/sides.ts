import fs from 'node:fs/promises';
import path from 'node:path';
import { readProvenance } from '../../../app/provenance.ts';
import { type Explanations, explanationsOf } from '../../../compare/noise.ts';
import type { Side } from '../../../core/capture.ts';
import type { Deployment, ServedApp, TargetRecord } from '../../../core/change.ts';
import type { Finding } from '../../../core/finding.ts';
import { swallow } from '../../../host/debug-log.ts';
import { Deployments, type DeploymentsInput } from '../../runbook/deployments.ts';
import type { Runner } from '../../runner.ts';

/** The two apps of a comparison, however they come to be served. */
export interface Sides extends AsyncDisposable {
  hasBase: boolean;
  /** Whether they share no data. */
  areApart: boolean;
  /** Whether both may be played at once. */
  mayOverlap: boolean;
  /** Whether the run-book promises that the app's data does not matter. */
  areDisposable: boolean;
  /** Stands for all that decides how the base behaves; absent where that cannot be known. */
  baseInputs?: string[];
  /** What the change's diff and commits say of its differences; absent where Looksee has not built the sides. */
  explanations?(): Promise<Explanations | undefined>;
  /** What it took to find a run-book. */
  findings?: Finding[];
  start(side: Side): Promise<Deployment>;
  /** Has the next `start` give the side with fresh data, where Looksee serves it. */
  reset(side: Side): Promise<void>;
  /** Has the next `start` check the side out, seed and build it anew. */
  rebuild(side: Side): Promise<void>;
}

export function givenSides(runner: Runner, urls: Record<Side, string>): Sides {
  const done = async () => {};
  const appAt = (url: string): ServedApp => ({
    url,
    folder: runner.project.root,
    log: () => '',
    isRunning: () => true,
    [Symbol.asyncDispose]: done,
  });
  runner.run.targets = (['head', 'base'] as const).map((side) => ({ side, url: urls[side] }));
  const start = async (side: Side) => ({ app: appAt(urls[side]), buildLog: '' });
  return {
    hasBase: true,
    areApart: false,
    mayOverlap: false,
    areDisposable: false,
    start,
    reset: done,
    rebuild: done,
    [Symbol.asyncDispose]: done,
  };
}

export async function builtSides(runner: Runner, input: Omit<DeploymentsInput, 'project'>): Promise<Sides> {
  const { change } = input;
  const { run, services, project, scratch } = runner;
  const { projectPath } = change;
  const targets = (['head', 'base'] as const).flatMap((side): TargetRecord[] =>
    change[side] ? [{ side, revision: change[side], projectPath }] : [],
  );
  Object.assign(run, { targets, tree: change.head.tree });
  const deployments = await Deployments.open(services, { project, ...input });
  for (const target of targets) target.runbook = deployments.runbook(target.side);
  let headFolder = '';
  let explanations: Promise<Explanations | undefined> | undefined;
  return {
    explanations() {
      explanations ??= readProvenance(services, change, headFolder).then(explanationsOf, swallow);
      return explanations;
    },
    hasBase: change.base !== undefined,
    areApart: deployments.areApart,
    mayOverlap: deployments.areApart && !deployments.takeTurns,
    areDisposable: Boolean(deployments.runbook('head').disposable),
    baseInputs:
      change.base && deployments.isBaseRepeatable ? [change.base.tree, projectPath, deployments.inputsKey] : undefined,
    findings: deployments.findings,
    async start(side) {
      const deployment = await deployments.start(side);
      if (side === 'head' && 'app' in deployment) headFolder = deployment.app.folder;
      const buildLog = `${side}-build.log`;
      await fs.writeFile(path.join(scratch, buildLog), deployment.buildLog);
      const outcome = 'app' in deployment ? { url: deployment.app.url } : { failure: deployment.failure };
      const target = targets.find((one) => one.side === side);
      Object.assign(target ?? {}, { ...outcome, buildLog, runbook: deployments.runbook(side) });
      return deployment;
    },
    reset: (side) => deployments.reset(side),
    rebuild: (side) => deployments.rebuild(side),
    [Symbol.asyncDispose]: () => deployments[Symbol.asyncDispose](),
  };
}
