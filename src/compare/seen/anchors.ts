import { languageOf } from '../coverage/languages.ts';
import { searchable } from './phrases.ts';
import type { ChangedUnit } from './units.ts';

const [SHORTEST, LONGEST] = [8, 80];
/** A hole that puts a value in. Any other may decide whether the text beside it is sent. */
const ONLY_FILLS =
  /^(?:<%=|<%-(?=\s*[\w.]+(?:\(.*\))?\s*%>)(?!\s*(?:end|else)\b)|<\?=|\{!!|\{%-?\s*(?:url|static|csrf_token|load|now|trans(?:late)?(?=\s+["']))\s|\{\{(?![-~]?\s*(?:[#/^]|(?:if|else|end|range|with|block|define)\b)))(?!.*(?:\bdo|\{)(?: \|.*\|)?\s*-?%>$)/s;

/**
 * For each changed place in a template, the fixed texts that are sent whenever that place is come to. Empty where the
 * template has too many such places, or is none.
 */
export function anchorsOf({ changed: { source }, kind, offsets }: ChangedUnit, most: number): string[][] {
  const { holes } = languageOf(source.file).template ?? {};
  if (kind !== 'markup' || !holes || source.kind === 'component' || offsets.length > most * 10) return [];
  const spans = [...source.bare.matchAll(holes)].map(({ index, 0: text }) => ({
    start: index,
    end: index + text.length,
  }));
  const all = [...spans, ...source.php].sort((one, other) => one.start - other.start);
  const fills = (at: number) => all[at] !== undefined && ONLY_FILLS.test(source.bare.slice(all[at].start, all[at].end));
  /** The fixed text before the hole with this number. */
  const textBefore = (at: number) => searchable(source.bare.slice(all[at - 1]?.end ?? 0, all[at]?.start));
  const places = new Set(offsets.map((offset) => all.findIndex(({ start, end }) => offset >= start && offset < end)));
  return [...places].map((at) => {
    if (at < 0) return [];
    let [first, last] = [at, at];
    while (fills(first - 1) && at - first < 4) first--;
    while (fills(last) && last - at < 4) last++;
    const texts = Array.from({ length: last - first + 1 }, (_, index) => textBefore(first + index));
    return texts
      .flatMap((text) => [text.slice(0, LONGEST), text.slice(-LONGEST)])
      .filter(({ length }) => length >= SHORTEST);
  });
}
