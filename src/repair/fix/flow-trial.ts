import fs from 'node:fs/promises';
import path from 'node:path';
import type { Capture } from '../../core/capture.ts';
import { type DefectCode, DefectError } from '../../core/defect.ts';
import type { Finding } from '../../core/finding.ts';
import { type Cell, cellVerdict, finalAttempts, type Run } from '../../core/run.ts';
import { plural } from '../../core/text.ts';
import { unlessMissing } from '../../host/files.ts';
import { RunStore } from '../../store/runs.ts';
import type { Retarget } from '../cheats/flow-edits.ts';
import type { Objection } from '../cheats/objection.ts';
import { retargetObjection } from '../cheats/retargets.ts';
import { feedbackOf } from '../check.ts';
import { filesBetween } from '../commits.ts';
import type { Trial, Validation } from './failure.ts';
import type { FlowBench } from './flow-bench.ts';
import { FIX_SESSION } from './play-flows.ts';

/** These say nothing of the fix, which is checked again at the next start. */
const MACHINE_FAULTS: DefectCode[] = [
  'browser_not_installed',
  'browser_died',
  'app_unreachable',
  'interrupted',
  'cancelled',
  'timed_out',
  'model_failed',
  'ai_key_required',
];

/** A failure of the whole change, such as a broken build, has the flow "". */
export const flowOf = ({ flow = '' }: Finding): string => flow;
export const failuresIn = ({ findings }: Run): Finding[] =>
  findings.filter(({ blocking, code }) => blocking && code !== 'source_edit_blocked');
const cellsOf = ({ cells }: Run, flow: string): Cell[] => cells.filter((cell) => cell.flow === flow && !cell.retired);

/** The capture that tells most about a flow: one that failed, else the first. */
export function captureOf(run: Run, flow: string): Capture | undefined {
  const captures = cellsOf(run, flow).flatMap((cell) => finalAttempts(cell));
  return captures.find(({ outcome }) => outcome === 'failed') ?? captures[0];
}

export async function artifactOf(store: RunStore, run: Run, file: string | undefined): Promise<Buffer | undefined> {
  return file === undefined ? undefined : unlessMissing(fs.readFile(path.join(store.folder(run.id), file)));
}

/** The latest time that the flow passed with the steps that it had when it failed. */
async function lastGreen(store: RunStore, before: Run, flow: string): Promise<Capture | undefined> {
  const failed = captureOf(before, flow);
  const isGreen = ({ outcome, healed, steps }: Capture) =>
    outcome === 'passed' && !healed && (failed?.steps ?? []).every(({ target }, at) => steps[at]?.target === target);
  for (const id of [before.id, ...(await store.ids())]) {
    const run = await store.read(id).catch(() => undefined);
    const isCandidate = run?.origin?.session === FIX_SESSION && id !== before.id;
    const green = run && !isCandidate && cellsOf(run, flow)[0]?.captures.find(isGreen);
    if (green) return green;
  }
  return undefined;
}

async function retargetObjections(store: RunStore, before: Run, after: Run, all: Retarget[]): Promise<Objection[]> {
  const objections = all.map(async (retarget) => {
    const [failed, fixed] = [before, after].map(
      (run) => cellsOf(run, retarget.flow).flatMap((cell) => finalAttempts(cell))[0],
    );
    return retargetObjection(retarget, { green: await lastGreen(store, before, retarget.flow), failed, fixed }) ?? [];
  });
  return (await Promise.all(objections)).flat();
}

