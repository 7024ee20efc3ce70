import { isHarmless } from './secrets.ts';

/** Not within a word, though an escape such as `%20` or `\n` may end in a letter or a digit. */
const atWordStart = (prefix: string): string =>
  `(?:${prefix})(?<=(?:^|[^A-Za-z0-9]|%[0-9A-Fa-f]{2}|\\\\[nrt]|\\[\\d{1,2}m)(?:${prefix}))`;

/** The prefixes by which providers mark their keys, and what follows each. */
const SHAPES: [prefix: string, rest: string][] = [
  // Style sheets have classes such as `sk-fading-circle`.
  ['sk-', '(?=[\\w-]{0,200}[A-Za-z0-9]{12})(?=[\\w-]{0,200}[A-Z0-9]|[a-z]{16})[\\w-]{16,}'],
  ['[sr]k_(?:live|test)_|whsec_', '[A-Za-z0-9]{10,}'],
  ['gh[pousr]_|github_pat_', '\\w{20,}'],
  ['glpat-|xox[abeprs]-', '[\\w-]{10,}'],
  ['npm_|hf_|shpat_', '[A-Za-z0-9]{30,}'],
  ['AKIA|ASIA', '[A-Z0-9]{16}\\b'],
  ['AIza', '[\\w-]{30,}'],
  ['SG\\.', '[\\w-]{16,}\\.[\\w-]{16,}'],
  ['eyJ', '[\\w-]{6,4000}\\.[\\w-]{3,8000}\\.[\\w-]+'],
];
const PRIVATE_KEY =
  /-----BEGIN [A-Z ]*PRIVATE KEY-----(?:(?:\s|\\{1,4}[nr]){1,20}[A-Za-z0-9+/=]{20,}){1,400}(?:(?:\s|\\{1,4}[nr]){0,20}[A-Za-z0-9+/=]{0,20}(?:\s|\\{1,4}[nr]){0,20}-----END [A-Z ]*PRIVATE KEY-----)?/;
const KEY = new RegExp(
  [...SHAPES.map(([prefix, rest]) => atWordStart(prefix) + rest), PRIVATE_KEY.source].join('|'),
  'g',
);
const PASSWORD_IN_ADDRESS = /(:\/\/[\w.%+-]{0,100}:)([^\s/@"'`<>\\]{1,200})(?=@[\w[])/g;

/** Replaces what is a secret by its looks alone: a provider's key, a signed token, the password in an address. */
export function replaceKeyShapes(text: string, mark: (found: string) => string): string {
  return text
    .replace(KEY, mark)
    .replace(PASSWORD_IN_ADDRESS, (whole, start: string, password: string) =>
      isHarmless(password) || start === `://${password}:` ? whole : start + mark(password),
    );
}
