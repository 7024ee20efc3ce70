import { LIMITS } from '../core/limits.ts';
import { clip } from '../core/text.ts';

const TEXT_LENGTH = 1500;

const sizeOf = (value: unknown): number => Buffer.byteLength(JSON.stringify(value));

/** The list that a tool's `offset` counts in, and the offset of this call. */
export interface ListPage {
  list: string;
  offset: number;
}

/** A document within the size limit: its longest lists are cut in turn, and it says what went and how to get it. */
export function bounded(document: object, howToGetMore: string, page?: ListPage): object {
  if (sizeOf(document) < LIMITS.resultBytes.value) return document;
  const omitted: Record<string, number> = {};
  const count = (name: string, more: number) => {
    omitted[name] = (omitted[name] ?? 0) + more;
  };
  const clipped = (_: string, value: unknown) => {
    if (typeof value !== 'string' || value.length <= TEXT_LENGTH) return value;
    count('ends_of_texts', 1);
    return clip(value, TEXT_LENGTH);
  };
  const kept: Record<string, unknown> = JSON.parse(JSON.stringify(document, clipped));
  const advice = () => {
    const given = page && omitted[page.list] ? (kept[page.list] as unknown[] | undefined) : undefined;
    if (!page || !given) return howToGetMore;
    const next = `Call again with "offset": ${page.offset + given.length} for more ${page.list}.`;
    return Object.keys(omitted).length > 1 ? `${next} ${howToGetMore}` : next;
  };
  const result = () => ({ ...kept, left_out: { ...omitted, how: advice() } });
  while (sizeOf(result()) >= LIMITS.resultBytes.value) {
    const fields = Object.entries(kept).sort(([, one], [, other]) => sizeOf(other) - sizeOf(one));
    // Each list keeps an entry while it can, so that paging moves on.
    const [name, value] = fields.find(([, one]) => Array.isArray(one) && one.length > 1) ?? fields[0] ?? [];
    if (name === undefined) break;
    const entries = Array.isArray(value) ? value : [value];
    const length = Math.floor(entries.length * 0.75);
    if (length > 0) kept[name] = entries.slice(0, length);
    else delete kept[name];
    count(name, entries.length - length);
  }
  return result();
}
