import type { HealedSelector } from '../core/healing.ts';
import type { Intent, Judgement, ModelUsage } from '../core/judgement.ts';
import type { Run } from '../core/run.ts';
import { clip } from '../core/text.ts';

/** What `run` and `verify` both say of a model's part in them. Each key is absent where there was none. */
export interface ModelResults {
  /** Whether the judge was on. */
  visual?: 'on' | 'off';
  criteria?: Judgement[];
  intent?: Intent;
  healed?: HealedSelector[];
  ai_usage?: ModelUsage;
}

const SHOWN_REQUESTS = 3;

/** The result's limit is in bytes, and a character takes up to four. */
function clipBytes(text: string, most: number): string {
  let length = most;
  while (Buffer.byteLength(clip(text, length)) > most + 2) length = Math.floor(length * 0.9);
  return clip(text, length);
}

/** `show` has the whole of what was asked. */
function briefly({ asked, omitted = 0, readings, missing }: Intent): Intent {
  const shown = asked.length > SHOWN_REQUESTS ? [...asked.slice(0, 1), ...asked.slice(1 - SHOWN_REQUESTS)] : asked;
  return {
    asked: shown.map((request) => clipBytes(request, 200)),
    omitted: omitted + asked.length - shown.length || undefined,
    readings: readings?.slice(0, 8).map(({ reading, intended, reason }) => ({
      reading: clipBytes(reading, 100),
      intended,
      reason: clipBytes(reason, 100),
    })),
    missing: missing?.slice(0, 5).map((one) => clipBytes(one, 150)),
  };
}

export function modelResults({ visual, judgements, intent, healed, modelUsage }: Run): ModelResults {
  return {
    visual: visual && (visual.enabled || judgements) ? (visual.enabled ? 'on' : 'off') : undefined,
    criteria: judgements?.map(({ reasoning, feedback, ...judgement }) => ({
      ...judgement,
      criterion: clipBytes(judgement.criterion, 400),
      reasoning: reasoning && clipBytes(reasoning, 400),
      feedback: feedback && clipBytes(feedback, 400),
    })),
    intent: intent && briefly(intent),
    healed,
    ai_usage: modelUsage,
  };
}
