import type { PageReading } from '../../../core/capture.ts';
import { DEV_TOOL_ELEMENTS } from '../../../core/dev-tools.ts';
import type { OpenDialog } from '../../../core/finding.ts';
import { viewportCoverage } from './box.ts';
import { handleOf, nameOf } from './naming.ts';
import { textLines } from './rendered-text.ts';
import { textBox, whyUnreadable, whyUnseen } from './sight.ts';
import { lineage, renderedChildren, squeeze, stackAt } from './tree.ts';

const MOST_LINES = 5000;

export function reading(): PageReading {
  return { url: location.href, title: document.title, text: textLines(document.body).slice(0, MOST_LINES) };
}

export interface PageFacts {
  url: string;
  title: string;
  /** The HTTP status of the document; 0 where there was none. */
  status: number;
  blank: boolean;
  /** What a development server's error overlay or a framework's crash page says. */
  errorScreen?: string;
  openDialogs: OpenDialog[];
  /** The field for which the browser has refused to send a form. */
  invalidField?: { selector: string; message: string };
}

const CRASH_PAGE =
  /^(?:Application error: a (?:client|server)-side exception|Unexpected Application Error!|This page couldn.t load)/;

function errorScreen(lines: string[]): string | undefined {
  const inShadow = (host: string, part: string) =>
    [...document.querySelectorAll(host)].flatMap((one) => [...(one.shadowRoot?.querySelectorAll(part) ?? [])]);
  const webpackOverlay = document.querySelector<HTMLIFrameElement>('iframe#webpack-dev-server-client-overlay');
  const overlays = [
    ...inShadow('vite-error-overlay', '.message-body, .file, #name, #message-content, #code header'),
    ...inShadow('nextjs-portal', '[data-nextjs-dialog]'),
  ];
  const said = [
    ...overlays.flatMap((one) => textLines(one)),
    webpackOverlay?.contentDocument?.body?.textContent,
    CRASH_PAGE.test(lines[0] ?? '') ? lines.join(' ') : '',
  ];
  return squeeze(said.join(' ')) || undefined;
}

function openDialogs(): OpenDialog[] {
  const dialogs = [...document.querySelectorAll('dialog[open], [role=dialog], [role=alertdialog]')].filter(
    (one) => !whyUnseen(one),
  );
  const [top] = stackAt(innerWidth / 2, innerHeight / 2);
  const overlay = top && lineage(top).findLast((one) => getComputedStyle(one).position === 'fixed');
  // An app whose whole layout is fixed has an overlay of nothing.
  const hidesPage = overlay && textLines(overlay).length < textLines(document.body).length;
  const isOverlay = hidesPage && viewportCoverage(overlay) >= 0.5 && !dialogs.some((one) => overlay.contains(one));
  return [...dialogs.slice(0, 3), ...(isOverlay ? [overlay] : [])].map((element) => ({
    kind: dialogs.includes(element) ? 'dialog' : 'overlay',
    selector: handleOf(element),
    name: nameOf(element) || (textLines(element)[0] ?? ''),
    viewportCoverage: Math.round(viewportCoverage(element) * 100) / 100,
  }));
}

function showsPicture(element: Element): boolean {
  const isPicture = element.matches('img, svg, canvas, video, iframe, embed, object, input, button, select, textarea');
  return (isPicture || getComputedStyle(element).backgroundImage.includes('url(')) && !whyUnseen(element);
}

/** A development server's own badge is not the app. */
function showsAnything(element: Element): boolean {
  if (element.matches(`${DEV_TOOL_ELEMENTS}, script, style`)) return false;
  const children = [...renderedChildren(element)];
  const showsText = children.some((node) => node instanceof Text && !whyUnreadable(element, textBox(node)));
  return (
    showsText || showsPicture(element) || children.some((child) => child instanceof Element && showsAnything(child))
  );
}

function invalidField(): PageFacts['invalidField'] {
  const field = document.querySelector<HTMLInputElement>('form:not([novalidate]) :user-invalid');
  return field ? { selector: handleOf(field), message: field.validationMessage } : undefined;
}

export function pageIdentity(): Pick<PageFacts, 'url' | 'title' | 'status'> {
  const [load] = performance.getEntriesByType('navigation') as PerformanceNavigationTiming[];
  return { url: location.href, title: document.title, status: load?.responseStatus ?? 0 };
}

export function facts(): PageFacts {
  const lines = textLines(document.body);
  const screen = errorScreen(lines);
  return {
    ...pageIdentity(),
    blank: !document.documentElement || !showsAnything(document.documentElement),
    errorScreen: screen,
    openDialogs: screen ? [] : openDialogs(),
    invalidField: invalidField(),
  };
}
