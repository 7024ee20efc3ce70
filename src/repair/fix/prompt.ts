import jsonc from 'jsonc-parser';
import { UNTRUSTED_RULE, untrusted } from '../../ai/prompt.ts';
import { CAUSE_TYPES, type CauseType, type FailureAnalysis } from '../../core/attempt.ts';
import type { FailureArtifacts, FailureCase } from '../../core/failure-case.ts';
import { clip, plainText } from '../../core/text.ts';
import type { Redactor } from '../../host/redactor.ts';

export interface PreviousAttempt {
  analysis: string;
  fix: string;
  result: string;
}

export function fixingRules(mayChangeExpectations: boolean): string {
  return [
    'You repair a failing browser check. Find the cause, in the app or in the check, and make the smallest edit that mends it.',
    'If the app is wrong, fix the app. If the app was changed on purpose, bring the selectors, waits or steps of the check up to date.',
    'These are refused, whatever the run then says: removing, skipping, rewriting or loosening a check; catching, excluding, mocking or masking an error; adding retries; editing how the app is started or the checks are run; special-casing the test in the app.',
    mayChangeExpectations
      ? 'You may change an expected value if the new behaviour is plainly meant. Never make it vaguer.'
      : 'You may not change an expected value. If only that would help, change nothing and say so.',
    'Do not commit. When you stop, your edits are validated by a fresh run, and only that run counts.',
    UNTRUSTED_RULE,
    `End with these three lines:\nCause: one of ${CAUSE_TYPES.join(', ')}\nAnalysis: why it failed\nFix: what you changed`,
  ].join('\n\n');
}

/** Styles and scripts fill most of a page's source, and say nothing of its elements. */
const withoutCode = (dom: string): string => dom.replace(/<(script|style|svg)\b[\s\S]*?(?:<\/\1>|$)/gi, '<$1/>');

export function fixingPrompt(
  { script, failure }: FailureCase,
  { dom, consoleLogs }: FailureArtifacts,
  previous: PreviousAttempt[],
  redactor: Redactor,
): string {
  // A secret is taken out before the text is cut, or half of it would stay.
  const fence = (label: string, data: unknown, most: number) => {
    const shorten = (_: string, value: unknown) =>
      typeof value === 'string' ? clip(redactor.redact(value), most) : value;
    return untrusted(label, JSON.parse(JSON.stringify(data, shorten)));
  };
  return [
    'Fix this failure.',
    fence('the failure', { script: { name: script.name, path: script.path }, ...failure, artifacts: undefined }, 6000),
    dom && fence('the page when it failed', withoutCode(dom), 40_000),
    consoleLogs && fence('its console', consoleLogs, 8000),
    previous.length > 0 && 'Earlier attempts did not hold. Do not repeat them.',
    previous.length > 0 && fence('earlier attempts', previous, 6000),
  ]
    .filter(Boolean)
    .join('\n\n');
}

/** The cause and the fix that an agent's last words name, in the lines that it was asked for or as JSON. */
export function accountIn(words: string): { analysis: FailureAnalysis; summary: string } {
  const text = plainText(words).trim();
  const json = jsonc.parse(text.slice(Math.max(0, text.indexOf('{'))));
  const given = (value: unknown) => (typeof value === 'string' && value.trim()) || undefined;
  const line = (label: string) =>
    new RegExp(
      `^[*_#\\s-]*${label}[*_]*:[*_\\s]*([^]*?)(?=^[*_#\\s-]*(?:Cause|Analysis|Fix)[*_]*:|(?![^]))`,
      'im',
    ).exec(text)?.[1];
  const causeIn = (part = '') =>
    new RegExp(CAUSE_TYPES.join('|').replaceAll('_', '[_ ]')).exec(part.toLowerCase())?.[0].replaceAll(' ', '_') as
      | CauseType
      | undefined;
  const explanation = given(line('Analysis')) ?? given(json?.analysis?.explanation ?? json?.explanation) ?? text;
  const summary = given(line('Fix')) ?? given(json?.proposedFix?.explanation ?? json?.fix) ?? explanation;
  const causeType = causeIn(line('Cause')) ?? causeIn(text.match(/\w+_\w+/g)?.join()) ?? causeIn(text) ?? 'unknown';
  return { analysis: { causeType, explanation: clip(explanation, 2000) }, summary: clip(summary, 2000) };
}
