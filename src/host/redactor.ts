import type { Environment } from '../core/context.ts';
import { replaceKeyShapes } from '../core/key-shapes.ts';
import { isHarmless, type Secrets, secretsAmong } from '../core/secrets.ts';
import { oneLine } from '../core/text.ts';
import { hashContent } from './hash.ts';
import { commonForms, patternsFor } from './secret-spellings.ts';

export const REDACTED = '[redacted]';

const MARK = '\\[redacted(?:#[0-9a-f]{4})?\\]';
const WHOLE_MARK = new RegExp(`^${MARK}$`);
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
  /** Hears of each secret that any redactor learns. Only the debug log sets it. */
  static onNewSecret?: (secret: string) => void;

  readonly #secrets = new Set<string>();
  #patterns?: RegExp[];
  #forms?: string[];

  constructor(secrets: Iterable<string> = []) {
    for (const secret of secrets) this.add(secret);
  }

  add(secret: string): void {
    const { size } = this.#secrets;
    // A page shows a value without the white space around it, and a message shows it on one line.
    for (const form of [secret.trim(), oneLine(secret)]) if (form) this.#secrets.add(form);
    if (this.#secrets.size === size) return;
    [this.#patterns, this.#forms] = [undefined, undefined];
    Redactor.onNewSecret?.(secret);
  }

  list(): string[] {
    return [...this.#secrets];
  }

  redact(text: string): string {
    return this.#replace(text, () => REDACTED);
  }

  disguise(text: string): string {
    const tagOf = (found: string) => hashContent(found).slice(0, 4);
    return this.#replace(text, (found) => (WHOLE_MARK.test(found) ? found : `[redacted#${tagOf(found)}]`));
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

  /** All are sought in the text as it came, as one secret may overlap another. */
  #replaceKnown(text: string, mark: (found: string) => string): string {
    this.#patterns ??= [[], ...this.list().flatMap(piecesOf).map(patternsFor)].map(
      (spellings) => new RegExp([MARK, ...spellings].join('|'), 'g'),
    );
    const spans: [from: number, to: number][] = [];
    for (const pattern of this.#patterns) {
      for (let found = pattern.exec(text); found; found = pattern.exec(text))
        spans.push([found.index, pattern.lastIndex]);
    }
    const merged: typeof spans = [];
    for (const span of spans.sort(([one], [other]) => one - other)) {
      const last = merged.at(-1);
      if (last && span[0] < last[1]) last[1] = Math.max(last[1], span[1]);
      else merged.push(span);
    }
    const marked = merged.map(
      ([from, to], index) => text.slice(merged[index - 1]?.[1] ?? 0, from) + mark(text.slice(from, to)),
    );
    return marked.join('') + text.slice(merged.at(-1)?.[1] ?? 0);
  }

  /** The beginnings of secrets, in text that was shortened before it came here. */
  #replaceStubs(text: string, mark: (found: string) => string): string {
    const parts = text.split('…');
    const withoutStub = (part: string) => {
      this.#forms ??= this.list().flatMap(piecesOf).flatMap(commonForms);
      let cut = part.length;
      for (const form of this.#forms) {
        const start = form.slice(0, SHORTEST_STUB);
        let at = part.indexOf(start, part.length - form.length);
        while (at >= 0 && !form.startsWith(part.slice(at))) at = part.indexOf(start, at + 1);
        if (at >= 0) cut = Math.min(cut, at);
      }
      const stub = part.slice(cut);
      return stub.length < SHORTEST_STUB || isHarmless(stub) ? part : part.slice(0, cut) + mark(stub);
    };
    return parts.map((part, index) => (index < parts.length - 1 ? withoutStub(part) : part)).join('…');
  }
}

/** For work that has no project. One that has uses `projectRedactor`, which knows its files and run-book too. */
export const environmentRedactor = (env: Environment): Redactor => new Redactor(secretsAmong(Object.entries(env)));
