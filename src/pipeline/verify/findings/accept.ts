import path from 'node:path';
import type { Finding } from '../../../core/finding.ts';
import { writeWhole } from '../../../host/files.ts';
import { ACCEPTANCES_NAME, type Acceptance, formatAcceptances } from '../../../store/acceptances.ts';
import type { Runner, StepResult } from '../../runner.ts';

export interface AcceptanceInput {
  /** Those in the head's file. */
  known: Acceptance[];
  /** Those in the base's file. They were given for an earlier change, and do not excuse one that looks the same. */
  merged: Acceptance[];
  /** A hash of the edit to the source; absent for running apps. */
  source?: string;
  /** Whether a person asked to accept what this run finds. */
  record: boolean;
  /** The digests of the findings that the person was shown, if it was an earlier run that they accepted. */
  shown?: (string | undefined)[];
}

const ACCEPTED = { accepted: true, blocking: false };

function covers(acceptance: Acceptance, finding: Finding, source: string | undefined): boolean {
  const isSamePlace =
    acceptance.code === finding.code && acceptance.flow === finding.flow && acceptance.viewport === finding.viewport;
  return acceptance.digest === finding.digest || (source !== undefined && acceptance.source === source && isSamePlace);
}

function isAcceptedInFile(finding: Finding, { known, merged, source }: AcceptanceInput): boolean {
  const isSpent = (one: Acceptance) =>
    one.source !== source && merged.some((old) => old.digest === one.digest && old.source === one.source);
  return finding.digest !== undefined && known.some((one) => !isSpent(one) && covers(one, finding, source));
}

/** Marks the findings that were accepted as intended, which then block nothing. */
export function markAccepted(findings: readonly Finding[], input: AcceptanceInput): void {
  for (const finding of findings) if (isAcceptedInFile(finding, input)) Object.assign(finding, ACCEPTED);
}

/** For `--accept`: adds the run's acceptable findings to the project's file, and marks them. */
export async function recordAcceptances(
  { run, project, redactor }: Runner,
  input: AcceptanceInput,
): Promise<StepResult> {
  const { known, source, record, shown } = input;
  const isMeant = ({ digest }: Finding) => record && digest !== undefined && (shown?.includes(digest) ?? true);
  const fresh = run.findings.filter((finding) => isMeant(finding) && !isAcceptedInFile(finding, input));
  if (fresh.length === 0) return {};
  const added = fresh.map(
    ({ code, flow, viewport, summary, digest = '' }): Acceptance => ({
      code,
      flow: flow && redactor.redact(flow),
      viewport,
      summary: redactor.redact(summary),
      digest,
      source,
    }),
  );
  await writeWhole(path.join(project.root, ACCEPTANCES_NAME), formatAcceptances([...known, ...added]));
  for (const finding of fresh) Object.assign(finding, ACCEPTED);
  return { acceptedIn: ACCEPTANCES_NAME };
}
