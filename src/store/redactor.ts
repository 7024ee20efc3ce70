import { createHash } from 'node:crypto';
import type { Environment } from '../core/context.ts';
import { type Secrets, secretsAmong } from '../core/secrets.ts';
import { oneLine } from '../core/text.ts';
import { replaceKeyShapes } from './key-shapes.ts';
import { patternsFor } from './secret-spellings.ts';

export const REDACTED = '[redacted]';

const MARK = '\\[redacted(?:#[0-9a-f]{4})?\\]';
/** What `clip` leaves of a secret is taken out from this length on. */
const SHORTEST_STUB = 6;
/** A regular expression for a longer text is more than V8 compiles. */
const LONGEST_PIECE = 400;
/** The keys whose values are Looksee's own words, which a secret such as "passed" must not garble. */
const STRUCTURAL_KEY =
  /^(?:id|key|kind|code|type|status|verdict|outcome|side|mode|action|failureType|assertion|tree|createdAt|completedAt|screenshot|dom|trace|video|serverLog|buildLog|file|base|head|digest|commit|downloads|classification|method)$/;

/** A long secret as pieces of equal length. */
function piecesOf(secret: string): string[] {
  const count = Math.ceil(secret.length / LONGEST_PIECE);
  const length = Math.ceil(secret.length / count);
  return Array.from({ length: count }, (_, index) => secret.slice(index * length, (index + 1) * length));
}

/** Takes a run's secrets, and any text that is shaped like a key, out of whatever leaves the process. */
export class Redactor implements Secrets {
  readonly #secrets = new Set<string>();
  #patterns?: RegExp[];

  constructor(secrets: Iterable<string> = []) {
    for (const secret of secrets) this.add(secret);
  }

  add(secret: string): void {
    const { size } = this.#secrets;
    // A page shows a value without the white space around it, and a message shows it on one line.
    for (const form of [secret.trim(), oneLine(secret)]) if (form) this.#secrets.add(form);
    if (this.#secrets.size > size) this.#patterns = undefined;
  }

  list(): string[] {
    return [...this.#secrets];
  }

  redact(text: string): string {
    return this.#replace(text, () => REDACTED);
  }

  disguise(text: string): string {
    const tagOf = (found: string) => createHash('sha256').update(found).digest('hex').slice(0, 4);
    return this.#replace(text, (found) => (found.startsWith('[redacted') ? found : `[redacted#${tagOf(found)}]`));
  }

  /** How often a text spells a known secret out. */
  count(text: string): number {
    const unmarked = text.replace(new RegExp(MARK, 'g'), '');
    return this.#replaceKnown(unmarked, () => REDACTED).split(REDACTED).length - 1;
  }

  /** Latin-1 maps bytes to characters one to one, so whatever is not a secret comes through unchanged. */
  redactBytes(bytes: Uint8Array): Buffer {
    return Buffer.from(this.redact(Buffer.from(bytes).toString('latin1')), 'latin1');
  }

  /** A copy of plain data with every text redacted, but for the words that give it its shape. */
  redactData<Data>(data: Data): Data {
    const redacted = (value: unknown, key: string): unknown => {
      if (typeof value === 'string') return STRUCTURAL_KEY.test(key) ? value : this.redact(value);
      if (Array.isArray(value)) return value.map((item) => redacted(item, key));
      if (typeof value !== 'object' || value === null) return value;
      // The names of variables are the user's, and give nothing its shape.
      const keyOf = (name: string) => (key === 'env' ? '' : name);
      return Object.fromEntries(Object.entries(value).map(([name, field]) => [name, redacted(field, keyOf(name))]));
    };
    return redacted(data, '') as Data;
  }

  #replace(text: string, mark: (found: string) => string): string {
    return replaceKeyShapes(this.#replaceStubs(this.#replaceKnown(text, mark), mark), mark);
  }

  /** The longest go first, as one secret may hold another. */
  #replaceKnown(text: string, mark: (found: string) => string): string {
    this.#patterns ??= this.list()
      .flatMap(piecesOf)
      .sort((one, other) => other.length - one.length)
      .map((secret) => new RegExp([MARK, ...patternsFor(secret)].join('|'), 'g'));
    return this.#patterns.reduce(
      (rest, pattern) => rest.replace(pattern, mark),
      text.replace(new RegExp(MARK, 'g'), mark),
    );
  }

  /** The beginnings of secrets, in text that was shortened before it came here. */
  #replaceStubs(text: string, mark: (found: string) => string): string {
    const parts = text.split('…');
    const withoutStub = (part: string) => {
      const lengths = this.list().map((secret) => {
        let length = Math.min(secret.length, part.length);
        while (length >= SHORTEST_STUB && !part.endsWith(secret.slice(0, length))) length--;
        return length;
      });
      const longest = Math.max(0, ...lengths);
      return longest < SHORTEST_STUB ? part : part.slice(0, -longest) + mark(part.slice(-longest));
    };
    return parts.map((part, index) => (index < parts.length - 1 ? withoutStub(part) : part)).join('…');
  }
}

/** For work that has no project. One that has uses `projectRedactor`, which knows its files and run-book too. */
export const environmentRedactor = (env: Environment): Redactor => new Redactor(secretsAmong(Object.entries(env)));
