import type { Rect } from './comparison.ts';

/** A native app's windows at rest, in one picture: the largest, and the others below it. */
export interface WindowScreenshot {
  png: Buffer;
  width: number;
  height: number;
  /** Whether the largest is all of one colour. */
  isBlank: boolean;
  title: string;
  /** The smaller windows, such as dialogs. One that could not be captured has no box. */
  others: { title: string; box?: Rect }[];
  /** Where it never came to rest: how it looked before its last change. */
  earlier?: WindowScreenshot;
}
