/** One stack of things to end, unwound in reverse. Node 20 has no `AsyncDisposableStack`. */
export class Teardown implements AsyncDisposable {
  #resources: (AsyncDisposable | Disposable)[] = [];
  #ending?: Promise<void>;

  use<Resource extends AsyncDisposable | Disposable>(resource: Resource): Resource {
    this.#resources.push(resource);
    return resource;
  }

  /** Hands everything over to a new stack, which outlives this one. */
  move(): Teardown {
    const heir = new Teardown();
    heir.#resources = this.#resources.splice(0);
    return heir;
  }

  [Symbol.asyncDispose](): Promise<void> {
    this.#ending ??= this.#unwind();
    return this.#ending;
  }

  async #unwind(): Promise<void> {
    await using _first = this.#resources.shift();
    if (this.#resources.length > 0) await this.#unwind();
  }
}
