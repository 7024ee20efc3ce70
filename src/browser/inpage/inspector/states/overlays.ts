// Consent walls, cookie bars, tours and chat bubbles: what lies over a page that the visitor did not ask for.
import { DEV_TOOL_ELEMENTS } from '../../../../core/dev-tools.ts';
import type { Touched } from '../../../../core/touched.ts';
import { nameOf } from '../naming.ts';
import { textLines } from '../rendered-text.ts';
import { allElements, containsElement, lineage } from '../tree.ts';
import { withStyles } from './enter.ts';
import { mayBeAnywhere, touchedElements, touchedPage } from './touched-parts.ts';

/** These may be answered. Another dialog may be the app's own question, and is only hidden. */
const ASKS_EVERYONE =
  /cookie|consent|gdpr|onetrust|didomi|onboard|joyride|shepherd|introjs|newsletter|(?:^|[^a-z])(?:tour|welcome)(?![a-z])/i;
const CHATS = /intercom|crisp|(?:^|[^a-z])chat(?![a-z])/i;
const BY_WORDING = /\bcookies?\b|\bconsent\b|your privacy/i;
const DIALOG = ':modal, [role=dialog], [role=alertdialog], [aria-modal=true]';
/** In the order in which they are tried: what agrees to nothing comes first. */
const ANSWERS = [
  /reject|decline|refuse|deny|necessary|essential|ablehnen|refuser|rechazar/i,
  /^[×✕✖x]$|close|dismiss|skip|not now|no,? thanks|later|schließen|fermer|cerrar/i,
  /accept|agree|allow|got it|understand|^ok(?:ay)?$|^continue$|akzeptieren|aceptar/i,
];
const MOST_WORDING = 3000;

let hidden: (() => void)[] = [];

function pinnedLayers(): Element[] {
  const pinned = allElements().filter(
    (one) =>
      (one.matches(':modal') || getComputedStyle(one).position === 'fixed') &&
      one.checkVisibility({ visibilityProperty: true }),
  );
  const isInView = ({ top, bottom, width, height }: DOMRect) => width * height > 0 && top < innerHeight && bottom > 0;
  const drawn = pinned.filter((one) => isInView(one.getBoundingClientRect()));
  return drawn.filter(
    (one) =>
      !lineage(one).some((above) => (above !== one && drawn.includes(above)) || above.matches(DEV_TOOL_ELEMENTS)),
  );
}

function fillsWindow(layer: Element): boolean {
  const { width, height } = layer.getBoundingClientRect();
  return width * height >= 0.9 * innerWidth * innerHeight;
}

function answerOf(layer: Element): HTMLElement | undefined {
  const buttons = allElements(layer).filter(
    (one) => one.matches('button, [role=button], a[href^="#"], [type=button], [type=submit]') && one.checkVisibility(),
  );
  return ANSWERS.map((answer) => buttons.find((one) => answer.test(nameOf(one)))).find(Boolean) as
    | HTMLElement
    | undefined;
}

function namesOf(layer: Element): string {
  const attributes = ['id', 'class', 'aria-label', 'title'];
  return [layer, ...layer.children].flatMap((one) => attributes.map((name) => one.getAttribute(name))).join(' ');
}

const asksEveryone = (layer: Element): boolean =>
  ASKS_EVERYONE.test(namesOf(layer)) || (BY_WORDING.test(textLines(layer).join(' ')) && answerOf(layer) !== undefined);

/** `isUnasked`: nothing has been pressed on this page, so any dialog opened by itself. */
function overlayLayers(isUnasked: boolean): Element[] {
  const found = pinnedLayers().filter((layer) => {
    if (layer.querySelector('main, nav') || textLines(layer).join(' ').length > MOST_WORDING) return false;
    const isDialog = layer.matches(DIALOG) || layer.querySelector(DIALOG) || (fillsWindow(layer) && answerOf(layer));
    return asksEveryone(layer) || CHATS.test(namesOf(layer)) || (isUnasked && isDialog);
  });
  // With nothing under it, it is the app.
  return found.length > 0 && textLines(document.body, new Set(found)).length > 0 ? found : [];
}

/** Whether the page has overlays, and whether the change may be in them. */
export function overlays(
  _: Element[],
  { isUnasked, touched }: { isUnasked: boolean; touched: Touched },
): { count: number; areTouched: boolean } {
  const layers = overlayLayers(isUnasked);
  const page = layers.length > 0 && touchedPage(touched);
  const isInside = (element: Element) => layers.some((layer) => containsElement(layer, element));
  return { count: layers.length, areTouched: page && (mayBeAnywhere(page) || touchedElements(page).some(isInside)) };
}

/** Presses the most sparing answer of each overlay that may be answered, and says how many had one. */
export function answerOverlays(_: Element[], { isUnasked }: { isUnasked: boolean }): number {
  const answers = overlayLayers(isUnasked)
    .filter(asksEveryone)
    .flatMap((layer) => answerOf(layer) ?? []);
  for (const answer of answers) answer.click();
  return answers.length;
}

/** Hides the overlays that are left, with the bare layers that dim the page behind them, and lets it scroll again. */
export function hideOverlays(_: Element[], { isUnasked }: { isUnasked: boolean }): null {
  const layers = overlayLayers(isUnasked);
  if (layers.length === 0) return null;
  const isBackdrop = (one: Element) =>
    fillsWindow(one) && !one.firstElementChild && Number(getComputedStyle(one).zIndex) > 0;
  const isLocked = (root: Element) => getComputedStyle(root).overflowY === 'hidden' && root.scrollHeight > innerHeight;
  hidden = [
    ...[...new Set([...layers, ...pinnedLayers().filter(isBackdrop)])].map((layer) =>
      withStyles(layer, { display: 'none' }),
    ),
    ...[document.documentElement, document.body]
      .filter(isLocked)
      .map((root) => withStyles(root, { overflow: 'visible' })),
  ];
  return null;
}

export function showOverlays(): null {
  for (const show of hidden.splice(0)) show();
  return null;
}
