// Shows one picture at a time, by the screen's frames, and listens for a press.

const LONGEST_FRAME_MS = 34;

export class Stage {
  #canvas;
  #context;
  #now = 0;
  #frameMs = 0;
  #focused = true;
  /** @type {((time: number) => void) | undefined} */
  #onPress;

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.#canvas = canvas;
    this.#context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    addEventListener("keydown", (event) => {
      if (event.code !== "Space" || !this.#onPress) return;
      event.preventDefault();
      if (!event.repeat) this.#onPress(event.timeStamp);
    });
    addEventListener("pointerdown", (event) => this.#onPress?.(event.timeStamp));
    addEventListener("blur", () => (this.#focused = false));
    document.addEventListener("visibilitychange", () => (this.#focused = false));
  }

  /**
   * Shows the cross alone, as before a first picture.
   * @param {number} ms
   */
  async settle(ms) {
    this.#drawCross();
    await this.#frame();
    await this.#hold(ms);
  }

  /**
   * Runs one trial. Call it straight after `settle` or another trial, so that it is drawn in the
   * frame that ended the last one. Times are those of the frames in which things were drawn.
   * @param {ImageBitmap} picture
   * @param {{show_ms: number, gap_ms: number}} timing
   * @param {{onStart: (onset_ms: number) => void, onPress: () => void}} events
   */
  async show(picture, timing, { onStart, onPress }) {
    // A later frame is needed if the picture wasn't decoded in time.
    if (performance.now() - this.#now > this.#frameMs) await this.#frame();
    const onset = this.#now;
    const onset_ms = performance.timeOrigin + onset;
    /** @type {number | undefined} */
    let pressed_ms;
    this.#focused = document.hasFocus();
    this.#onPress = (time) => {
      if (time < onset || pressed_ms !== undefined) return;
      pressed_ms = time - onset;
      this.#canvas.classList.add("pressed");
      onPress();
    };
    const { width, height } = this.#clear();
    this.#context.drawImage(picture, (width - picture.width) >> 1, (height - picture.height) >> 1);
    onStart(onset_ms);
    const shown_ms = await this.#hold(timing.show_ms);
    this.#drawCross();
    const gap_ms = await this.#hold(timing.gap_ms);
    this.#onPress = undefined;
    this.#canvas.classList.remove("pressed");
    return { onset_ms, shown_ms, gap_ms, pressed_ms, focused: this.#focused };
  }

  /**
   * Waits for the frame nearest to `ms` after this one, and returns the time that really passed.
   * @param {number} ms
   */
  async #hold(ms) {
    const start = this.#now;
    do await this.#frame();
    while (this.#now - start < ms - this.#frameMs / 2);
    return this.#now - start;
  }

  async #frame() {
    const before = this.#now;
    this.#now = await new Promise(requestAnimationFrame);
    this.#frameMs += (Math.min(this.#now - before, LONGEST_FRAME_MS) - this.#frameMs) / 8;
  }

  #clear() {
    this.#context.clearRect(0, 0, this.#canvas.width, this.#canvas.height);
    return this.#canvas;
  }

  #drawCross() {
    const { width, height } = this.#clear();
    this.#context.fillRect(width / 2 - 12, height / 2 - 1, 24, 2);
    this.#context.fillRect(width / 2 - 1, height / 2 - 12, 2, 24);
  }
}
