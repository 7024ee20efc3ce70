/** The secrets of one run. The browser stage adds to them, and shortens no text before it is redacted. */
export interface Secrets {
  add(secret: string): void;
  list(): string[];
  redact(text: string): string;
}
