// What the caller adds to one run with `steps` and `visit`.
import type { Flow } from '../../../core/config.ts';
import type { Defect } from '../../../core/defect.ts';
import type { Finding } from '../../../core/finding.ts';
import { findingsAbout } from '../../../core/outcome.ts';
import type { VerifyRequest } from '../../../core/request.ts';
import { type Cell, finalAttempts } from '../../../core/run.ts';
import { briefSummary } from '../../../report/finding-text.ts';
import { findingsOf } from '../../findings.ts';
import type { Runner, StepResult } from '../../runner.ts';
import { pathOf } from '../reach/path.ts';
import { type SaveFlow, savePath } from '../reach/save-path.ts';

export type GivenWay = Pick<VerifyRequest, 'steps' | 'visit'>;

const STEPS_FLOW = 'given steps';
const flowOfAddress = (url: string) => `given ${url}`;

export const showsWay = ({ steps, visit }: GivenWay): boolean => Boolean(steps?.length || visit?.length);

/** A flow for the steps, which begin on `start` unless they open a page, and then one for each address. */
export function givenFlows({ steps = [], visit = [] }: GivenWay, start: string): Flow[] {
  const open = (url: string) => ({ action: 'navigate' as const, url });
  const ofSteps = { id: STEPS_FLOW, steps: steps[0]?.action === 'navigate' ? steps : [open(start), ...steps] };
  const ofAddresses = [...new Set(visit)].map((url) => ({ id: flowOfAddress(url), steps: [open(url)] }));
  return [...(steps.length > 0 ? [ofSteps] : []), ...ofAddresses].map((flow) => ({
    ...flow,
    assertions: [{ type: 'page_loaded' }],
  }));
}

/** A way that leads nowhere on either side may be wrongly written: that is no failure of the change, and no pass. */
export function deadEnds(cells: Cell[], findings: Finding[]): Defect[] {
  return cells.flatMap((cell) => {
    const failure = findingsOf(cell).find(({ blocking }) => blocking);
    if (!failure || findingsAbout({ cells, findings }, cell).some(({ blocking }) => blocking)) return [];
    return {
      code: 'given_way_failed',
      flow: cell.flow,
      message: `The ${cell.flow} failed, and not through a fault that the base lacks. ${briefSummary({ ...failure, step: undefined })}`,
      hint: 'Try the steps with `look`, and correct them or the app.',
    };
  });
}

/** The way without its dead ends. */
export function withoutDeadEnds({ steps, visit }: GivenWay, defects: Defect[]): GivenWay {
  const leadsOn = (id: string) => !defects.some(({ code, flow }) => code === 'given_way_failed' && flow === id);
  return { steps: leadsOn(STEPS_FLOW) ? steps : undefined, visit: visit?.filter((url) => leadsOn(flowOfAddress(url))) };
}

/** Stores the steps as a flow or, if there are none, the first address. */
export async function saveGiven(runner: Runner, asked: SaveFlow, [flow]: Flow[], cells: Cell[]): Promise<StepResult> {
  const cell = cells.find((one) => one.flow === flow?.id);
  if (!flow || !cell || finalAttempts(cell)[0]?.outcome !== 'passed')
    return { warnings: ['No flow was saved: what was given did not get to its end.'] };
  return savePath(runner, asked, { path: pathOf(flow), cell });
}
