import type { Defect } from '../core/defect.ts';
import type { Finding } from '../core/finding.ts';
import type { PinnedInputs, QueuedRequest } from '../core/order.ts';
import type { VerifyRequest } from '../core/request.ts';
import type { Run } from '../core/run.ts';
import { clip } from '../core/text.ts';
import { findingDetails, findingPlace } from '../report/finding-text.ts';

const MOST_TOLD = 8;

/**
 * Verifies a commit from the user's own project folder, which has the logins, the variables and the proofs, and keeps
 * the run. It throws a `DefectError` where no run can be started.
 */
export type Verifier = (
  request: VerifyRequest,
  labels: Pick<QueuedRequest, 'lane' | 'attempt'>,
  amend?: (pin: PinnedInputs) => PinnedInputs,
) => Promise<Run>;

function findingText(finding: Finding): string {
  const place = findingPlace(finding);
  return [`${finding.code}${place && ` in ${place}`}: ${finding.summary}`, ...findingDetails(finding)].join('\n  ');
}

/** What a check found, for the agent that tries next. */
export function feedbackOf(findings: Finding[], defects: Defect[] = []): string {
  const all = [...findings.map(findingText), ...defects.map(({ code, message }) => `${code}: ${message}`)];
  const rest = all.length > MOST_TOLD ? [`And ${all.length - MOST_TOLD} more.`] : [];
  return [...all.slice(0, MOST_TOLD).map((text) => clip(text, 1500)), ...rest].join('\n');
}
