import { lineage } from './tree.ts';

/** `notice`: made to come and go. `content`: made to stay. `label` is a button's; it and `plain` could be either. */
export type MessageKind = 'notice' | 'content' | 'label' | 'plain';

const LIVE_REGION = '[role=alert], [role=status], [aria-live=polite], [aria-live=assertive], output';
const NOTICE_NAME = /toast|snack|flash|notif|notice|sonner/i;
const ROW = 'li, tr, [role=row], [role=listitem]';
const CONTENT = `${ROW}, h1, h2, dialog, [role=dialog]`;
const FIELD = 'input, select, textarea';

const isSmall = (one: Element) => (one.textContent?.length ?? 0) < 400 && one !== document.body;

/** A toast says so in its name, or floats over the page with little but its text. */
function isToast(one: Element, message: Element): boolean {
  if (NOTICE_NAME.test(['id', 'class', 'data-testid'].map((name) => one.getAttribute(name)).join(' '))) return true;
  const besides = (one.textContent?.trim().length ?? 0) - (message.textContent?.trim().length ?? 0);
  const isFurniture = one.matches('header, nav, footer, aside, dialog, [role=dialog]') || one.querySelector(FIELD);
  return getComputedStyle(one).position === 'fixed' && besides < 20 && !isFurniture;
}

export function messageKind(element: Element): MessageKind {
  const near = lineage(element).slice(0, 5);
  const small = near.filter(isSmall);
  if (small.some((one) => isToast(one, element))) return 'notice';
  // The rows of a list that is announced as it changes are still content.
  if (small.find((one) => one.matches(`${LIVE_REGION}, ${ROW}`))?.matches(LIVE_REGION)) return 'notice';
  if (element.closest('button, [role=button]')) return 'label';
  const holdsMuch = !isSmall(element) || element.querySelector(`${CONTENT}, ${FIELD}`);
  return holdsMuch || near.some((one) => one.matches(CONTENT)) ? 'content' : 'plain';
}
