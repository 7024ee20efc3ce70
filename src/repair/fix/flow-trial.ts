import { DefectError, fromDefect } from '../../core/defect.ts';
import { defectRow } from '../../core/defect-codes.ts';
import { flowOutcome } from '../../core/outcome.ts';
import { checkedCells, finalAttempts, type Run } from '../../core/run.ts';
import { plural } from '../../core/text.ts';
import { agentFeedback } from '../../report/finding-text.ts';
import { RunStore } from '../../store/runs.ts';
import { failedAttempt } from '../attempts.ts';
import type { Retarget } from '../cheats/flow-edits.ts';
import type { Objection } from '../cheats/objection.ts';
import { retargetObjection } from '../cheats/retargets.ts';
import { filesBetween } from '../commits.ts';
import { dodgedPath } from './dodged-path.ts';
import type { FailureChecker, FixValidation } from './failure.ts';
import {
  captureOf,
  cellsOfFlow,
  failuresIn,
  failuresOfFlow,
  flowOfFinding,
  lastGreen,
  readArtifact,
} from './read-run.ts';
import type { RunRepeater } from './run-repeater.ts';
import { weigh } from './weigh.ts';

const NOT_PLAYED = 'What failed could not be played again, so nothing shows that it works.';

async function retargetObjections(store: RunStore, before: Run, after: Run, all: Retarget[]): Promise<Objection[]> {
  const objections = all.map(async (retarget) => {
    const [failed, fixed] = [before, after].map(
      (run) => cellsOfFlow(run, retarget.flow).flatMap((cell) => finalAttempts(cell))[0],
    );
    return retargetObjection(retarget, { green: await lastGreen(store, before, retarget.flow), failed, fixed }) ?? [];
  });
  return (await Promise.all(objections)).flat();
}

/** Checks one flow's failure by verifying the commit, for which Looksee builds and starts the app itself. */
export function flowTrial(repeater: RunRepeater, flow: string, idOf: (flow: string) => string): FailureChecker {
  const { services, project, start } = repeater.options;
  const store = new RunStore(project.workDir);
  let before: Run;
  const onlyFlows = () => `Looksee cannot start this app, so only an edit of ${repeater.configFile} can be validated.`;
  return {
    checks: { configs: [repeater.configFile] },
    brief: () => (repeater.address ? onlyFlows() : 'It is validated by building the app and playing every flow.'),
    async reproduces(nth) {
      before = await repeater.reproduction(nth);
      if (failuresOfFlow(before, flow).length > 0) return true;
      const defect = before.defects.find(({ code }) => code !== 'change_unseen');
      if (defect) throw fromDefect(defect);
      if (flow === '' || cellsOfFlow(before, flow).length > 0) return false;
      const hint = 'Write it as a flow in the configuration, or fix the failures of `looksee verify`.';
      throw new DefectError('fix_failed', `"${flow}" is no flow of the tree that failed.`, hint);
    },
    stillFails: async () => !repeater.address || failuresOfFlow(await repeater.check(start), flow).length > 0,
    async heal(worktree) {
      const isLost = failuresOfFlow(before, flow).some(({ code }) => code === 'selector_not_found');
      const healed = isLost ? await repeater.heal(worktree) : [];
      const edits = healed.map(({ from, to, reason }) => `${from} is now ${to} (${reason}).`);
      return [...new Set(edits)].join('\n') || undefined;
    },
    async validate(commit, attempt, retargets): Promise<FixValidation> {
      const files = await filesBetween(services, start, commit);
      if (repeater.address && files.some((file) => file !== repeater.configFile)) return failedAttempt(onlyFlows());
      const after = await repeater.check(commit, attempt);
      // These say nothing of the fix, which is checked again at the next start.
      const fault = after.defects.find((defect) => ['machine', 'stopped'].includes(defectRow(defect).blame));
      if (fault) throw fromDefect(fault);
      const { regressions, remaining, isFixed, alsoGone } = weigh(before, after, flow);
      const runId = after.id;
      if (regressions.length > 0) {
        const findings = [...new Set([...regressions, ...remaining])];
        return { outcome: 'regression', runId, feedback: `It breaks what passed.\n${agentFeedback(findings)}` };
      }
      if (!isFixed) return failedAttempt(agentFeedback(remaining, after.defects) || NOT_PLAYED, runId);
      const dodge = dodgedPath(before, after, flow);
      if (dodge) return failedAttempt(dodge, runId);
      const passed = checkedCells(after).filter((cell) => flowOutcome(after, cell) === 'passed').length;
      const left = new Set(
        failuresIn(after)
          .filter(({ code }) => code !== 'flow_weakened')
          .map(flowOfFinding),
      );
      const rest = left.size > 0 ? ` These failed before, and still do: ${[...left].join(', ')}.` : '';
      const { artifacts, screens } = captureOf(after, flow) ?? {};
      const isFlaky = after.findings.some((one) => one.code === 'flaky' && flowOfFinding(one) === flow);
      return {
        outcome: isFlaky ? 'flaky' : 'success',
        runId,
        feedback: `The failure is gone, and ${plural(passed, 'check')} passed.${rest}`,
        alsoFixes: alsoGone.map(idOf),
        objections: await retargetObjections(store, before, after, retargets),
        screenshot: await readArtifact(store, after, artifacts?.screenshot ?? screens?.at(-1)?.file),
      };
    },
  };
}
