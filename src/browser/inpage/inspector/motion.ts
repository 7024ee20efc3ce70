import { allElements, containsElement } from './tree.ts';

/** What an animation must change to hide or reveal something. */
const DECIDES_SIGHT =
  /^(?:opacity|visibility|display|clipPath|transform|translate|scale|left|top|right|bottom)$|idth|eight/;

export function runningAnimations(roots: (Document | ShadowRoot)[]): Animation[] {
  return roots
    .flatMap((root) => root.getAnimations())
    .filter(({ playState, timeline }) => playState === 'running' && timeline instanceof DocumentTimeline);
}

export function documentAndShadowRoots(elements: Element[] = allElements()): (Document | ShadowRoot)[] {
  return [document, ...elements.flatMap(({ shadowRoot }) => shadowRoot ?? [])];
}

/** How long an animation has left to run; Infinity for one that never ends. */
export function remainingMs({ effect, currentTime, playbackRate }: Animation): number {
  const end = Number(effect?.getComputedTiming().endTime ?? 0);
  return playbackRate < 0 ? Number(currentTime) / -playbackRate : (end - Number(currentTime)) / playbackRate;
}

/** The running animations that move, hide or reveal an element. */
export function animationsOn(element: Element): Animation[] {
  const root = element.getRootNode();
  return runningAnimations(root instanceof ShadowRoot ? [document, root] : [document]).filter(({ effect }) => {
    if (!(effect instanceof KeyframeEffect) || !effect.target || !containsElement(effect.target, element)) return false;
    return effect.getKeyframes().some((frame) => Object.keys(frame).some((name) => DECIDES_SIGHT.test(name)));
  });
}
