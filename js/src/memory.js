/** Remembers what was computed under each key. It forgets a failure, so a download is retried. */
export class Memory {
  /** @type {Map<string, Promise<any>>} */
  #known = new Map();

  /**
   * @template Value
   * @param {string} key
   * @param {() => Promise<Value>} compute
   * @returns {Promise<Value>}
   */
  once(key, compute) {
    let value = this.#known.get(key);
    if (!value) {
      value = compute();
      this.#known.set(key, value);
      value.catch(() => this.#known.delete(key));
    }
    return value;
  }

  /** Forgets everything, and returns it. */
  clear() {
    const values = [...this.#known.values()];
    this.#known.clear();
    return values;
  }
}
