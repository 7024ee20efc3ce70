import type { Attempt } from '../../core/attempt.ts';
import type { FixRecord } from '../../core/fix.ts';
import { clip, oneLine } from '../../core/text.ts';
import { fenced } from '../../report/markdown.ts';
import type { FailureToFix } from '../fix/failure.ts';

/** With the other sections, it stays under the 65,536 characters that GitHub allows. */
const DIFF_CHARACTERS = 40_000;

export const markerOf = ({ signature }: FailureToFix): string => `<!-- looksee fix ${signature} -->`;

/** For a title or a commit's message, which have no fences: GitHub must close, notify and skip nothing because of it. */
export function inert(text: string): string {
  return text
    .replace(/(#|\bGH-|\/(?:issues|pull)\/)(?=\d)/gi, '$1 ')
    .replace(/(?<![\w.])@(?=\w)/g, '@ ')
    .replace(/\[((?:skip|no)[ -](?:ci|actions)|(?:ci|actions)[ -]skip)\]/gi, '($1)')
    .replace(/^(skip-checks|[\w-]+-by):/gim, '$1 -');
}

interface PullRequestEvidence {
  diff: string;
  /** Addresses, by the names of the pictures. */
  screens: Record<string, string>;
  isSnapshot: boolean;
}

/** What a reviewer must not miss comes first. All text from a page or a model is fenced. */
export function pullRequestText(
  failure: FailureToFix,
  { attempts }: FixRecord,
  { diff, screens, isSnapshot }: PullRequestEvidence,
): string {
  const { expectationChanges, outcome, analysis, summary, feedback = '', runId, by } = attempts.at(-1) as Attempt;
  const { stepName, error } = failure.failureCase.failure;
  const earlier = attempts
    .slice(0, -1)
    .map((one) => `${one.number}. ${one.outcome}: ${clip(oneLine(one.feedback ?? ''), 300)}`);
  const pictures = ['before', 'after'].flatMap((name) =>
    screens[`${name}.png`]
      ? `**${name === 'before' ? 'Before' : 'After'}**\n\n![The page ${name} the fix](${screens[`${name}.png`]})`
      : [],
  );
  const blocks = [
    expectationChanges && [
      '**This fix changes expectations: an expected value differs.** See that the new behaviour is meant.',
      fenced(expectationChanges.join('\n')),
    ],
    outcome === 'flaky' && '**This fix is flaky: it passed only on a retry.**',
    isSnapshot && '**This branch also holds work that had not been pushed.** The fix is its last commit.',
    '## Failure',
    fenced(`${stepName}\n${error.message}`),
    '## Cause',
    `\`${analysis?.causeType ?? 'unknown'}\`, ${by === 'rule' ? 'found by rule, with no model' : "in the agent's own words"}:`,
    fenced([...new Set([analysis?.explanation, summary])].filter(Boolean).join('\n\n')),
    '## Diff',
    fenced(diff.trimEnd(), 'diff', DIFF_CHARACTERS),
    '## Validation',
    `Attempt ${attempts.length} passed a fresh run in a clean checkout of these files${runId ? ` (\`${runId}\`)` : ''}.`,
    fenced(feedback),
    earlier.length > 0 && ['Earlier attempts, which were reverted:', fenced(earlier.join('\n'))],
    pictures.length > 0 && ['## Screens', ...pictures],
    markerOf(failure),
  ];
  return `${blocks.flat().filter(Boolean).join('\n\n')}\n`;
}
