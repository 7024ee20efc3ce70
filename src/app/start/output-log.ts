import { LIMITS } from '../../core/limits.ts';
import { plainText } from '../../core/text.ts';

/** The latest output of one or more commands, with the time of each piece. */
export class OutputLog {
  #pieces: { at: number; text: string }[] = [];
  #length = 0;
  #droppedAt = -1;

  add(whole: string): void {
    const limit = LIMITS.commandLog.value;
    const text = whole.slice(-limit);
    const at = Date.now();
    if (text !== whole) this.#droppedAt = at;
    this.#pieces.push({ at, text });
    this.#length += text.length;
    while (this.#length > limit) {
      const oldest = this.#pieces.shift() as { at: number; text: string };
      this.#length -= oldest.text.length;
      this.#droppedAt = Math.max(this.#droppedAt, oldest.at);
    }
  }

  /** When something was last printed, in epoch milliseconds. */
  get lastAt(): number {
    return this.#pieces.at(-1)?.at ?? 0;
  }

  text(since = 0): string {
    const kept = this.#pieces.flatMap(({ at, text }) => (at >= since ? [text] : [])).join('');
    return `${this.#droppedAt >= since ? '[earlier output was cut]\n' : ''}${plainText(kept.replace(/\r+\n?/g, '\n'))}`;
  }
}
