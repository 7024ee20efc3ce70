import type { Assertion } from '../../../core/assertions.ts';
import type { Flow } from '../../../core/config.ts';
import type { PageControls } from '../../../core/control.ts';
import type { Step } from '../../../core/steps.ts';
import type { ControlAction } from '../forms/fill-form.ts';
import type { ControlMove } from './moves.ts';

/** Where a path begins: on a route, or where a flow ends. */
export interface PathStart extends Pick<Flow, 'useState' | 'saveState' | 'mocks' | 'dialog'> {
  label: string;
  steps: Step[];
  /** Where its flow ended. */
  route?: string;
  /** The account that it is signed in to, if `verify` has done that. */
  user?: string;
  /** What it stores in the browser stays out of the login that it starts from. */
  keepsLogin?: boolean;
}

export interface SearchPath {
  start: PathStart;
  moves: ControlMove[];
  /** It ends on a refusal or a missing page, which is compared like any other. */
  endsRefused?: boolean;
  /** The click that opens the item which its moves have made. */
  thenClicks?: ControlAction[];
  /** The routes that are opened after its moves, where what they stored may show. */
  thenOpens?: string[];
}

/** A path that may be tried. */
export interface PathCandidate {
  path: SearchPath;
  /** The page on which its last move is made. */
  from?: PageControls;
  /** The same control has been tried, on a page that was in another state. */
  isRepeat?: boolean;
  /** It makes an item, and goes back to a form that had none to choose from. */
  mayHaveChoices?: boolean;
  /** It does something wrong on purpose, and is tried only if the code that has not run has one of these words. */
  answeredBy?: string[];
}

/** The page is at rest before each step, so a control that is not there by then is not coming. */
const STEP_MS = 3000;

export const visit = (url: string, { useState, user }: Pick<PathStart, 'useState' | 'user'> = {}): PathStart => ({
  label: user ? `as ${user}: ${url}` : url,
  steps: [{ action: 'navigate', url }],
  useState,
  user,
});

export const pathTo = (start: PathStart): SearchPath => ({ start, moves: [] });

export const labelOf = ({ start, moves }: SearchPath): string =>
  [start.label, ...moves.map(({ label }) => label)].join(' → ');

export const actsOf = ({ moves }: SearchPath): ControlAction[] => moves.flatMap(({ acts }) => acts);

/** The step as one that is passed over where its control is missing. */
export const tentative = (step: Step): Step =>
  step.action === 'navigate' ? step : { timeout: STEP_MS, ...step, optional: true };

/** Undoes `tentative`. */
export function required(step: Step): Step {
  const { timeout, optional, ...rest } = step;
  return optional && timeout === STEP_MS ? (rest as Step) : step;
}

export const routeOf = ({ steps: [first] }: PathStart): string =>
  (first?.action === 'navigate' && (first.url ?? first.value)) || '';

/** Beside an assertion that holds on any page, only an error screen or a server's error fails a flow. */
export const assertionsOf = ({ endsRefused }: SearchPath): Assertion[] => [
  endsRefused ? { type: 'selector_count', selector: ':root', count: 1 } : { type: 'page_loaded' },
];

/** The path as a flow in which a control that one side lacks is passed over. */
export function pathAsFlow(path: SearchPath, { byPosition = false } = {}): Flow {
  const { steps, useState, saveState, mocks, dialog, user, keepsLogin } = path.start;
  const acts = [...actsOf(path), ...(path.thenClicks ?? [])];
  const tried = acts.map(({ step, on }) => (byPosition && on ? { ...step, selector: on.position } : step));
  return {
    useState,
    saveState,
    // Each path finds the account as signing in left it, whatever the path before has stored in the browser.
    refreshState: user || keepsLogin ? false : undefined,
    mocks,
    dialog,
    id: labelOf(path),
    steps: [...steps, ...tried.map(tentative), ...(path.thenOpens ?? []).flatMap((route) => visit(route).steps)],
    // A page may be gone with the item that was deleted.
    assertions: assertionsOf({
      ...path,
      endsRefused: path.endsRefused || Boolean(path.thenOpens?.length || path.thenClicks?.length),
    }),
  };
}

/** The path that `pathAsFlow` made this flow of, as far as it takes to play it again. */
export const pathOf = ({ id = '', steps = [], useState, saveState, mocks, dialog }: Flow): SearchPath =>
  pathTo({ label: id, steps, useState, saveState, mocks, dialog });

/** The steps, followed by what was improvised on the page where they end. */
export const withActs = (steps: Step[], acts: { step: Step }[]): Step[] => [
  ...steps,
  ...acts.map(({ step }) => tentative(step)),
];
