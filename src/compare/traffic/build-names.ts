// A bundler names each file after its content, so one edit renames files all over a build.

const BUILT_FILE = /(?<=\/)(?=[\w.~-]{0,60}[\dA-Z])[\w.~-]{8,60}(?=\.(?:m?js|css)\b)/;
/** Next draws it anew for each build. */
const BUILD_ID = /(?<="(?:b|buildId)\\?":\\?"|\/_next\/(?:static|data)\/|html><!--)[\w-]{21}(?![\w-])/;
const BUILD_NAME = new RegExp(`${BUILT_FILE.source}|${BUILD_ID.source}`, 'g');
const MAP_COMMENT = /^(?:\/\/# (?:sourceMappingURL|debugId)=.*|\/\*# sourceMappingURL=[^*\n]*\*\/)$/gm;

/** A text with its files' names blanked out. Nothing in it has moved. */
export interface MaskedText {
  text: string;
  /** By their offsets. */
  names: Map<number, string>;
}

export function maskNames(source: string): MaskedText {
  const names = new Map<number, string>();
  const text = source
    .replace(MAP_COMMENT, (comment) => ' '.repeat(comment.length))
    .replace(BUILD_NAME, (name, offset) => {
      names.set(offset, name);
      return '_'.repeat(name.length);
    });
  return { text: text.trimEnd(), names };
}

/** What the head calls the files that one flow has heard of. Each has one name throughout. */
export class BuildNames {
  readonly #onHead = new Map<string, string>();
  readonly #onBase = new Map<string, string>();

  /** False if either name is already that of another file. */
  pair(base: string, head: string | undefined): boolean {
    if (!head || (this.#onHead.get(base) ?? head) !== head || (this.#onBase.get(head) ?? base) !== base) return false;
    this.#onHead.set(base, head);
    this.#onBase.set(head, base);
    return true;
  }

  forHead(text: string): string {
    return text.replace(BUILD_NAME, (name) => this.#onHead.get(name) ?? name);
  }

  /** The base's names that the head has replaced. */
  get replaced(): string[] {
    return [...this.#onHead].flatMap(([base, head]) => (base === head ? [] : base));
  }
}
