// What people get wrong. An app has code for each, which no well-behaved path runs.
import type { Step } from '../../../core/steps.ts';
import { WRONG_PASSWORD } from '../forms/sample-values.ts';
import { underHome } from '../plan/crawl.ts';
import { actsOf, type PathStart, pathTo, type SearchPath, visit } from './path.ts';
import type { PathCandidate } from './path-queue.ts';

export function missingPage([home]: string[]): PathCandidate {
  const [, route = '/'] = underHome(['/', '/no/such-page'], home);
  return { path: pathTo(visit(route)), answeredBy: ['404', 'not found', 'not-found', 'notfound', 'error'] };
}

/** `signIn` has the steps that let an account in. */
export function wrongPassword(signIn: PathStart, password: string): PathCandidate {
  const at = signIn.steps.findLastIndex((step) => step.action === 'type' && step.value === password);
  const steps = signIn.steps.map((step, index) => (index === at ? ({ ...step, value: WRONG_PASSWORD } as Step) : step));
  return { path: pathTo({ label: `${signIn.label} with a wrong password`, steps }), answeredBy: ['password'] };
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
