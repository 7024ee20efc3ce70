// Shows films, animated pictures and SVG animations at their first frame.
import { allElements } from '../tree.ts';

const ANIMATED_FILE = /^data:image\/(?:gif|apng)|\.(?:gif|apng)(?:$|[?#])/i;

let undoing: (() => void)[] = [];
let films: HTMLVideoElement[] = [];

const isAnimated = (one: Element, addresses: string[] = []): one is HTMLImageElement =>
  one instanceof HTMLImageElement &&
  one.naturalWidth > 0 &&
  (ANIMATED_FILE.test(one.currentSrc) || addresses.includes(one.currentSrc)) &&
  one.width * one.height > 1;
const isPlaying = (one: Element): one is HTMLVideoElement =>
  one instanceof HTMLVideoElement && !one.paused && !one.ended;
const isEndless = (one: Element): one is SVGAnimationElement =>
  one instanceof SVGAnimationElement && one.getAttribute('repeatCount') === 'indefinite';

export const playsByItself = (one: Element): boolean => isAnimated(one) || isPlaying(one) || isEndless(one);

/** A canvas draws a picture's first frame, and neither its origin nor the page's content policy stands in the way. */
function coverWithFirstFrame(image: HTMLImageElement): void {
  const canvas = Object.assign(document.createElement('canvas'), {
    width: image.naturalWidth,
    height: image.naturalHeight,
  });
  canvas.getContext('2d')?.drawImage(image, 0, 0, canvas.width, canvas.height);
  const style = getComputedStyle(image);
  for (const name of style) canvas.style.setProperty(name, style.getPropertyValue(name));
  Object.assign(canvas.style, { position: 'absolute', inset: '0 auto auto 0', transition: 'none', animation: 'none' });
  image.parentNode?.append(canvas);
  const [wanted, now] = [image.getBoundingClientRect(), canvas.getBoundingClientRect()];
  canvas.style.inset = `${wanted.top - now.top}px auto auto ${wanted.left - now.left}px`;
  const hiding = image.animate({ opacity: 0 }, { fill: 'forwards' });
  undoing.push(() => {
    hiding.cancel();
    canvas.remove();
  });
}

/** Pausing would tell the page, which may then show its controls. */
function rewindFilm(film: HTMLVideoElement): void {
  const { currentTime, playbackRate } = film;
  Object.assign(film, { playbackRate: 0, currentTime: 0 });
  films.push(film);
  undoing.push(() => Object.assign(film, { playbackRate, currentTime }));
}

function rewindDrawing(drawing: SVGSVGElement): void {
  const time = drawing.getCurrentTime();
  drawing.pauseAnimations();
  // By then, whatever plays only once has ended.
  drawing.setCurrentTime(60);
  undoing.push(() => {
    drawing.setCurrentTime(time);
    drawing.unpauseAnimations();
  });
}

/** `animated` has the addresses of pictures that came as GIF or APNG. */
export function stillMedia(_: Element[], animated: string[]): boolean {
  for (const element of allElements()) {
    if (isAnimated(element, animated) && element.checkVisibility()) coverWithFirstFrame(element);
    else if (isPlaying(element) && Number.isFinite(element.duration)) rewindFilm(element);
    else if (isEndless(element) && element.ownerSVGElement?.animationsPaused() === false)
      rewindDrawing(element.ownerSVGElement);
  }
  return isMediaStill();
}

export const isMediaStill = (): boolean => films.every(({ seeking }) => !seeking);

export function resumeMedia(): void {
  for (const undo of undoing) undo();
  [undoing, films] = [[], []];
}
