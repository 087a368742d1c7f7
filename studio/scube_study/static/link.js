// The page's link to the server. Answers wait in the browser until the server has them.

/**
 * @typedef {object} Study
 * @property {string} id
 * @property {string} consent
 * @property {number} trials
 * @property {number} show_ms
 * @property {number} gap_ms
 * @property {number} picture_bytes
 * @property {boolean[]} practice Which of the opening trials call for a press.
 *
 * @typedef {object} Answer A trial that has only begun has just its number and its onset.
 * @property {number} trial
 * @property {number} onset_ms
 * @property {number} [shown_ms]
 * @property {number} [gap_ms]
 * @property {number} [pressed_ms]
 * @property {boolean} [focused]
 *
 * @typedef {{next: number, code: string | null}} Place
 */

const RETRY_MS = 2000;

/**
 * Asks until the server answers, so that a restart or a lost connection costs nothing.
 * @template T
 * @param {string} name
 * @param {{token?: string, body?: unknown}} request
 * @param {(response: Response) => Promise<T>} [read]
 * @returns {Promise<T>}
 */
export async function ask(name, { token = "", body }, read = (response) => response.json()) {
  for (;;) {
    let refusal;
    try {
      const response = await fetch(`api/${name}`, {
        method: body ? "POST" : "GET",
        headers: { "Content-Type": "application/json", "X-Player": token },
        body: JSON.stringify(body),
      });
      if (response.ok) return await read(response);
      if (response.status < 500 && response.status !== 429) refusal = await response.json();
    } catch (error) {
      console.warn(error);
    }
    if (refusal) throw new Error(refusal.detail);
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}

export class Link {
  /** @type {Promise<unknown>} */
  #sending = Promise.resolve();
  /** @type {Answer[]} */
  #waiting;
  #token;

  /** @param {string} token */
  constructor(token) {
    this.#token = token;
    this.#waiting = JSON.parse(localStorage.getItem(token) ?? "[]");
  }

  /**
   * Every trial's picture, still encoded.
   * @param {Study} study
   * @param {(share: number) => void} onProgress
   * @returns {Promise<Blob[]>}
   */
  async pictures({ trials, picture_bytes: size }, onProgress) {
    const bytes = await ask("pictures", { token: this.#token }, async (response) => {
      const reader = /** @type {ReadableStream<Uint8Array>} */ (response.body).getReader();
      const all = new Uint8Array(trials * size);
      for (let filled = 0; filled < all.length;) {
        const { value } = await reader.read();
        if (!value) throw new Error("The download was cut short.");
        all.set(value, filled);
        filled += value.length;
        onProgress(filled / all.length);
      }
      return all;
    });
    return Array.from({ length: trials }, (_, trial) => {
      return new Blob([bytes.subarray(trial * size, (trial + 1) * size)], { type: "image/jpeg" });
    });
  }

  /** @param {Answer} answer */
  record(answer) {
    this.#keep([...this.#waiting.filter(({ trial }) => trial !== answer.trial), answer]);
    this.#sending = this.#sending.then(async () => {
      if (this.#waiting.length) await this.#send();
    });
  }

  /** Where the player stands, once the server has every answer. */
  async place() {
    await this.#sending;
    return this.#send();
  }

  /** @returns {Promise<Place>} */
  async #send() {
    const sent = this.#waiting;
    const place = await ask("answers", { token: this.#token, body: sent });
    this.#keep(this.#waiting.filter((answer) => !sent.includes(answer)));
    return place;
  }

  /** @param {Answer[]} answers */
  #keep(answers) {
    this.#waiting = answers;
    localStorage.setItem(this.#token, JSON.stringify(answers));
  }
}
