import path from 'node:path';
import type { Finding } from '../../../core/finding.ts';
import { writeWhole } from '../../../host/files.ts';
import { ACCEPTANCES_NAME, type Acceptance, formatAcceptances } from '../../../store/acceptances.ts';
import type { Runner } from '../../runner.ts';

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

function covers(acceptance: Acceptance, finding: Finding, source: string | undefined): boolean {
  const isSamePlace =
    acceptance.code === finding.code && acceptance.flow === finding.flow && acceptance.viewport === finding.viewport;
  return acceptance.digest === finding.digest || (source !== undefined && acceptance.source === source && isSamePlace);
}

/** Marks the findings that were accepted as intended, which then block nothing. */
export async function applyAcceptances(
  { run, project, redactor }: Runner,
  { known, merged, source, record, shown }: AcceptanceInput,
): Promise<void> {
  const acceptable = run.findings.filter((finding) => finding.digest !== undefined);
  const isSpent = (one: Acceptance) =>
    one.source !== source && merged.some((old) => old.digest === one.digest && old.source === one.source);
  const inForce = known.filter((acceptance) => !isSpent(acceptance));
  const isKnown = (finding: Finding) => inForce.some((acceptance) => covers(acceptance, finding, source));
  const isMeant = ({ digest }: Finding) => record && (shown?.includes(digest) ?? true);
  const added = acceptable
    .filter((finding) => isMeant(finding) && !isKnown(finding))
    .map(
      ({ code, flow, viewport, summary, digest = '' }): Acceptance => ({
        code,
        flow: flow && redactor.redact(flow),
        viewport,
        summary: redactor.redact(summary),
        digest,
        source,
      }),
    );
  if (added.length > 0) {
    await writeWhole(path.join(project.root, ACCEPTANCES_NAME), formatAcceptances([...known, ...added]));
    run.acceptedIn = ACCEPTANCES_NAME;
  }
  for (const finding of acceptable)
    if (isMeant(finding) || isKnown(finding)) Object.assign(finding, { accepted: true, blocking: false });
}
