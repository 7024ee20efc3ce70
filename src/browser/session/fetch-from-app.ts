import type { Page } from 'playwright-core';
import type { SessionSettings } from '../../core/plan.ts';
import { untraced } from '../playwright.ts';

export interface AppAccess {
  baseUrl: string;
  settings: SessionSettings;
}

/** Reads a file of the app with the session's cookies, unseen by the page. */
export async function fetchFromApp(
  page: Page,
  { baseUrl, settings }: AppAccess,
  url: string,
  timeout: number,
): Promise<{ text: string; headers: Record<string, string> }> {
  // The page chose these addresses, so only the app's own host is asked.
  if (new URL(url).hostname !== new URL(baseUrl).hostname) return { text: '', headers: {} };
  return untraced(page, async () => {
    const headers = url.startsWith(`${new URL(baseUrl).origin}/`) ? settings.headers : undefined;
    await using response = await page.request.get(url, { timeout, maxRedirects: 0, headers });
    return { text: await response.text(), headers: response.headers() };
  });
}
