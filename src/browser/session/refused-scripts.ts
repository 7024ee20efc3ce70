// Chromium says only in a console line why it would not run a script, so its wording is read here, and nowhere else.

export interface ScriptRefusal {
  url: string;
  reason: string;
}

/** A line that names no `url` is placed at the script itself. */
const REFUSALS: [line: RegExp, reason: string][] = [
  [/^Failed to load module script: .* MIME type of "(?<type>.*?)"/, 'its MIME type is'],
  [/^Refused to execute script from '(?<url>\S+)' because its MIME type \('(?<type>.*?)'\)/, 'its MIME type is'],
  [
    /^Failed to find a valid digest in the 'integrity' attribute for resource '(?<url>\S+)'/,
    'its integrity hash does not match',
  ],
  [/^Subresource Integrity: The resource '(?<url>\S+)' has an integrity attribute/, 'its integrity hash needs CORS'],
  [
    /^(?:Loading|Refused to load) the script '(?<url>\S+)'.* Content Security Policy/,
    'the Content Security Policy forbids it',
  ],
  [/^Access to script at '(?<url>\S+)' .*blocked by CORS policy/, 'the CORS policy forbids it'],
];
const INLINE_REFUSAL = /^(?:Executing|Refused to execute) inline (?:script|event handler) .*Content Security Policy/;

/** The script that one of the browser's own errors is about, and why it was not run. */
export function scriptRefusal(text: string, placedAt: string): ScriptRefusal | undefined {
  for (const [line, reason] of REFUSALS) {
    const found = line.exec(text);
    const { url = placedAt, type } = found?.groups ?? {};
    if (found) return { url, reason: type === undefined ? reason : `${reason} "${type}"` };
  }
  return undefined;
}

export const refusesInlineScript = (text: string): boolean => INLINE_REFUSAL.test(text);
