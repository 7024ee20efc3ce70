/** Keeps the daemon alive while anything holds it, and for a while after. */
export class DaemonLifetime {
  /** Resolves when it is time to leave. */
  readonly over: Promise<void>;
  holders = 0;
  #idleMs: number;
  #timer?: NodeJS.Timeout;
  #end = () => {};

  constructor(idleMs: number) {
    this.#idleMs = idleMs;
    this.over = new Promise((resolve) => {
      this.#end = resolve;
    });
    this.#countDown();
  }

  /** For a request, or for anything that outlives the request that began it. */
  hold(): Disposable {
    this.holders++;
    clearTimeout(this.#timer);
    return {
      [Symbol.dispose]: () => {
        this.holders--;
        this.#countDown();
      },
    };
  }

  /** Leaves as soon as nothing holds it. */
  retire(): void {
    this.#idleMs = 0;
    this.#countDown();
  }

  #countDown(): void {
    clearTimeout(this.#timer);
    if (this.holders === 0) this.#timer = setTimeout(this.#end, this.#idleMs);
  }
}
