import { LIMITS } from '../core/limits.ts';
import { clip } from '../core/text.ts';

const sizeOf = (value: unknown): number => Buffer.byteLength(JSON.stringify(value));

/** A document within the size limit: its longest lists are cut in turn, and it says what went and how to get it. */
export function bounded(document: object, howToGetMore: string): object {
  if (sizeOf(document) < LIMITS.resultBytes.value) return document;
  const clipped = (key: string, value: unknown) =>
    typeof value === 'string' && key !== 'text' ? clip(value, 600) : value;
  const kept: Record<string, unknown> = JSON.parse(JSON.stringify(document, clipped));
  const omitted: Record<string, number> = {};
  const result = () => ({ ...kept, left_out: { ...omitted, how: howToGetMore } });
  while (sizeOf(result()) >= LIMITS.resultBytes.value) {
    const cuttable = Object.entries(kept).filter(
      ([, value]) => (Array.isArray(value) || typeof value === 'string') && value.length > 0,
    );
    const [name, longest] =
      (cuttable.sort(([, one], [, other]) => sizeOf(other) - sizeOf(one))[0] as [string, string | unknown[]]) ?? [];
    if (name === undefined) break;
    const length = Math.floor(longest.length * 0.75);
    kept[name] = longest.slice(0, length);
    omitted[name] = (omitted[name] ?? 0) + longest.length - length;
  }
  return result();
}
