// The two renderings of a finding that are not the terminal's own: in full, and in brief.
import type { Defect } from '../core/defect.ts';
import type { Finding } from '../core/finding.ts';
import { DEFAULTS } from '../core/limits.ts';
import { clip, oneLine, plainText, plural } from '../core/text.ts';
import { type GroupedFinding, groupLine } from './grouped-findings.ts';

/** What a `Finding` and a finding of `verify`'s answer have in common. */
interface FindingLabels extends Pick<Finding, 'viewport' | 'step' | 'assertion' | 'preexisting' | 'accepted'> {
  flow?: string | null;
  also_in?: number;
}

/** Where a finding arose, such as `login @phone, step 2`. */
export function findingPlace({ flow, viewport, step, assertion }: FindingLabels): string {
  const cell = [flow, viewport && viewport !== DEFAULTS.viewport.name && `@${viewport}`].filter(Boolean).join(' ');
  return oneLine([cell, step && `step ${step}`, assertion].filter(Boolean).join(', '));
}

export function findingRemarks({ also_in, preexisting, accepted }: FindingLabels): string[] {
  const remarks = [also_in && `and ${also_in} more`, preexisting && 'on the base too', accepted && 'accepted'];
  return remarks.flatMap((remark) => remark || []);
}

/** Such as `new_error in login @phone (and 2 more): TypeError…`. */
export function findingLine(finding: FindingLabels & Pick<Finding, 'code' | 'summary'>): string {
  const [place, remarks] = [findingPlace(finding), findingRemarks(finding).join(', ')];
  return `${finding.code}${place && ` in ${place}`}${remarks && ` (${remarks})`}: ${finding.summary}`;
}

export const defectLine = ({ code, message }: Defect): string => `${code}: ${message}`;

/** The summary with its step, its likeliest causes and the nearest selector, as one short text. */
export function briefSummary({ step, summary, causes = [], suggestions: [near] = [] }: Finding): string {
  const parts = [
    step && `Step ${step}:`,
    summary,
    ...causes.slice(0, 2).map((cause) => `Cause: ${cause.summary}`),
    near && `Nearest: ${near.selector}`,
  ];
  return clip(parts.filter(Boolean).join(' '), 1000);
}

/** All that a finding says beyond its summary, as lines that are safe to print. */
export function findingDetails(finding: GroupedFinding): string[] {
  const {
    selector,
    sourceUrl,
    causes = [],
    suggestions = [],
    domSnippet,
    pageState,
    files,
    hint,
    group,
    alsoIn,
  } = finding;
  const labelled: [label: string, text: string | undefined][] = [
    ['change', group && groupLine(group)],
    ['also in', alsoIn?.map(findingPlace).join('; ')],
    ['picture', group?.picture?.head],
    ['selector', selector],
    ['source', sourceUrl],
    ...causes.flatMap(({ summary, evidence, suggestion }): typeof labelled => [
      ['cause', summary],
      ['  evidence', evidence && JSON.stringify(evidence)],
      ['  remedy', suggestion],
    ]),
    ...suggestions.map((one): [string, string] => ['try', `${one.selector} (${one.reason})`]),
    ['element', domSnippet],
    ['page', pageState && `${pageState.url} ${JSON.stringify(pageState.title)}`],
    ...(pageState?.openDialogs ?? []).map((one): [string, string] => [one.kind, `${one.selector} ${one.name}`]),
    ['files', files?.join(', ')],
    finding.accepted ? ['accepted', 'as intended, with `verify --accept`'] : ['hint', hint],
  ];
  return labelled.flatMap(([label, text]) => (text ? plainText(`${label}: ${text}`).split('\n') : []));
}

export const findingInFull = (finding: Finding): string =>
  [findingLine(finding), ...findingDetails(finding)].join('\n  ');

/** The first `most` entries, then a count of the rest. */
export function firstEntries(entries: string[], most: number): string[] {
  return entries.length > most ? [...entries.slice(0, most), `And ${entries.length - most} more.`] : entries;
}

/** What a check found, for the agent that tries next. */
export function agentFeedback(findings: Finding[], defects: Defect[] = []): string {
  const entries = [...findings.map(findingInFull), ...defects.map(defectLine)].map((text) => clip(text, 1500));
  return firstEntries(entries, 8).join('\n');
}

export const checkedFlows = ({ checked, unaffected }: { checked: number; unaffected?: number }): string =>
  plural(checked, 'flow') + (unaffected ? ` (${unaffected} unaffected, and skipped)` : '');
