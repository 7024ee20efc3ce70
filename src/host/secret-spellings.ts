import { isHarmless } from '../core/secrets.ts';
import { escapeRegExp } from '../core/text.ts';

const NAMED_ENTITIES: Record<string, string> = { '&': 'amp', '<': 'lt', '>': 'gt', '"': 'quot', "'": 'apos' };
const SHORT_ESCAPES: Record<string, string> = { '\n': 'n', '\r': 'r', '\t': 't' };
/** A page that reports each keystroke sends the beginnings of a secret too. Shorter ones would be common words. */
const SHORTEST_BEGINNING = 10;
const LONGEST_SPELT = 200;
const SHORTEST_BASE64 = 6;

const eitherCase = (hex: string): string => hex.replace(/[a-f]/g, (digit) => `[${digit}${digit.toUpperCase()}]`);
const hexOf = (code: number, length: number): string => eitherCase(code.toString(16).padStart(length, '0'));

/** The characters that Windows-1252 has from byte 0x80 on. */
const WINDOWS_1252 = '€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8dŽ\x8f\x90‘’“”•–—˜™š›œ\x9džŸ';

const percent = (bytes: Iterable<number>): string => [...bytes].map((byte) => `%(?:25)*${hexOf(byte, 2)}`).join('');

/** How `escape()` writes a character, and how a form does on a page that does not declare UTF-8. */
function legacySpellings(character: string, code: number): string[] {
  const byte = WINDOWS_1252.includes(character) ? 0x80 + WINDOWS_1252.indexOf(character) : code;
  const escaped = character.split('').map((unit) => `%u${hexOf(unit.charCodeAt(0), 4)}`);
  return [escaped.join(''), byte < 256 ? percent([byte]) : `%26%23${code}%3[Bb]`];
}

/** One character as it may be written in a URL, a form, JSON or HTML, nested in one another or not. */
function spellings(character: string): string {
  if (/[A-Za-z0-9]/.test(character)) return character;
  const code = character.codePointAt(0) as number;
  const backslashes = '(?:\\\\|%5[Cc]){1,8}';
  const units = character.split('').map((unit) => `${backslashes}u${hexOf(unit.charCodeAt(0), 4)}`);
  const entities = [`#0*${code}`, `#[xX]0*${hexOf(code, 1)}`, NAMED_ENTITIES[character]].filter(Boolean);
  const plain = [escapeRegExp(character), percent(Buffer.from(character))];
  const ways = [
    `&(?:amp;)*(?:${entities.join('|')});`,
    units.join(''),
    ...(/["'\\/]/.test(character) ? [`${backslashes}(?:${plain.join('|')})`] : []),
    ...plain.toReversed(),
    ...(code > 127 ? [escapeRegExp(Buffer.from(character).toString('latin1'))] : []),
    ...(code > 127 ? legacySpellings(character, code) : []),
    ...(character === ' ' ? ['\\+', '%2[Bb]'] : []),
    ...(SHORT_ESCAPES[character] ? [backslashes + SHORT_ESCAPES[character]] : []),
  ];
  return `(?:${ways.join('|')})`;
}

function spelt(text: string, withBeginnings = false): string {
  const characters = [...text].map(spellings);
  const isCut = withBeginnings && characters.length <= LONGEST_SPELT;
  // Of `development-secret`, the first word alone gives nothing away.
  const [word = ''] = /^[a-z]*/i.exec(text) ?? [];
  const shortest = Math.max(SHORTEST_BEGINNING, isHarmless(word) ? word.length + 2 : 0);
  const required = isCut ? Math.max(shortest, Math.ceil(characters.length / 2)) : characters.length;
  const optional = characters.slice(required).reduceRight((rest, character) => `(?:${character}${rest})?`, '');
  return characters.slice(0, required).join('') + optional;
}

/** The part of a base64 text that depends on these bytes alone, for each place at which they may start in it. */
function base64Cores(bytes: Buffer): string[] {
  return [0, 1, 2].flatMap((offset) => {
    const encoded = Buffer.concat([Buffer.alloc(offset), bytes]).toString('base64');
    const core = encoded.slice(Math.ceil((offset * 4) / 3), Math.floor(((offset + bytes.length) * 4) / 3));
    return core.length >= SHORTEST_BASE64 ? [core, core.replaceAll('+', '-').replaceAll('/', '_')] : [];
  });
}

/** The ways in which a message most often has a secret. */
export function commonForms(secret: string): string[] {
  const bytes = Buffer.from(secret);
  const escaped = [encodeURIComponent(secret.toWellFormed()), JSON.stringify(secret).slice(1, -1)];
  return [...new Set([secret, ...escaped, bytes.toString('hex'), ...base64Cores(bytes)])];
}

/** Regular expressions for a secret, and for its encoded forms. */
export function patternsFor(secret: string): string[] {
  const wrapped = [secret, encodeURIComponent(secret.toWellFormed()), JSON.stringify(secret).slice(1, -1)];
  const encoded = [...wrapped.map((text) => Buffer.from(text)), Buffer.from(secret, 'latin1')].flatMap(base64Cores);
  const hex = secret.length >= SHORTEST_BASE64 ? [eitherCase(Buffer.from(secret).toString('hex'))] : [];
  return [spelt(secret, true), ...[...new Set(encoded)].map((core) => spelt(core)), ...hex];
}
