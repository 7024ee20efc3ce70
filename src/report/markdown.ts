import type { Defect } from '../core/defect.ts';
import { clip, plainText } from '../core/text.ts';
import { coverageLines, outsideLines } from './coverage-result.ts';
import { checkedFlows, defectLine, findingLine } from './finding-text.ts';
import { groupLine } from './grouped-findings.ts';
import type { VerifyFinding, VerifyResult } from './verify-result.ts';

/** A run's result, or why there was no run. */
export type Reportable = VerifyResult | { refusal: Defect };

/** With six sections, a report stays well under the 65,536 characters that GitHub allows a comment. */
const SECTION_CHARACTERS = 8000;
const MARKS = { passed: '✅', failed: '❌', unverified: '⚠️' };

/** Only in code does GitHub leave mentions, addresses and issue numbers alone, so all outside text goes there. */
export function fenced(text: string, language = 'text', most = 1500): string {
  const body = clip(plainText(text), most).replace(/`{20,}/g, '`…`');
  const fence = '`'.repeat(Math.max(2, ...(body.match(/`+/g) ?? []).map(({ length }) => length)) + 1);
  return `${fence}${language}\n${body}\n${fence}`;
}

function section(title: string, entries: string[]): string[] {
  if (entries.length === 0) return [];
  let room = SECTION_CHARACTERS;
  const shown = entries
    .map((entry) => fenced(entry))
    .filter((block) => {
      room -= block.length + 2;
      return room >= 0;
    });
  const omitted = entries.length - shown.length;
  return [`### ${title} (${entries.length})`, ...shown, ...(omitted ? [`${omitted} more are left out.`] : [])];
}

const findingText = (finding: VerifyFinding): string =>
  [findingLine(finding), groupLine(finding), finding.hint].filter(Boolean).join('\n');
const defectText = (defect: Defect): string => `${defectLine(defect)}\n${defect.hint}`;

function reportBlocks(outcome: Reportable): string[] {
  if ('refusal' in outcome) {
    return [`## ${MARKS.unverified} Looksee: unverified`, 'Nothing was checked.', fenced(defectText(outcome.refusal))];
  }
  const { verdict, duration_ms, head, base, run_id, findings, defects, warnings = [] } = outcome;
  const failures = findings.filter(({ blocking }) => blocking);
  const accepted = findings.filter((finding) => finding.accepted);
  const notes = findings.filter((finding) => !finding.blocking && !finding.accepted);
  const ownWord = (outcome.criteria ?? []).filter(({ by }) => by === 'caller');
  return [
    `## ${MARKS[verdict]} Looksee: ${verdict}`,
    `Checked ${checkedFlows(outcome)} in ${(duration_ms / 1000).toFixed(1)} s.`,
    ...coverageLines(outcome.coverage),
    ...section('Failures', failures.map(findingText)),
    ...section('Not checked', defects.map(defectText)),
    ...section('Accepted as intended', accepted.map(findingText)),
    ...section(
      "Criteria with only the caller's own word",
      ownWord.map(({ criterion, verdict }) => `${verdict}: ${criterion}`),
    ),
    ...section('Notes', notes.map(findingText)),
    ...section('No part of the app', outsideLines(outcome.coverage)),
    ...section('Warnings', warnings),
    '### Run',
    fenced([run_id, head && `head: ${head}`, base && `base: ${base}`].filter(Boolean).join('\n')),
  ];
}

export function markdownReport(outcome: Reportable): string {
  return `${reportBlocks(outcome).join('\n\n')}\n`;
}
