import type { Assertion } from './assertions.ts';
import type { Step } from './steps.ts';

/** What an explorer knows before a turn. */
export interface ExplorerView {
  /** The page, as `look` outlines it. */
  page: object;
  /** What was tried so far, and how it went. */
  history: string[];
  turnsLeft: number;
}

export type ExplorerMove =
  | { kind: 'step'; step: Step; variables: string[] }
  | { kind: 'done'; assertions: Assertion[] }
  | { kind: 'fail'; reason: string }
  /** The move may not be made, and the next turn is told why. */
  | { kind: 'refused'; reason: string };

export interface Explorer {
  next(situation: ExplorerView): Promise<ExplorerMove>;
  /** Told when its latest step was carried out, or its assertions held. */
  confirm(): void;
}
