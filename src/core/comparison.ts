import type { BrowserProblem } from './capture.ts';

export interface Rect {
  x: number;
  y: number;
  width: number;
  height: number;
}

/** What a flow's pages asked of the app. Each key is a method and an address. */
export interface Exchanges {
  /** The first and the last JSON answer, as a value for each path in it; and each download, by its lines. */
  answers: Record<string, Record<string, string>>;
  /** `values` are those of the first that a script has sent. */
  writes: Record<string, { count: number; fields: string[]; values?: Record<string, string> }>;
}

/** What a page showed when its picture was taken. Boxes are in the picture's pixels. */
export interface PageSnapshot {
  /** Without the app's origin, which differs from side to side. */
  url: string;
  title: string;
  status: number;
  text: string[];
  /** The wording of dialogs, popovers, folds and tooltips, open or not. */
  popupText?: string[];
  controls: string[];
  /** For a change of style: what no still picture shows of an element, such as its cursor. */
  styles?: Record<string, string>;
  /** The name, type and limits of each field, and how each button sends its form. */
  fieldRules?: Record<string, string>;
  /** The addresses of the links into the app that are not shown, by their words. */
  hiddenLinks?: Record<string, string>;
  /** The elements that draw something of their own. */
  elements: { name: string; box: Rect }[];
  masks: Rect[];
  /** On the head: the elements to which each edited rule applies, by the rule's id. */
  styled?: Record<string, Rect[]>;
  /** Set for a flow's last screen. */
  exchanges?: Exchanges;
}

/** Other words for a part of a line. The part is counted in characters, leaving out white space. */
export interface WordEdit {
  line: number;
  from: number;
  to: number;
  words: string;
}

/** The second picture of a screen, in which the words that differ from the base's are the base's. */
export const levelledFile = (picture: string): string => picture.replace(/(\.png)?$/, '-levelled$1');

/** One reading that differs. Without `before` it is new, and without `after` it has gone. */
export interface ChangedValue {
  kind:
    | BrowserProblem['kind']
    | 'status'
    | 'url'
    | 'title'
    | 'text'
    | 'control'
    | 'style'
    | 'pixels'
    | 'held'
    | 'answer'
    | 'write';
  /** For an answer or a write: the request, and the place in it. For a style: the element. */
  where?: string;
  step?: number;
  /** Absent for the page at rest. */
  state?: string;
  before?: string;
  after?: string;
}

/** The same for the same difference at another step, or in another flow. */
export const identityOf = ({ kind, where, before, after }: ChangedValue): string =>
  JSON.stringify([kind, where, before, after]);

export interface ChangedRegion extends Rect {
  /** It also differs between two captures of one side, so it says nothing about the change. */
  unstable: boolean;
  /** No colour in it differs by much. */
  faint?: boolean;
  elements: string[];
}

/** Something on a screen that itself looks different. Its box is the head's, unless it has gone. */
export interface ChangedPart extends Rect {
  name: string;
  how: 'repainted' | 'resized' | 'reworded' | 'new' | 'gone';
}

/** Parts that look as they did, and only lie elsewhere by the same distance. The box is around them all, on the head. */
export interface PushedParts extends Rect {
  first: string;
  count: number;
  right: number;
  down: number;
}

export interface ScreenParts {
  changed: ChangedPart[];
  pushed: PushedParts[];
}

export interface ScreenComparison {
  /** How many steps were done by then. */
  step: number;
  /** Absent for the page at rest, which comes before its states. */
  state?: string;
  /** The two pictures, from the run's folder; one is absent where that side did not get so far. */
  base?: string;
  head?: string;
  /** Every pixel outside the masks is the same. */
  identical: boolean;
  regions: ChangedRegion[];
  /** A hash of both sides' pixels in the changed regions. */
  digest?: string;
  /** What changed in itself, and what was only pushed. */
  parts?: ScreenParts;
  /** The digests of the run's changes that show on it. */
  changes?: string[];
}

/** What moved between the base's and the head's capture of one cell. */
export interface Comparison {
  screens: ScreenComparison[];
  moved: ChangedValue[];
  unstable: ChangedValue[];
}

export function intersects(one: Rect, other: Rect): boolean {
  const across = one.x < other.x + other.width && other.x < one.x + one.width;
  return across && one.y < other.y + other.height && other.y < one.y + one.height;
}

const NOUNS: Partial<Record<ChangedValue['kind'], string>> = {
  uncaught: 'uncaught error',
  console: 'console error',
  request: 'failed request',
  page: 'error page',
  held: 'attempt to send',
};

function describeReading({ kind, where, before, after }: ChangedValue): string {
  if (kind === 'pixels') return `pixels of ${after}`;
  if (where) return `${kind} ${where}: ${before ?? 'absent'} → ${after ?? 'absent'}`;
  const name = NOUNS[kind] ?? kind;
  const quoted = (text: string) => (kind === 'control' ? text : `"${text}"`);
  if (before !== undefined && after !== undefined) return `${name} ${quoted(before)} → ${quoted(after)}`;
  return after === undefined ? `${name} ${quoted(before ?? '')} gone` : `new ${name} ${quoted(after)}`;
}

export const describeMoved = (moved: ChangedValue): string =>
  moved.state ? `${describeReading(moved)} ${moved.state}` : describeReading(moved);
