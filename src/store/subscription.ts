/** All that was published since the subscriber last looked. */
export interface Changes {
  /** Each id once. */
  ids: string[];
  /** Some ids are unknown, as after a lost connection: read the current state again. */
  missed: boolean;
}

const MAX_WAITING_IDS = 1000;

/** Collects changes from the moment it is made. Closing it also ends a wait, which an async generator cannot do. */
export class Subscription implements AsyncIterableIterator<Changes>, Disposable {
  readonly #onClose: () => void;
  readonly #ids = new Set<string>();
  #missed = false;
  #closed = false;
  #wake = () => {};

  constructor(onClose: () => void) {
    this.#onClose = onClose;
  }

  add(id: string): void {
    if (this.#ids.size < MAX_WAITING_IDS) this.#ids.add(id);
    else this.#missed = true;
    this.#wake();
  }

  markMissed(): void {
    this.#missed = true;
    this.#wake();
  }

  async next(): Promise<IteratorResult<Changes, undefined>> {
    if (!this.#closed && !this.#missed && this.#ids.size === 0)
      await new Promise<void>((resolve) => (this.#wake = resolve));
    if (this.#closed) return { done: true, value: undefined };
    const value = { ids: [...this.#ids], missed: this.#missed };
    this.#ids.clear();
    this.#missed = false;
    return { done: false, value };
  }

  async return(): Promise<IteratorResult<Changes, undefined>> {
    this[Symbol.dispose]();
    return { done: true, value: undefined };
  }

  [Symbol.asyncIterator](): this {
    return this;
  }

  [Symbol.dispose](): void {
    this.#closed = true;
    this.#onClose();
    this.#wake();
  }
}
