// A path that makes an item is played many times: on the data that other tries have left, and then on fresh data.
import type { Control, PageControls } from '../../../core/control.ts';
import { withoutNumbers } from '../../../core/random-ids.ts';
import type { Step } from '../../../core/steps.ts';
import { escapeRegExp } from '../../../core/text.ts';
import { addressMayWrite } from '../../../core/writes.ts';
import { actOn, type ControlAction } from '../forms/fill-form.ts';
import { BY_TYPE, sampleValue } from '../forms/sample-values.ts';
import { type ControlMove, isSpellable } from './moves.ts';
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

/** A form that is refused comes back with what was typed, in whatever language it complains. */
export const cameBack = ({ acts, madeOn }: ControlMove, { route, controls }: PageControls): boolean =>
  withoutNumbers(route) === withoutNumbers(madeOn) &&
  acts.every(
    ({ step, on }) =>
      step.action !== 'type' || controls.some(({ selector, isBlank }) => selector === on?.selector && !isBlank),
  );

/** The item gets another number each time, so a control is sought by its place, and an option by the name that it was given. */
export function withoutItemNumbers(page: PageControls, path: SearchPath): PageControls {
  const isNumbered = ({ selector, rules }: Control) => !rules && /^(?!role=).*\d/.test(selector);
  const typed = actsOf(path).flatMap((act) => freeText(act) ?? []);
  const nameIn = (label = '') => (typed.some((text) => label.includes(text)) ? label : undefined);
  const byLabel = (one: Control): Control => ({
    ...one,
    values: one.values?.map((value, at) => nameIn(one.labels?.[at]) ?? value),
  });
  return {
    ...page,
    controls: page.controls.map((one) => (isNumbered(one) ? { ...one, selector: one.position } : byLabel(one))),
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
    const chosen = act.step.action === 'select_option' && { value: act.step.value?.replace(spelt, numbered) };
    const changes = value
      ? { value: numbered(value) }
      : chosen || (selector && { selector: selector.replace(spelt, numbered) });
    return { ...act, step: { ...act.step, ...changes } as Step };
  };
  return { ...path, moves: path.moves.map((move) => ({ ...move, acts: move.acts.map(renamed) })) };
}

/** Such a form is about an account, and makes nothing that other pages would list. */
export const typesPassword = (move?: ControlMove): boolean =>
  Boolean(move?.acts.some(({ on }) => on?.kind === 'password'));

/** Whether a move fills in a form that was empty, and is no search and no form for an account. */
export function mayMakeItem(move: ControlMove): boolean {
  const fields = move.acts.flatMap(({ step, on }) => (step.action === 'type' && on) || []);
  const isOfItem = (field: Control) => field.isBlank && sampleValue(field) !== BY_TYPE.search;
  return move.sendsForm && move.rarity === 0 && !typesPassword(move) && fields.length > 0 && fields.every(isOfItem);
}

/** The link that bears a name which the last move has typed. */
function linkToItem({ path, page }: TriedPath): ControlAction[] {
  const typed = path.moves.at(-1)?.acts.flatMap((act) => freeText(act) ?? []) ?? [];
  const link = (page ? withoutItemNumbers(page, path).controls : []).find(
    ({ href, name, isSizeless }) => href && !isSizeless && typed.includes(name) && !addressMayWrite(href),
  );
  return link && isSpellable(link) ? [actOn(link, { action: 'click' })] : [];
}

/**
 * A handler that stores nothing, or the wrong thing, may answer as before. The item's own page shows the difference, as
 * do the pages on the way to it.
 */
export function withSecondLook(tried: TriedPath): TriedPath {
  const { path, writes, isWhole, hasTrouble, endsSession } = tried;
  if (!writes || !isWhole || hasTrouble || endsSession) return tried;
  const isLasting = (route: string) => !/\d/.test(route) && !addressMayWrite(route);
  const routes = [...new Set(path.thenOpens ?? path.moves.map(({ madeOn }) => madeOn))].filter(isLasting);
  return { ...tried, path: { ...path, thenClicks: linkToItem(tried), thenOpens: routes.slice(-MOST_OPENED) } };
}
