import type { ElementFingerprint } from '../../../core/capture.ts';
import { checkedState, fieldOf, fieldType, valuesOf, whyDisabled } from './controls.ts';
import { type MessageKind, messageKind } from './message.ts';
import { animationsOn, remainingMs } from './motion.ts';
import { CONTROLS, elementFingerprint, excerptOf } from './naming.ts';
import { isBrokenPicture } from './paint.ts';
import { aimAt, type ClickTarget, whyShutOff } from './reach.ts';
import { scrollToJudge } from './scrolling.ts';
import { type ElementObstacle, isBareIconLink, whyUnseen } from './sight.ts';
import { containsElement, parentOf, squeeze } from './tree.ts';

/** What the caller means to do with the element. */
export type ElementUse = 'see' | 'read' | 'hover' | 'click' | 'keys' | 'attach';

export interface ExamineOptions {
  use: ElementUse;
  /** The text that the target is given by. A button that says just that is meant before any other match. */
  text?: string;
  attribute?: string;
}

export interface ElementReport extends ClickTarget {
  /** Which match this is. */
  index: number;
  /** The same number for as long as the target means the same element. */
  identity: number;
  /** The pointer goes to the field's label, because the field itself is styled away. */
  viaLabel?: boolean;
  /** An animation is moving, hiding or revealing it. */
  motion?: 'finite' | 'endless';
  fingerprint: ElementFingerprint;
  excerpt: string;
  kind: MessageKind;
  disabled?: string;
  fieldType?: string;
  readOnly: boolean;
  checked?: boolean;
  values?: string[];
  options?: { value: string; label: string; disabled: boolean }[];
  attribute?: string | null;
}

const MOST_TRIED = 500;

const identities = new WeakMap<Element, number>();

function identityOf(element: Element): number {
  if (!identities.has(element)) identities.set(element, Math.random());
  return identities.get(element) as number;
}

export function visibleLabel(field: Element): Element | undefined {
  return [...((field as HTMLInputElement).labels ?? [])].find((label) => !whyUnseen(label));
}

/** Styled checkboxes and menus hide the real field under a picture of one, and editors do so with their text area. */
function isStyledAway(element: Element, obstacle: ElementObstacle): boolean {
  if (!element.matches('[type=checkbox], [type=radio], [type=file], [type=range], select, [role=combobox]')) {
    return false;
  }
  const parent = parentOf(element);
  const liesOverPicture = obstacle.kind !== 'hidden' && parent !== null && parent !== document.body;
  return Boolean(visibleLabel(element)) || (liesOverPicture && !whyUnseen(parent));
}

function whyUnavailable(element: Element, use: ElementUse): ElementObstacle | undefined {
  if (use === 'see' && isBrokenPicture(element)) {
    return whyUnseen(element) ?? { kind: 'hidden', reason: 'its picture did not load' };
  }
  const isMeantUnseen =
    use === 'attach' ||
    (use === 'keys' && isBareIconLink(element)) ||
    (use === 'read' && element.matches('input[type=hidden]'));
  const obstacle = isMeantUnseen ? undefined : whyUnseen(element);
  return obstacle && (use === 'see' || !isStyledAway(element, obstacle)) ? obstacle : undefined;
}

function choose(matches: Element[], { use, text }: ExamineOptions): Element | undefined {
  const isActing = use === 'click' || use === 'keys' || use === 'hover';
  const modal =
    isActing && [...document.querySelectorAll(':modal, [aria-modal=true]')].findLast((one) => !whyUnseen(one));
  const isControl = (one: Element) => !text || one.closest(`${CONTROLS}, label`) !== null;
  const saysJustThat = (one: Element) => squeeze(one.textContent ?? '').toLowerCase() === text?.toLowerCase();
  const tried = matches.slice(0, MOST_TRIED);
  if (text) tried.sort((one, other) => Number(saysJustThat(other)) - Number(saysJustThat(one)));
  const ranked = [
    ...(modal ? tried.filter((one) => containsElement(modal, one) && isControl(one)) : []),
    ...tried.filter(isControl),
    ...tried.filter((one) => !isControl(one)),
  ];
  // A control that shows only under the pointer comes before a later one that the pointer happens to be near.
  const mayShowOnHover = (obstacle?: ElementObstacle) => use === 'click' && obstacle?.kind === 'transparent';
  const usable = ranked.find((one) => !whyUnavailable(one, use));
  const [first] = ranked;
  if (first && usable && first !== usable && mayShowOnHover(whyUnseen(first)) && !aimAt(first).obstacle) return first;
  return usable ?? ranked.find((one) => one.checkVisibility()) ?? first;
}

function approach(element: Element, use: ElementUse): ClickTarget & Pick<ElementReport, 'viaLabel'> {
  const obstacle = whyUnavailable(element, use);
  const isActing = use !== 'see' && use !== 'read';
  if (isActing && obstacle?.kind === 'transparent') aimAt(element);
  if (!isActing || (obstacle && obstacle.kind !== 'covered')) return { obstacle };
  const disabled = use === 'hover' ? undefined : whyDisabled(element);
  if (disabled) return { obstacle: { kind: 'disabled', reason: disabled } };
  if (use === 'attach') return {};
  if (use === 'keys') return { obstacle: whyUnseen(element) && !obstacle ? undefined : whyShutOff(element) };
  const aim = aimAt(element);
  const label = aim.obstacle && element.matches('[type=checkbox], [type=radio]') && visibleLabel(element);
  return label ? { ...aimAt(label), viaLabel: true } : aim;
}

function report(element: Element, index: number, { use, attribute }: ExamineOptions): ElementReport {
  const field = fieldOf(element);
  const animations = animationsOn(element).map(remainingMs);
  return {
    index,
    identity: identityOf(element),
    ...approach(element, use),
    motion: animations.length === 0 ? undefined : animations.some(Number.isFinite) ? 'finite' : 'endless',
    fingerprint: elementFingerprint(element),
    excerpt: excerptOf(element),
    kind: messageKind(element),
    disabled: whyDisabled(element),
    fieldType: fieldType(field),
    readOnly: field.matches('[readonly]'),
    checked: checkedState(field),
    values: valuesOf(field),
    options:
      field instanceof HTMLSelectElement
        ? [...field.options].map((one) => ({ value: one.value, label: one.label, disabled: one.matches(':disabled') }))
        : undefined,
    attribute: attribute === undefined ? undefined : element.getAttribute(attribute),
  };
}

/** The match that a person would take for the target, and whatever keeps them from using it. */
export function examine(matches: Element[], options: ExamineOptions): { count: number; chosen?: ElementReport } {
  const element = choose(matches, options);
  if (element && options.use !== 'attach') scrollToJudge(element);
  return { count: matches.length, chosen: element && report(element, matches.indexOf(element), options) };
}
