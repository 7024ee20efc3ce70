import type { Frame, Locator } from 'playwright-core';
import type { Questions } from '../inpage/inspector/questions.ts';
import { INSPECTOR_ENGINE, isTimeout, untraced } from '../playwright.ts';

/** The page did not answer in time: a script has frozen it, or a navigation is stuck. */
export class PageSilent extends Error {
  override message = 'The page did not answer in time.';
}

export type InspectorAnswer<Name extends keyof Questions> = ReturnType<Questions[Name]>;

export interface InspectorQuery<Name extends keyof Questions> {
  /** The elements to ask about. */
  about?: Locator;
  options?: Parameters<Questions[Name]>[1];
  timeoutMs?: number;
}

/** Even at a deadline a page gets this long to answer, so that a loaded machine does not look like a frozen page. */
export const SHORTEST_SILENCE_MS = 4000;

/** A selector that calls the inspector. Quotes are encoded too, because Playwright pairs them up. */
export function inspectorSelector(name: string, options?: unknown): string {
  return `${INSPECTOR_ENGINE}=${encodeURIComponent(JSON.stringify([name, options])).replaceAll("'", '%27')}`;
}

/** Puts a question to the inspector in a frame, in one round trip. */
export async function askInspector<Name extends keyof Questions>(
  frame: Frame,
  name: Name,
  { about, options, timeoutMs = SHORTEST_SILENCE_MS }: InspectorQuery<Name> = {},
): Promise<InspectorAnswer<Name>> {
  const question = frame.locator(inspectorSelector(name, options));
  const carrier = about ? about.locator(inspectorSelector('collect')).or(question) : question;
  try {
    return JSON.parse((await untraced(frame.page(), () => carrier.textContent({ timeout: timeoutMs }))) ?? '');
  } catch (error) {
    throw isTimeout(error) ? new PageSilent() : error;
  }
}

/** Rejects with `PageSilent` if the work takes longer. A frozen page never answers calls that have no timeout. */
export async function withinLimit<Value>(limitMs: number, work: Promise<Value>): Promise<Value> {
  let timer: NodeJS.Timeout | undefined;
  const expiry = new Promise<never>((_, reject) => {
    timer = setTimeout(() => reject(new PageSilent()), limitMs);
  });
  try {
    return await Promise.race([work, expiry]);
  } finally {
    clearTimeout(timer);
  }
}
