import { z } from 'zod';
import type { HealMatch, LostTarget } from '../core/healing.ts';
import { LEAST_CONFIDENCE } from '../core/judgement.ts';
import { describeStepTarget } from '../core/steps.ts';
import { describeTarget } from '../core/target.ts';
import { clip, oneLine } from '../core/text.ts';
import { type ElementClues, eligible } from './heal-rules.ts';
import type { Model } from './model.ts';
import { confidence, UNTRUSTED_RULE, untrusted } from './prompt.ts';

const MOST_OFFERED = 60;
const NONE = 'none';
const SYSTEM = `A browser check looks for an element by a selector that no longer matches. Say which candidate is that same element, renamed.
It must be of the same kind and have the same meaning. If none is, or more than one could be, answer "${NONE}": the element may really be gone.
${UNTRUSTED_RULE}`;

/** Asks a model, which can only choose among the candidates that the rules allow. */
export async function matchByModel(
  model: Model,
  lost: LostTarget,
  clues: ElementClues,
): Promise<HealMatch | undefined> {
  const offered = eligible(lost, clues).slice(0, MOST_OFFERED);
  if (offered.length === 0) return undefined;
  const names = offered.map((_, position) => `candidate_${position + 1}`);
  const candidates = offered.map((index, position) => {
    const { fingerprint, handles } = lost.candidates[index] ?? {};
    return {
      id: names[position],
      role: fingerprint?.role,
      name: fingerprint?.name,
      within: fingerprint?.path,
      handles,
    };
  });
  const { role, name, path } = clues.remembered ?? {};
  const sought = {
    flow: lost.flow.label,
    steps: lost.flow.steps.slice(0, 30).map((step) => `${step.action} ${describeStepTarget(step)}`),
    lost: `${lost.use} ${describeTarget(lost.target)}`,
    alias: clues.alias,
    atTheLastGreenRun: clues.remembered && { role, name, within: path },
  };
  const schema = z.object({ reason: z.string(), choice: z.enum([...names, NONE]), confidence });
  const answer = await model.ask({
    system: SYSTEM,
    parts: [untrusted('the check', sought), untrusted('candidates', candidates)],
    schema,
  });
  const index = offered[names.indexOf(answer.choice)];
  if (index === undefined || answer.confidence < LEAST_CONFIDENCE) return undefined;
  return { index, by: 'model', reason: clip(oneLine(answer.reason), 160) };
}
