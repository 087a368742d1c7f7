/** What the bundle's models say of pictures: scores, margins, content kept and appeal. */

/** @import { Assessment } from "../../index.js" */
/** @import { Picture } from "../scene.js" */
/** @import { Manifest, Scorer, Values } from "../types.js" */
import { ModelError } from "../errors.js";
import { clip, interpolate } from "../tensors.js";

export class Judge {
  /** @param {Manifest} manifest */
  constructor(manifest) {
    this.manifest = manifest;
  }

  /**
   * A mix is the weighted mean, in which a negative weight counts one minus that score.
   * @param {Picture} picture
   * @returns {Promise<Assessment>}
   */
  async assess(picture) {
    const { scorers } = this.manifest;
    const parts = await Promise.all(scorers.map((each) => this.#assess(each, picture)));
    if (scorers[0].weight === 1) return parts[0];
    const terms = scorers.map(({ weight }, at) => weight * parts[at].score - Math.min(weight, 0));
    const familiar = parts.map((each) => each.familiar).filter((each) => each !== null);
    return {
      score: clip(sum(terms), 0, 1),
      familiar: familiar.length ? familiar.every(Boolean) : null,
      percentile: null,
      appeal: null,
    };
  }

  /**
   * The gain needed. Each scorer that is being raised asks for its own margin, by its weight.
   * @param {Picture} picture
   */
  async margin(picture) {
    const { scorers, direction, search, margins } = this.manifest;
    if (margins) return lookUp(margins, (await this.assess(picture)).score);
    const raised = scorers.filter((each) => each.weight * direction > 0);
    const asked = raised.map(async (each) => {
      const { score } = await this.#assess(each, picture);
      return Math.abs(each.weight) * lookUp(each.margins, score);
    });
    return Math.max(sum(await Promise.all(asked)), search.least_gain);
  }

  /**
   * @param {Picture} original
   * @param {Picture} edited
   */
  async fidelity(original, edited) {
    const { model, trunk } = this.manifest.fidelity;
    const outputs = await original.bundle.run(model, {
      original: (await original.outputs(trunk)).features,
      features: (await edited.outputs(trunk)).features,
    });
    return clip(figure(outputs, "fidelity"), 0, 1);
  }

  /** @param {Picture} picture */
  async appeal(picture) {
    const { taste } = this.manifest;
    return taste ? figure(await picture.outputs(taste.model), "appeal") : 0;
  }

  /**
   * @param {Scorer} scorer
   * @param {Picture} picture
   * @returns {Promise<Assessment>}
   */
  async #assess({ model, calibration }, picture) {
    const outputs = await picture.outputs(model);
    const score = clip(figure(outputs, "scores"), 0, 1);
    const { familiarity, appeal } = outputs;
    return {
      score,
      familiar: familiarity ? familiarity.data[0] >= this.manifest.search.familiar_from : null,
      percentile: calibration?.percentiles ? percentile(calibration.percentiles, score) : null,
      appeal: appeal ? appeal.data[0] : null,
    };
  }
}

/** @param {number[]} values */
const sum = (values) => values.reduce((total, each) => total + each, 0);

/** @type {(table: number[], score: number) => number} */
const lookUp = (table, score) => interpolate(table, score * (table.length - 1));

/**
 * @param {number[]} scores At evenly spaced percentiles.
 * @param {number} score
 */
function percentile(scores, score) {
  const above = scores.findIndex((each) => each > score);
  if (above < 1) return above ? 100 : 0;
  const short = (scores[above] - score) / (scores[above] - scores[above - 1]);
  return (100 * (above - short)) / (scores.length - 1);
}

/**
 * @param {Values} outputs
 * @param {string} name
 */
function figure(outputs, name) {
  const value = outputs[name]?.data[0];
  if (Number.isFinite(value)) return value;
  throw new ModelError(
    `a model's "${name}" is ${value}; try the device "wasm", or export it again`,
  );
}
