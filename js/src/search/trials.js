/** Tries seeds on the proxy, and finds each one's best strength that passes the floors. */

/** @import { Assessment } from "../../index.js" */
/** @import { Frame } from "../frame.js" */
/** @import { Canvas } from "../render/canvas.js" */
/** @import { Draft } from "../render/graphs.js" */
/** @import { Picture } from "../scene.js" */
/** @import { Seed } from "../types.js" */
/** @import { Judge } from "./judge.js" */

/**
 * @typedef {object} Trial
 * @property {Seed} seed
 * @property {number} strength
 * @property {number} score
 * @property {number} gain
 * @property {number} fidelity
 * @property {number} spent The appeal that it loses, as a share of what it may.
 * @property {number} merit What edits are chosen by: the gain, plus the worth of its appeal.
 * @property {Draft} [draft]
 */

export class Search {
  #judge;
  #taste;

  /**
   * @param {Canvas} canvas
   * @param {Judge} judge
   * @param {Assessment} before
   * @param {{ minFidelity: number, taste: boolean | null }} settings
   */
  constructor(canvas, judge, before, { minFidelity, taste }) {
    this.canvas = canvas;
    this.before = before;
    this.rules = judge.manifest.search;
    this.#judge = judge;
    this.floor = minFidelity;
    this.#taste = taste;
  }

  margin() {
    return this.#judge.margin(this.canvas.scene);
  }

  /**
   * The best try of each seed that has a passing one.
   * @param {Seed[]} seeds
   * @param {(seed: Seed) => number} forecastOf A strength, or 0.
   */
  async *trials(seeds, forecastOf) {
    let share = 1;
    for (const seed of seeds) {
      const forecast = forecastOf(seed) * share;
      const trial = await this.best(seed, forecast);
      if (!trial) continue;
      // A forecast that was too bold for this photo is likely so for the other seeds too.
      if (forecast && seed === seeds[0]) share = trial.strength / this.#allowed(seed, forecast);
      yield trial;
    }
  }

  /**
   * The seed's best try, if any passes. With a `forecast` strength, it stops at the first that does.
   * @param {Seed} seed
   */
  async best(seed, forecast = 0) {
    const drafts = await this.canvas.drafts(seed);
    let strength = this.#allowed(seed, forecast || this.rules.first_strength);
    /** @type {Trial | undefined} */
    let best;
    for (let count = 1; count <= this.rules.tries; count++) {
      const draft = await drafts(strength);
      const trial = await this.#measure(seed, strength, await this.canvas.preview(draft));
      if (this.#passes(trial)) {
        if (!best || trial.merit > best.merit) best = { ...trial, draft };
        if (forecast) break;
      }
      strength = this.#nextStrength(trial, count);
      if (strength === trial.strength) break;
    }
    return best;
  }

  /**
   * One cheap look at a seed: one strength, and no floor.
   * @param {Seed} seed
   */
  async screen(seed) {
    const strength = this.rules.first_strength;
    const draft = await (await this.canvas.drafts(seed))(strength);
    return this.#measure(seed, strength, await this.canvas.preview(draft), false);
  }

  /**
   * The full-size picture, with its own figures.
   * @param {Pick<Trial, "seed" | "strength" | "draft">} trial
   * @returns {Promise<[Trial, Frame]>}
   */
  async atFullSize({ seed, strength, draft }) {
    const rendered = await this.canvas.render(seed, strength, draft);
    return [await this.#measure(seed, strength, rendered), rendered.frame];
  }

  /**
   * The same for a lower strength that passes the fidelity floor, if one is soon found.
   * @param {Trial} trial
   */
  async weakened({ seed, strength }) {
    const { tries, weaker } = this.rules;
    for (let count = 1; weaker && count < tries; count++) {
      const lower = this.#allowed(seed, strength * weaker);
      if (lower === strength) break;
      strength = lower;
      const found = await this.atFullSize({ seed, strength });
      if (found[0].fidelity >= this.floor) return found;
    }
  }

  /** @param {Trial} trial */
  #passes(trial) {
    return trial.fidelity >= this.#floorFor(trial.seed) && trial.spent <= 1;
  }

  /**
   * @param {Seed} seed
   * @param {number} strength
   * @param {Picture} edited
   * @returns {Promise<Trial>}
   */
  async #measure(seed, strength, edited, withFidelity = true) {
    const judge = this.#judge;
    const { scene } = this.canvas;
    const { score } = await judge.assess(edited);
    const gain = (score - this.before.score) * judge.manifest.direction;
    const fidelity = withFidelity ? await judge.fidelity(scene, edited) : 1;
    const trial = { seed, strength, score, gain, fidelity, spent: 0, merit: gain };
    const taste = this.#tasteFor(seed);
    if (!taste) return trial;
    const appeal = (await judge.appeal(edited)) - (await judge.appeal(scene));
    return { ...trial, spent: -appeal / taste.most_lost, merit: gain + taste.weight * appeal };
  }

  /**
   * The strength that should land just inside the nearer floor.
   * @param {Trial} trial
   * @param {number} count
   */
  #nextStrength(trial, count) {
    const { near_floor, appeal_aim, loss_exponent } = this.rules;
    const [floor, passes] = [this.#floorFor(trial.seed), this.#passes(trial)];
    if (passes && trial.fidelity < floor + near_floor) return trial.strength;
    const allowed = Math.max(1 - floor - near_floor / 2, (1 - floor) / 2);
    const room = Math.min(
      allowed / Math.max(1 - trial.fidelity, 1e-3),
      appeal_aim / Math.max(trial.spent, 1e-3),
    );
    // Each try that fails backs off harder, so that the last one passes.
    const factor = passes ? Math.max(room, 1) ** loss_exponent : room ** count;
    return this.#allowed(trial.seed, trial.strength * factor);
  }

  /**
   * The nearest whole percentage that the seed may have.
   * @param {Seed} seed
   * @param {number} strength
   */
  #allowed(seed, strength) {
    const isHeld = this.#tasteFor(seed) && this.floor <= this.rules.min_fidelity;
    const nearest = Math.round(Math.min(1, strength) * 100) / 100;
    return Math.max(isHeld ? this.rules.faintest : 0.01, nearest);
  }

  /** @param {Seed} seed */
  #floorFor(seed) {
    const reserve = this.#tasteFor(seed) ? this.rules.reserve : 0;
    return Math.max(this.floor, Math.min(this.floor, this.rules.min_fidelity) + reserve);
  }

  /** @param {Seed} seed */
  #tasteFor(seed) {
    return (this.#taste ?? seed.taste) && this.#judge.manifest.taste;
  }
}
