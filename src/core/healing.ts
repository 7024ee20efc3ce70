import type { ElementFingerprint, Healing } from './capture.ts';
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
export interface LostTarget extends Pick<Healing, 'list' | 'index'> {
  flow: PlannedFlow;
  /** The step's action, or the assertion's type. */
  use: string;
  target: ElementTarget;
  candidates: HealCandidate[];
}

export interface HealMatch extends Pick<Healing, 'by' | 'reason'> {
  /** Among the lost target's candidates. */
  index: number;
}

export interface Healer {
  /** Undefined unless exactly one candidate is of the same kind and meaning. */
  match(lost: LostTarget): Promise<HealMatch | undefined>;
}

/** A healing as results show it, with the edit that makes it permanent. */
export interface HealedSelector extends Omit<Healing, 'list' | 'index'> {
  flow: string;
  edit: { path: string; value: string; remove?: string[] };
  written?: boolean;
}
