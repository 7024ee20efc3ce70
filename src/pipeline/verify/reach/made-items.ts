// A path that makes an item is played many times: on the data that other tries have left, and then on fresh data.
import type { Control, PageControls } from '../../../core/control.ts';
import type { Step } from '../../../core/steps.ts';
import { escapeRegExp } from '../../../core/text.ts';
import { addressMayWrite } from '../../../core/writes.ts';
import type { ControlAction } from '../forms/fill-form.ts';
import { actsOf, type SearchPath } from './path.ts';
import type { TriedPath } from './scout.ts';

const MOST_OPENED = 2;

/** `before` is the page on which the move was made. A link that only sounds like a write leaves it as it was. */
export function lastMoveStored({ path, capture, page, lastWrite }: TriedPath, before?: PageControls): boolean {
  const move = path.moves.at(-1);
  const firstStep = move && capture?.steps.at(-move.acts.length);
  if (!firstStep || !lastWrite || lastWrite.at < firstStep.at) return false;
  return lastWrite.method !== 'GET' || page?.text.join() !== before?.text.join();
}

/** The item gets another number each time, so a control that is known by a number is sought by its place. */
export function withoutItemNumbers(page: PageControls): PageControls {
  const isNumbered = ({ selector, rules }: Control) => !rules && /^(?!role=).*\d/.test(selector);
  return {
    ...page,
    controls: page.controls.map((one) => (isNumbered(one) ? { ...one, selector: one.position } : one)),
  };
}

function freeText({ step, on }: ControlAction): string | undefined {
  const isFree = /^(?:text|textarea|email)$/.test(on?.kind ?? '') && !on?.rules?.pattern;
  return isFree && step.action === 'type' && /^[a-z][^:]{3,}$/i.test(step.value ?? '') ? step.value : undefined;
}

/** The path with a number in each name and address that it types, for an app that takes each only once. */
export function withOtherValues(path: SearchPath, serial: number): SearchPath {
  const typed = actsOf(path).flatMap((act) => freeText(act) ?? []);
  if (typed.length === 0) return path;
  const numbered = (value: string) => value.replace(/\d*(?=@|$)/, String(serial));
  const spelt = new RegExp(typed.map(escapeRegExp).join('|'), 'g');
  const renamed = (act: ControlAction): ControlAction => {
    const [value, { selector }] = [freeText(act), act.step as { selector?: string }];
    const changes = value ? { value: numbered(value) } : selector && { selector: selector.replace(spelt, numbered) };
    return { ...act, step: { ...act.step, ...changes } as Step };
  };
  return { ...path, moves: path.moves.map((move) => ({ ...move, acts: move.acts.map(renamed) })) };
}

/** A handler that no longer stores anything may answer as before. The pages on the way to it show the difference. */
export function withSecondLook(tried: TriedPath): TriedPath {
  const { path, writes, isWhole, hasTrouble, endsSession } = tried;
  if (!writes || !isWhole || hasTrouble || endsSession) return tried;
  const isLasting = (route: string) => !/\d/.test(route) && !addressMayWrite(route);
  const routes = [...new Set(path.moves.map(({ madeOn }) => madeOn))].filter(isLasting).slice(-MOST_OPENED);
  return routes.length > 0 ? { ...tried, path: { ...path, thenOpens: routes } } : tried;
}
