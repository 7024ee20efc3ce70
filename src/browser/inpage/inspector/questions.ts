import { actionables } from './actionables.ts';
import { activity } from './activity.ts';
import { canvasDigest } from './canvases.ts';
import { examine } from './examine.ts';
import { findText } from './find-text.ts';
import { flaws } from './flaws.ts';
import { healables } from './healables.ts';
import { excerptOf } from './naming.ts';
import { candidates, findOutlined, outline, readableLines } from './outline.ts';
import { facts, reading } from './page-facts.ts';
import { textLines } from './rendered-text.ts';
import { html } from './serialize.ts';
import { whyUnseen } from './sight.ts';
import { wantedStates } from './states/choose.ts';
import { enterState, leaveState } from './states/enter.ts';
import { answerOverlays, hideOverlays, overlays, showOverlays } from './states/overlays.ts';
import { bringToPointer, focusTarget, pointerTargets } from './states/pointer-targets.ts';
import { scrollAreas } from './states/scroll-areas.ts';
import { markupDigest, scrollArea, scrollStop } from './states/scroll-stops.ts';
import { keepStorage, restoreStorage } from './states/storage.ts';
import { undrawnStyles } from './states/undrawn-styles.ts';
import { stillQuestions } from './still/questions.ts';
import { styled } from './styled.ts';
import { frameSurvey, links, loadLazyParts, survey } from './survey.ts';
import { squeeze } from './tree.ts';

function describe(matches: Element[], { most }: { most: number }) {
  const described = matches.slice(0, most).map((element) => ({
    tag: element.localName,
    attributes: Object.fromEntries([...element.attributes].map(({ name, value }) => [name, value])),
    text: squeeze(element.textContent ?? ''),
    excerpt: excerptOf(element),
    visible: !whyUnseen(element),
  }));
  return { count: matches.length, matches: described };
}

/** What the inspector can be asked. Each gets the elements that a locator matched, and its own options. */
export const QUESTIONS = {
  activity,
  reading,
  facts,
  html,
  examine,
  findText,
  describe,
  outline,
  readableLines,
  findOutlined,
  candidates,
  survey,
  styled,
  flaws,
  healables,
  actionables,
  links,
  loadLazyParts,
  canvasDigest,
  frameSurvey,
  shownText: (masked: Element[]): string[] => textLines(document.body, new Set(masked)),
  wantedStates,
  enterState,
  leaveState,
  undrawnStyles,
  scrollAreas,
  scrollArea,
  scrollStop,
  markupDigest,
  keepStorage,
  restoreStorage,
  /** One question, as every last screen is asked it. */
  hiddenParts: (masked: Element[], options: Parameters<typeof overlays>[1]) => ({
    overlays: overlays(masked, options),
    areas: scrollAreas(masked, options.touched).areas,
  }),
  answerOverlays,
  hideOverlays,
  showOverlays,
  pointerTargets,
  bringToPointer,
  focusTarget,
  ...stillQuestions,
  count: (matches: Element[]): number => matches.length,
  title: (): string => document.title,
  sessionStorage: () => ({ origin: location.origin, entries: Object.fromEntries(Object.entries(sessionStorage)) }),
};

export type Questions = typeof QUESTIONS;
