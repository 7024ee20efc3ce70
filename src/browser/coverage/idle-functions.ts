import type { CoverageSink, FunctionCounts, ServedCode, Span } from '../../core/coverage.ts';
import { hashContent } from '../../host/hash.ts';

/** Learns which functions of the app's scripts have never run. */
export class IdleFunctions implements CoverageSink {
  readonly wants = { scripts: true, styles: false, pages: false, rules: [], lineFiles: [], attributes: [] };
  readonly #digests = new WeakMap<ServedCode, string>();
  /** By the digest of each script, and by where each function is. */
  readonly #scripts = new Map<string, Map<string, Span & { hasRun: boolean }>>();
  #isBlind = false;

  async script(script: ServedCode, counts: FunctionCounts[]): Promise<void> {
    const digest = this.#digests.get(script) ?? hashContent(script.text);
    this.#digests.set(script, digest);
    const functions = this.#scripts.get(digest) ?? new Map();
    this.#scripts.set(digest, functions);
    for (const { startOffset: start, endOffset: end, count } of counts.flatMap(({ ranges }) => ranges[0] ?? [])) {
      const place = `${start}-${end}`;
      functions.set(place, { start, end, hasRun: count > 0 || Boolean(functions.get(place)?.hasRun) });
    }
  }

  blind(): void {
    this.#isBlind = true;
  }

  lost = this.blind;
  async sheet(): Promise<void> {}
  lines(): void {}
  fetched(): void {}
  shown(): void {}
  triggered(): void {}

  in(digest: string): Span[] {
    const functions = this.#isBlind ? [] : [...(this.#scripts.get(digest)?.values() ?? [])];
    return functions.flatMap(({ start, end, hasRun }) => (hasRun ? [] : { start, end }));
  }
}
