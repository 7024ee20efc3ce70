import { lineage } from './tree.ts';

/** `notice`: made to come and go. `content`: made to stay. `plain`: it could be either. */
export type MessageKind = 'notice' | 'content' | 'plain';

const LIVE_REGION = '[role=alert], [role=status], [aria-live=polite], [aria-live=assertive], output';
const NOTICE_NAME = /toast|snack|flash|notif|notice|sonner/i;
const CONTENT = 'li, tr, h1, h2, dialog, [role=dialog], [role=row], [role=listitem]';

export function messageKind(element: Element): MessageKind {
  const near = lineage(element).slice(0, 5);
  const names = (one: Element) => ['id', 'class', 'data-testid'].map((name) => one.getAttribute(name)).join(' ');
  const isSmall = (one: Element) => (one.textContent?.length ?? 0) < 400 && one !== document.body;
  if (near.some((one) => isSmall(one) && (one.matches(LIVE_REGION) || NOTICE_NAME.test(names(one))))) return 'notice';
  const holdsMuch = !isSmall(element) || element.querySelector(`${CONTENT}, input, select, textarea`);
  return holdsMuch || near.some((one) => one.matches(CONTENT)) ? 'content' : 'plain';
}