/** What the run with the fix says, beside the one without it. */
function weigh(before: Run, after: Run, flow: string) {
  const known = failuresIn(before);
  const wasFound = (finding: Finding) =>
    known.some((one) => flowOf(one) === flowOf(finding) && one.code === finding.code);
  // The fix's own edits of the flows have been judged already, and more strictly.
  const failures = failuresIn(after).filter((one) => one.code !== 'flow_weakened' || wasFound(one));
  const isRegression = (finding: Finding) => {
    if (flowOf(finding) === flow || (finding.preexisting && cellsOf(before, flowOf(finding)).length === 0))
      return false;
    return finding.code.startsWith('new_') ? !wasFound(finding) : !known.some((one) => flowOf(one) === flowOf(finding));
  };
  const passes = (run: Run, name: string) => {
    const cells = name ? cellsOf(run, name) : run.cells.filter(({ retired }) => !retired);
    const isChecked = (cell: Cell) =>
      name ? cellVerdict(run, cell) === 'passed' : cellVerdict(run, cell) !== 'unverified';
    return cells.length > 0 && cells.every(isChecked);
  };
  const isGone = (name: string) => passes(after, name) && !failures.some((one) => flowOf(one) === name);
  const isLost = (name: string) => passes(before, name) && cellsOf(after, name).length > 0 && !passes(after, name);
  const judged = known.some((one) => flowOf(one) === flow && one.assertion === 'criteria');
  const doubts = after.defects.filter(({ code }) => judged || !before.defects.some((one) => one.code === code));
  return {
    regressions: failures.filter(isRegression),
    remaining: failures.filter((one) => flowOf(one) === flow),
    holds: isGone(flow) && doubts.length === 0 && !before.cells.some((cell) => isLost(cell.flow)),
    alsoGone: [...new Set(known.map(flowOf))].filter((name) => name !== flow && isGone(name)),
  };
}

/** Checks one flow's failure by verifying the commit, for which Looksee builds and starts the app itself. */
export function flowTrial(bench: FlowBench, flow: string, idOf: (flow: string) => string): Trial {
  const { services, project, start } = bench.setting;
  const store = new RunStore(project.workDir);
  let before: Run;
  const onlyFlows = () => `Looksee cannot start this app, so only an edit of ${bench.configFile} can be validated.`;
  return {
    checks: { configs: [bench.configFile] },
    brief: () => (bench.address ? onlyFlows() : 'It is validated by building the app and playing every flow.'),
    async reproduces(nth) {
      before = await bench.reproduction(nth);
      if (failuresIn(before).some((finding) => flowOf(finding) === flow)) return true;
      const verdicts = cellsOf(before, flow).map((cell) => cellVerdict(before, cell));
      const [defect] = before.defects;
      if (defect) throw new DefectError(defect.code, defect.message, defect.hint);
      if (flow === '' || verdicts.length > 0) return false;
      const hint = 'Write it as a flow in the configuration, or fix the failures of `looksee verify`.';
      throw new DefectError('fix_failed', `"${flow}" is no flow of the tree that failed.`, hint);
    },
    async heal(worktree) {
      const isLost = failuresIn(before).some((one) => flowOf(one) === flow && one.code === 'selector_not_found');
      const healed = isLost ? await bench.heal(worktree) : [];
      const edits = healed.map(({ from, to, reason }) => `${from} is now ${to} (${reason}).`);
      return [...new Set(edits)].join('\n') || undefined;
    },
    async validate(commit, attempt, retargets): Promise<Validation> {
      const files = await filesBetween(services, start, commit);
      if (bench.address && files.some((file) => file !== bench.configFile))
        return { outcome: 'failed', feedback: onlyFlows() };
      const after = await bench.check(commit, attempt);
      const fault = after.defects.find(({ code }) => MACHINE_FAULTS.includes(code));
      if (fault) throw new DefectError(fault.code, fault.message, fault.hint);
      const { regressions, remaining, holds, alsoGone } = weigh(before, after, flow);
      const runId = after.id;
      if (regressions.length > 0) {
        return {
          outcome: 'regression',
          runId,
          feedback: `It breaks what passed.\n${feedbackOf([...regressions, ...remaining])}`,
        };
      }
      if (!holds)
        return { outcome: 'failed', runId, feedback: feedbackOf(remaining, after.defects) || 'It was not played.' };
      const passed = after.cells.filter((cell) => !cell.retired && cellVerdict(after, cell) === 'passed').length;
      const left = new Set(
        failuresIn(after)
          .filter(({ code }) => code !== 'flow_weakened')
          .map(flowOf),
      );
      const rest = left.size > 0 ? ` These failed before, and still do: ${[...left].join(', ')}.` : '';
      const { artifacts, screens } = captureOf(after, flow) ?? {};
      return {
        outcome: after.findings.some((one) => one.code === 'flaky' && flowOf(one) === flow) ? 'flaky' : 'success',
        runId,
        feedback: `The failure is gone, and ${plural(passed, 'flow')} passed.${rest}`,
        alsoFixes: alsoGone.map(idOf),
        objections: await retargetObjections(store, before, after, retargets),
        screenshot: await artifactOf(store, after, artifacts?.screenshot ?? screens?.at(-1)?.file),
      };
    },
  };
}
