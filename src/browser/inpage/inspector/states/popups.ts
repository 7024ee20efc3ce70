import { allElements, lineage, squeeze } from '../tree.ts';

const OPENABLE = 'dialog, [popover], details';
const TOOLTIPS = '[role=tooltip], [class*=tooltip i], .tip';
const MOST_TEXTS = 300;

/** The page's dialogs, popovers and folds, open or not. */
export const popups = (): Element[] => allElements().filter((one) => one.matches(OPENABLE));

export const isClosed = (popup: Element): boolean => !popup.matches('[open], :popover-open');

/** Opens a pop-up and those around it, and returns what closes them again. */
export function openPopup(popup: Element): (() => void)[] {
  const closed = lineage(popup).filter((one) => one.matches(OPENABLE) && isClosed(one));
  return closed.toReversed().map((one) => {
    if (one instanceof HTMLDetailsElement) {
      one.open = true;
      return () => one.removeAttribute('open');
    }
    if (one instanceof HTMLDialogElement) {
      one.showModal();
      return () => one.close();
    }
    (one as HTMLElement).showPopover();
    return () => (one as HTMLElement).togglePopover(false);
  });
}

/** The wording that pop-ups and tooltips hold, a line for each piece. It is the same whether they are open or not. */
export function popupWording(elements: Element[]): string[] {
  const holders = elements.filter((one) => one.matches(`${OPENABLE}, ${TOOLTIPS}`));
  const inner = new Set(holders.flatMap((holder) => [holder, ...holder.querySelectorAll(':not(script, style)')]));
  return elements
    .filter((one) => inner.has(one))
    .flatMap((one) => [...one.childNodes].flatMap((node) => (node instanceof Text && squeeze(node.data)) || []))
    .slice(0, MOST_TEXTS);
}
