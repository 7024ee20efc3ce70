/** Below this, a judgement is a reason to ask a person, not a verdict. */
export const LEAST_CONFIDENCE = 0.7;

export interface VisualChoice {
  enabled: boolean;
  decidedBy: 'flag' | 'criteria' | 'project' | 'user' | 'default';
}

/** What a model made of one criterion. */
export interface Judgement {
  criterion: string;
  /** Absent for a criterion of the whole run. */
  flow?: string;
  viewport?: string;
  verdict: 'pass' | 'fail' | 'not_testable' | 'unjudged';
  confidence?: number;
  reasoning?: string;
  /** What the author should change. */
  feedback?: string;
  /** Set when it is an earlier run's judgement of the same inputs. */
  reused?: boolean;
}

/** What the user asked for, and how the change measures up to it. */
export interface Intent {
  asked: string[];
  /** How many requests, between the first and the latest, were left out. */
  omitted?: number;
  /** Absent where no model looked. */
  readings?: { reading: string; intended: boolean; reason: string }[];
  missing?: string[];
}

export interface AiSummary {
  likely_root_cause: string;
  evidence: string[];
  suggested_fix: string;
  confidence: number;
  model: string;
  generated_at: string;
}

export interface ModelUsage {
  model: string;
  calls: number;
  input_tokens: number;
  output_tokens: number;
}
