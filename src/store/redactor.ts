import type { Secrets } from '../core/secrets.ts';
import { escapeRegExp } from '../core/text.ts';

export const REDACTED = '[redacted]';

const NAMED_ENTITIES: Record<string, string> = { '&': 'amp', '<': 'lt', '>': 'gt', '"': 'quot', "'": 'apos' };
const SHORT_ESCAPES: Record<string, string> = { '\n': 'n', '\r': 'r', '\t': 't' };
/** A page that reports each keystroke sends the beginnings of a secret too. Shorter ones would be common words. */
const SHORTEST_BEGINNING = 10;
const LONGEST_SPELT = 200;
const SHORTEST_BASE64 = 6;
/** The keys whose values are Looksee's own words, which a secret such as "passed" must not garble. */
const STRUCTURAL_KEY =
  /^(?:id|key|kind|code|type|status|verdict|outcome|side|mode|action|failureType|assertion|tree|createdAt|completedAt|screenshot|dom|trace|video|serverLog|buildLog|file|base|head|digest|commit|downloads|classification|method)$/;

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
  const required = isCut ? Math.max(SHORTEST_BEGINNING, Math.ceil(characters.length / 2)) : characters.length;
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

function patternsFor(secret: string): string[] {
  const wrapped = [secret, encodeURIComponent(secret.toWellFormed()), JSON.stringify(secret).slice(1, -1)];
  const encoded = [...wrapped.map((text) => Buffer.from(text)), Buffer.from(secret, 'latin1')].flatMap(base64Cores);
  const hex = secret.length >= SHORTEST_BASE64 ? [eitherCase(Buffer.from(secret).toString('hex'))] : [];
  return [spelt(secret, true), ...[...new Set(encoded)].map((core) => spelt(core)), ...hex];
}

/** Takes a run's secrets out of whatever leaves the process. */
export class Redactor implements Secrets {
  readonly #secrets = new Set<string>();
  #pattern?: RegExp;

  constructor(secrets: Iterable<string> = []) {
    for (const secret of secrets) this.add(secret);
  }

  get isEmpty(): boolean {
    return this.#secrets.size === 0;
  }

  add(secret: string): void {
    // A page shows a value without the white space around it.
    if (secret.trim()) this.#secrets.add(secret.trim());
    this.#pattern = undefined;
  }

  list(): string[] {
    return [...this.#secrets];
  }

  redact(text: string): string {
    if (this.isEmpty) return text;
    const longestFirst = () => this.list().sort((one, other) => other.length - one.length);
    this.#pattern ??= new RegExp([escapeRegExp(REDACTED), ...longestFirst().flatMap(patternsFor)].join('|'), 'g');
    return text.replace(this.#pattern, REDACTED);
  }

  /** Latin-1 maps bytes to characters one to one, so whatever is not a secret comes through unchanged. */
  redactBytes(bytes: Uint8Array): Buffer {
    return Buffer.from(this.redact(Buffer.from(bytes).toString('latin1')), 'latin1');
  }

  /** A copy of plain data with every text redacted, but for the words that give it its shape. */
  redactData<Data>(data: Data): Data {
    if (this.isEmpty) return data;
    const redacted = (value: unknown, key: string): unknown => {
      if (typeof value === 'string') return STRUCTURAL_KEY.test(key) ? value : this.redact(value);
      if (Array.isArray(value)) return value.map((item) => redacted(item, key));
      if (typeof value !== 'object' || value === null) return value;
      return Object.fromEntries(Object.entries(value).map(([name, field]) => [name, redacted(field, name)]));
    };
    return redacted(data, '') as Data;
  }
}
