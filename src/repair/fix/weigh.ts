import type { Capture } from '../../core/capture.ts';
import type { Finding } from '../../core/finding.ts';
import { findingHas } from '../../core/finding-codes.ts';
import { playOutcome } from '../../core/outcome.ts';
import { type Cell, checkedCells, finalAttempts, type Run } from '../../core/run.ts';
import { cellsOfFlow, failuresIn, flowOfFinding } from './read-run.ts';

export interface BeforeAndAfter {
  /** What passed without the fix, and fails with it. */
  regressions: Finding[];
  /** What is still wrong with the flow itself. */
  remaining: Finding[];
  /** The flow passes, and all that was checked before still is. */
  isFixed: boolean;
  /** The other flows that no longer fail. */
  alsoGone: string[];
}

/** Each step and assertion of a capture, under a name that an added step does not change. */
function checkResults({ steps, assertions }: Capture): [name: string, passed: boolean][] {
  const played = steps.filter(({ status }) => status !== 'skipped');
  return [
    ...played.map(({ action, target, status }): [string, boolean] => [`${action} ${target}`, status === 'passed']),
    ...assertions.map(({ type, passed }, index): [string, boolean] => [`${type} ${index}`, passed]),
  ];
}

/** Whether a step or an assertion that passed now fails, which a flow that failed anyway would not show. */
function losesACheck(before: Run, after: Run, flow: string): boolean {
  return cellsOfFlow(after, flow).some((cell) => {
    const earlier = cellsOfFlow(before, flow).filter(({ viewport }) => viewport === cell.viewport);
    const [was = [], is = []] = [earlier, [cell]].map((cells) =>
      cells.flatMap((one) => finalAttempts(one)).flatMap(checkResults),
    );
    const alwaysPassed = (name: string) => {
      const results = was.filter(([other]) => other === name);
      return results.length > 0 && results.every(([, passed]) => passed);
    };
    return is.some(([name, passed]) => !passed && alwaysPassed(name));
  });
}

function passes(run: Run, flow: string): boolean {
  const cells = flow ? cellsOfFlow(run, flow) : checkedCells(run);
  const isChecked = (cell: Cell) =>
    flow ? playOutcome(run, cell) === 'passed' : playOutcome(run, cell) !== 'unverified';
  return cells.length > 0 && cells.every(isChecked);
}

/** What the run with a fix for `flow` says, beside the one without it. */
export function weigh(before: Run, after: Run, flow: string): BeforeAndAfter {
  const known = failuresIn(before);
  const wasFound = (finding: Finding) =>
    before.findings.some((one) => flowOfFinding(one) === flowOfFinding(finding) && one.code === finding.code);
  // The fix's own edits of the flows have been judged already, and more strictly.
  const failures = failuresIn(after).filter((one) => one.code !== 'flow_weakened' || wasFound(one));
  const isRegression = (finding: Finding) => {
    const name = flowOfFinding(finding);
    if (losesACheck(before, after, name)) return true;
    const wasPlayed = cellsOfFlow(before, name).some(({ captures }) => captures.length > 0);
    if (name === flow || (finding.preexisting && !wasPlayed)) return false;
    return findingHas(finding, 'new_problem') ? !wasFound(finding) : !known.some((one) => flowOfFinding(one) === name);
  };
  // A page that is deleted has no errors any more.
  const removals = after.findings.filter((one) => one.code === 'route_removed' && !wasFound(one));
  const isGone = (name: string) => passes(after, name) && !failures.some((one) => flowOfFinding(one) === name);
  const isLost = (name: string) => passes(before, name) && cellsOfFlow(after, name).length > 0 && !passes(after, name);
  const judged = known.some((one) => flowOfFinding(one) === flow && one.assertion === 'criteria');
  const doubts = after.defects.filter(({ code }) => judged || !before.defects.some((one) => one.code === code));
  return {
    regressions: [...failures.filter(isRegression), ...removals],
    remaining: failures.filter((one) => flowOfFinding(one) === flow),
    isFixed: isGone(flow) && doubts.length === 0 && !before.cells.some((cell) => isLost(cell.flow)),
    alsoGone: [...new Set(known.map(flowOfFinding))].filter((name) => name !== flow && isGone(name)),
  };
}
