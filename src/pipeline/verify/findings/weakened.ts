import { isRetargeted, substanceOf } from '../../../compare/edited-flows.ts';
import { problemsOnlyIn } from '../../../compare/problems.ts';
import type { Capture } from '../../../core/capture.ts';
import type { Finding } from '../../../core/finding.ts';
import type { Plan, PlannedFlow } from '../../../core/plan.ts';
import { type Cell, checkedCells, finalAttempts } from '../../../core/run.ts';
import { hashJson } from '../../../host/hash.ts';
import { flowAndViewport, note } from '../../findings.ts';
import { planFor, rekeyed } from '../../plans.ts';
import type { Runner } from '../../runner.ts';
import { SideDown, type SidePlayer } from '../sides/side-player.ts';

const PREFIX = 'old~';

/** A flow of the base that the head does not have as it was. */
interface EditedFlow {
  key: string;
  before: PlannedFlow;
  after?: { key: string; flow: PlannedFlow };
}

type FailureFinding = Omit<Finding, 'code' | 'blocking' | 'hint'>;

const cellsOf = (plan?: Plan) =>
  (plan?.chains ?? []).flatMap(({ viewport, cells }) =>
    cells.map((cell) => ({ ...cell, size: `${viewport.width}x${viewport.height}` })),
  );

function editsBetween(basePlan: Plan, headPlan?: Plan): EditedFlow[] {
  const headCells = cellsOf(headPlan);
  const kept = new Set(headCells.map(({ flow, size }) => size + substanceOf(flow)));
  return cellsOf(basePlan)
    .filter(({ flow, size }) => !kept.has(size + substanceOf(flow)))
    .map(({ key, flow, size }) => ({
      key,
      before: flow,
      after: headCells.find(
        (other) => other.size === size && (other.flow.id ?? other.flow.label) === (flow.id ?? flow.label),
      ),
    }));
}

function weakenedFinding(
  cell: Cell,
  { before, after }: EditedFlow,
  failure: FailureFinding,
  mask: (text: string) => string,
): Finding {
  return {
    ...failure,
    ...flowAndViewport(cell),
    code: 'flow_weakened',
    blocking: true,
    summary: `The change ${after ? 'edits' : 'skips or removes'} this flow, and its old version fails: ${failure.summary}`,
    hint: 'Restore what the flow checked. If the new behaviour is meant, a person can run `verify --accept`.',
    digest: hashJson(
      'flow_weakened',
      cell.viewport,
      ...[before, after?.flow].map((flow) => flow && mask(substanceOf(flow))),
    ),
  };
}

/** A new mock or `exclude` can hide an error that the old version meets and never asserted on. */
function failureOf(cell: Cell, reported: Capture[]): FailureFinding | undefined {
  const [[onBase], [onHead]] = [finalAttempts(cell, 'base'), finalAttempts(cell)];
  if (onHead?.outcome === 'failed') return onHead.findings[0];
  const hidden = onHead && problemsOnlyIn(onHead, onBase, ...reported).find(({ kind }) => kind !== 'console');
  return hidden && { summary: hidden.summary };
}

export interface FlowVersions {
  basePlan: Plan;
  headPlan?: Plan;
  /** Puts the names of variables back in place of their values, which differ from run to run. */
  unexpand(text: string): string;
}

/** Plays on the head the base's version of each flow that the change edits, skips or removes. */
export async function findWeakened(runner: Runner, player: SidePlayer, versions: FlowVersions): Promise<Finding[]> {
  const basePlan = rekeyed(versions.basePlan, PREFIX);
  const edits = editsBetween(basePlan, versions.headPlan);
  if (edits.length === 0) return [];
  const plan = planFor(basePlan, new Set(edits.map(({ key }) => key)));
  const isEdited = ({ key }: { key: string }) => edits.some((edit) => edit.key === key);
  const edited = { ...plan, chains: plan.chains.map((chain) => ({ ...chain, cells: chain.cells.filter(isEdited) })) };
  const cells = runner.addCells(edited, { retired: true });
  runner.record(await player.play('head', plan, 'head-old-flows'));

  const reported = checkedCells(runner.run).flatMap((cell) => finalAttempts(cell));
  const suspects = cells.filter((cell) => failureOf(cell, reported));
  const editOf = (cell: Cell) => edits.find(({ key }) => key === cell.key) as EditedFlow;
  if (suspects.some((cell) => editOf(cell).after || finalAttempts(cell)[0]?.outcome === 'passed')) {
    try {
      runner.record(await player.playBase(plan, 'base-old-flows'));
    } catch (error) {
      if (!(error instanceof SideDown)) throw error;
    }
  }
  return suspects.flatMap((cell): Finding | [] => {
    const failure = failureOf(cell, reported);
    if (!failure) return [];
    const edit = editOf(cell);
    const current = runner.run.cells.find(({ key }) => key === edit.after?.key);
    const [[onBase], [onHead]] = [finalAttempts(cell, 'base'), finalAttempts(cell)];
    const head = edit.after && current && { flow: edit.after.flow, capture: finalAttempts(current)[0] };
    if (!head || onHead?.outcome !== 'failed' || !isRetargeted({ flow: edit.before, capture: onBase }, head)) {
      // The digest is committed, and a password could be guessed from a hash of it.
      return weakenedFinding(cell, edit, failure, (text) => versions.unexpand(runner.redactor.redact(text)));
    }
    // The new selectors cannot work on the base, so the screens to compare with are those of the old ones.
    current.captures = [...current.captures.filter(({ side }) => side === 'head'), ...(onBase ? [onBase] : [])];
    const summary = `The flow now finds the same element by another selector than ${failure.selector ?? 'before'}.`;
    return { ...flowAndViewport(cell), ...note('selector_changed', summary, 'Nothing to do.') };
  });
}
