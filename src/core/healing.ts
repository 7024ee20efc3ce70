import type { ElementFingerprint } from './capture.ts';
import type { PlannedFlow } from './plan.ts';
import type { ElementTarget } from './target.ts';

/** An element on show that a lost selector might have meant. */
export interface HealCandidate {
  fingerprint: ElementFingerprint;
  /** Its id, test id and form name. */
  handles: string[];
  /** An input's type, `textarea`, `select` or `editable`. */
  fieldType?: string;
  isControl: boolean;
}

/** A step or an assertion whose target matches nothing. */
export interface LostTarget {
  flow: PlannedFlow;
  list: 'steps' | 'assertions';
  index: number;
  /** The step's action, or the assertion's type. */
  use: string;
  target: ElementTarget;
  candidates: HealCandidate[];
}

export interface HealMatch {
  /** Among the lost target's candidates. */
  index: number;
  by: 'rule' | 'model';
  reason: string;
}

export interface Healer {
  /** Undefined unless exactly one candidate is of the same kind and meaning. */
  match(lost: LostTarget): Promise<HealMatch | undefined>;
}

export interface Healing extends Pick<LostTarget, 'list' | 'index'>, Omit<HealMatch, 'index'> {
  from: string;
  to: string;
}

/** A healing as results show it, with the edit that makes it permanent. */
export interface HealedSelector extends Omit<Healing, 'list' | 'index'> {
  flow: string;
  edit: { path: string; value: string; remove?: string[] };
  written?: boolean;
}
