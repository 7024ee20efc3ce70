import type { Finding } from '../core/finding.ts';
import { DEFAULTS } from '../core/limits.ts';
import { oneLine, plainText } from '../core/text.ts';

/** Where a finding arose, such as `login @phone, step 2`. */
export function findingPlace({ flow, viewport, step, assertion }: Finding): string {
  const cell = viewport && viewport !== DEFAULTS.viewport.name ? `${flow} @${viewport}` : flow;
  return oneLine([cell, step && `step ${step}`, assertion].filter(Boolean).join(', '));
}

/** All that a finding says beyond its summary, as lines that are safe to print. */
export function findingDetails(finding: Finding): string[] {
  const { selector, sourceUrl, causes = [], suggestions = [], domSnippet, pageState, files, hint } = finding;
  const labelled: [label: string, text: string | undefined][] = [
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
