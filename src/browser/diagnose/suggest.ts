import type { SuggestedSelector } from '../../core/finding.ts';
import { namesIn, nameWords } from '../../core/names.ts';
import type { ElementTarget } from '../../core/target.ts';
import { likeness } from '../../core/text.ts';
import type { FlowContext } from '../flow/flow-context.ts';
import { askAbout } from '../inspect/locate.ts';

const LOWEST_SCORE = 0.45;

function score(sought: string, word: string): number {
  const [wanted, offered] = [nameWords(sought), nameWords(word)];
  const shared = wanted.filter((one) => offered.includes(one)).length;
  const byWords = (2 * shared) / Math.max(1, wanted.length + offered.length);
  return Math.max(likeness(wanted.join(''), offered.join('')), byWords * 0.95);
}

/** The selectors on the page that are nearest to a target that matched nothing. */
export async function suggestSelectors(ctx: FlowContext, lost: ElementTarget): Promise<SuggestedSelector[]> {
  const asked = await askAbout(ctx, { frame: lost.frame }, 'candidates');
  const names = namesIn(lost);
  const scored = (asked.ok ? asked.value.answer : [])
    .map((candidate) => ({ ...candidate, score: Math.max(0, ...names.map((name) => score(name, candidate.word))) }))
    .filter((one) => one.score >= LOWEST_SCORE)
    .sort((one, other) => other.score - one.score);
  const distinct = scored.filter(
    (one, index) => scored.findIndex(({ selector }) => selector === one.selector) === index,
  );
  return distinct.slice(0, 3).map(({ selector, score, by }) => ({
    selector: ctx.quote(selector, 200),
    score: Math.round(score * 100) / 100,
    reason: `similar ${by}`,
  }));
}
