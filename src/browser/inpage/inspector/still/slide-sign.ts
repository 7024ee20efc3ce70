import { hashOf } from '../hash.ts';
import { documentAndShadowRoots, remainingMs, runningAnimations } from '../motion.ts';
import { allElements, ownText } from '../tree.ts';

/** Tells one slide of a carousel from another. */
export interface SlideSign {
  /** A hash of the page without its figures, which is all that a clock, a count-down or a progress bar changes. */
  form: number;
  figures: number;
  /** The sum of the figures, which falls under a count-down. */
  sum: number;
}

const SHOWING = ['class', 'hidden', 'src', 'srcset', 'aria-hidden', 'data-active', 'data-state'];

function formOf(element: Element): string {
  const style = element.getAttribute('style')?.replace(/(?:width|height|stroke-dash\w+):[^;]*|scaleX\([^)]*/g, '');
  const shown = SHOWING.map((name) => element.getAttribute(name)?.split(' ').sort());
  return [element.localName, shown, style, Math.round(element.scrollLeft), ownText(element).replace(/\d+/g, '')].join();
}

export function slideSign(): SlideSign {
  const elements = allElements(document.body ?? document).filter((one) => !one.matches('script, style'));
  const figures = elements.flatMap((element) => ownText(element).match(/\d+/g) ?? []);
  return {
    form: hashOf(elements.map(formOf).join()),
    figures: hashOf(figures.join()),
    sum: figures.reduce((sum, figure) => sum + Number(figure.slice(-6)), 0),
  };
}

/** Ends the slide from one to the next at once. */
export function finishTransitions(): number {
  const finite = runningAnimations(documentAndShadowRoots()).filter((one) => Number.isFinite(remainingMs(one)));
  for (const animation of finite) animation.finish();
  return finite.length;
}
