import type { Flow } from '../../../core/config.ts';
import type { Step } from '../../../core/steps.ts';
import type { ControlMove } from './moves.ts';

/** Where a path begins: on a route, or where a flow ends. */
export interface PathStart extends Pick<Flow, 'useState' | 'mocks' | 'dialog'> {
  label: string;
  steps: Step[];
  /** Where its flow ended. */
  route?: string;
}

export interface SearchPath {
  start: PathStart;
  moves: ControlMove[];
}

/** The page is at rest before each step, so a control that is not there by then is not coming. */
const STEP_MS = 3000;

export const visit = (url: string, useState?: string): PathStart => ({
  label: url,
  steps: [{ action: 'navigate', url }],
  useState,
});

export const labelOf = ({ start, moves }: SearchPath): string =>
  [start.label, ...moves.map(({ label }) => label)].join(' → ');

export const actsOf = ({ moves }: SearchPath): ControlMove['acts'] => moves.flatMap(({ acts }) => acts);

/** The path as a flow in which a control that one side lacks is passed over. */
export function pathAsFlow(path: SearchPath, { byPosition = false } = {}): Flow {
  const { steps, useState, mocks, dialog } = path.start;
  const tried = actsOf(path).map(({ step, on }) => ({
    ...step,
    selector: byPosition ? on.position : on.selector,
    optional: true,
    timeout: STEP_MS,
  }));
  return {
    useState,
    mocks,
    dialog,
    id: labelOf(path),
    steps: [...steps, ...tried],
    assertions: [{ type: 'page_loaded' }],
  };
}

/** The path that `pathAsFlow` made this flow of, as far as it takes to play it again. */
export const pathOf = ({ id = '', steps = [], useState, mocks, dialog }: Flow): SearchPath => ({
  start: { label: id, steps, useState, mocks, dialog },
  moves: [],
});
