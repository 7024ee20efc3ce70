// What people get wrong. An app has code for each, which no well-behaved path runs.
import type { Control } from '../../../core/control.ts';
import { hasRandomId } from '../../../core/random-ids.ts';
import type { Step } from '../../../core/steps.ts';
import { addressMayWrite } from '../../../core/writes.ts';
import { type ControlAction, fill } from '../forms/fill-form.ts';
import { WRONG_PASSWORD } from '../forms/sample-values.ts';
import { underHome } from '../plan/crawl.ts';
import { actsOf, type PathCandidate, type PathStart, pathTo, type SearchPath, visit } from './path.ts';

const SAYS_MISSING = ['404', 'not found', 'not-found', 'notfound'];
/** What apps call the box in which they complain, and its style. */
const NAMES_A_COMPLAINT = [
  'flash',
  'alert',
  'alert-danger',
  'error',
  'errors',
  'errorlist',
  'error-message',
  'invalid',
  'invalid-feedback',
];

/** A space gets past the browser's own check of a required field, and so to the app's. */
const WRONG_VALUES = [
  {
    name: 'blank',
    valueFor: ({ isBlank, rules }: Control) => (isBlank || rules?.isRequired ? ' ' : ''),
    answeredBy: ['required', 'empty', 'blank', 'trim', 'strip', ...NAMES_A_COMPLAINT],
  },
  { name: 'short', valueFor: () => 'x', answeredBy: ['length', 'len', 'strlen', 'short', 'at least'] },
];

export function missingPage([home]: string[]): PathCandidate {
  const [, route = '/'] = underHome(['/', '/no/such-page'], home);
  return { path: pathTo(visit(route)), answeredBy: [...SAYS_MISSING, 'error'] };
}

/** For the page of an item: that of one which does not exist. */
export function missingItem(route: string, start: PathStart): PathCandidate | undefined {
  const unknown = (part: string) => (hasRandomId(part) ? part.replace(/\w/g, '0') : part.replace(/^\d+$/, '999999'));
  const other = route.replace(/[^/?&=#]+/g, unknown);
  if (other === route || addressMayWrite(other)) return undefined;
  return { path: pathTo(visit(other, start)), answeredBy: [...SAYS_MISSING, 'exist'] };
}

/** For a path that ends by sending a form. */
export function withWrongValues({ start, moves }: SearchPath): PathCandidate[] {
  const move = moves.at(-1);
  const isFree = ({ step, on }: ControlAction) => step.action === 'type' && /^(?:text|password)/.test(on?.kind ?? '');
  if (!move?.sendsForm || move.rarity > 0 || !move.acts.some(isFree)) return [];
  return WRONG_VALUES.map(({ name, valueFor, answeredBy }) => {
    const acts = move.acts.map((act) => (act.on && isFree(act) ? fill(act.on, valueFor(act.on)) : act));
    const wrong = { ...move, label: `${move.label} with ${name} values`, acts, sendsForm: false };
    return { path: { start, moves: moves.with(-1, wrong) }, answeredBy };
  });
}

/** `signIn` has the steps that let an account in. */
export function wrongPassword(signIn: PathStart, password: string): PathCandidate {
  const at = signIn.steps.findLastIndex((step) => step.action === 'type' && step.value === password);
  const steps = signIn.steps.map((step, index) => (index === at ? ({ ...step, value: WRONG_PASSWORD } as Step) : step));
  return {
    path: pathTo({ label: `${signIn.label} with a wrong password`, steps }),
    answeredBy: ['password', ...NAMES_A_COMPLAINT],
  };
}

/** For a path that only sends a form. */
export function sentTwice(path: SearchPath): PathCandidate | undefined {
  const { start, moves } = path;
  const [move] = moves;
  if (!move?.sendsForm || moves.length > 1 || start.route) return undefined;
  const acts = [...start.steps.map((step) => ({ step })), ...actsOf(path)];
  return {
    path: { start, moves: [move, { ...move, label: 'do that again', acts, sendsForm: false }] },
    answeredBy: ['already', 'exists', 'taken', 'unique', 'duplicate'],
  };
}
