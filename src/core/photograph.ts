/** A native app's main window, at rest. */
export interface Photograph {
  png: Buffer;
  width: number;
  height: number;
  /** All of one colour. */
  isBlank: boolean;
  title: string;
  /** Those of its smaller windows, such as dialogs. */
  otherTitles: string[];
}
