import { DefectError } from '../core/defect.ts';

/** An address as people type it, such as `localhost:3000`, as a full URL. */
export function appAddress(typed: string): string {
  const text = typed.trim();
  const full = /^[a-z][a-z\d+.-]*:\/\//i.test(text) ? text : `http://${text}`;
  if (!text.startsWith('/') && URL.canParse(full) && /^(?:https?|file):$/.test(new URL(full).protocol)) return full;
  throw new DefectError(
    'missing_url',
    `"${typed}" is not the address of a web page.`,
    'Give an address such as http://localhost:3000.',
  );
}

/** Stands in for `baseUrl` in a project that has none. The address of the app that Looksee starts replaces it. */
export const NO_ADDRESS = 'http://app.invalid/';
