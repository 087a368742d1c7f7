// The server's answers, filed under the address that was asked. Each drawing of the page asks for
// the addresses that the state spells out, so an answer to any other can't be shown, however late.

import { Failure, inWords, request } from "./api.js";
import { redraw } from "./state.js";

/**
 * With neither part, it is on its way.
 * @template T
 * @typedef {{value?: T, error?: Failure}} Answer
 */

/** How long a request that is no longer wanted may run on, so that a dragged slider shows steps. */
const PATIENCE_MS = 250;

/** @type {Lane<any>[]} */
const lanes = [];

/**
 * Requests of one kind. Those that are asked first go first.
 * @template T
 */
export class Lane {
  /** @type {Map<string, Answer<T>>} The least recently wanted come first. */
  #answers = new Map();
  /** @type {Map<string, AbortController>} */
  #running = new Map();
  /** @type {Set<string>} */
  #wanted = new Set();
  #width;
  #room;

  /**
   * @param {number} width How many requests run at once.
   * @param {number} room How many answers are kept.
   */
  constructor(width, room) {
    this.#width = width;
    this.#room = room;
    lanes.push(this);
  }

  /**
   * The answer, if there is one. It sends nothing.
   * @param {string} url
   * @returns {Answer<T>}
   */
  peek(url) {
    return this.#answers.get(url) ?? {};
  }

  /** The answer that came, or was wanted, last. */
  get latest() {
    return [...this.#answers].at(-1);
  }

  /**
   * @param {string} url
   * @param {boolean} [mayStart] If not, a request that is already running still runs on.
   * @returns {Answer<T>}
   */
  ask(url, mayStart = true) {
    this.#wanted.add(url);
    const answer = this.#answers.get(url);
    if (answer) {
      this.#answers.delete(url);
      this.#answers.set(url, answer);
    } else if (mayStart && !this.#running.has(url) && this.#running.size < this.#width) {
      this.#send(url);
    }
    return answer ?? {};
  }

  /** @param {string} url */
  async #send(url) {
    const control = new AbortController();
    this.#running.set(url, control);
    const watch = setInterval(() => this.#wanted.has(url) || control.abort(), PATIENCE_MS);
    /** @type {Answer<T>} */
    const answer = await request(url, { signal: control.signal })
      .then(async (response) =>
        response.headers.get("content-type")?.startsWith("image/")
          ? URL.createObjectURL(await response.blob())
          : response.json(),
      )
      .then(
        (value) => ({ value }),
        (error) => ({ error: error instanceof Failure ? error : new Failure(inWords(error)) }),
      );
    clearInterval(watch);
    this.#running.delete(url);
    if (!control.signal.aborted) this.#answers.set(url, answer);
    redraw();
  }

  /** Before a drawing. Failures that the last one didn't show get another chance. */
  begin() {
    for (const [url, { value, error }] of this.#answers) {
      if (!this.#wanted.has(url) && (error || this.#answers.size > this.#room)) {
        if (typeof value === "string") URL.revokeObjectURL(value);
        this.#answers.delete(url);
      }
    }
    this.#wanted.clear();
  }

  forgetFailures() {
    for (const [url, { error }] of this.#answers) if (error) this.#answers.delete(url);
  }
}

export function beginDrawing() {
  for (const lane of lanes) lane.begin();
}

export function retry() {
  for (const lane of lanes) lane.forgetFailures();
  redraw();
}
