/** The main job: a photo becomes a Scene, the search finds an Edit, and that is rendered. */

/** @import * as api from "../index.js" */
/** @import { Choice } from "./search/choice.js" */
/** @import { Trial } from "./search/trials.js" */
/** @import { Recipe, Seed } from "./types.js" */
import { Bundle } from "./bundle/bundle.js";
import * as format1 from "./bundle/format1.js";
import { fieldsOf, readEdit, writeEdit } from "./edit.js";
import { checkKeys, InputError, unknownName } from "./errors.js";
import { readFrame, toPicture } from "./frame.js";
import { Canvas } from "./render/canvas.js";
import { drawMask } from "./render/masks.js";
import { Runtime } from "./runtime.js";
import { Scene } from "./scene.js";
import { choose } from "./search/choice.js";
import { chooseCrop } from "./search/crop.js";
import { forecast } from "./search/forecast.js";
import { Judge } from "./search/judge.js";
import { readSettings } from "./search/settings.js";
import { Search } from "./search/trials.js";

/** index.d.ts describes each method. */
export class Pipeline {
  #bundle;
  #seeds;
  #judge;

  /**
   * @param {Bundle} bundle
   * @param {Seed[]} seeds
   */
  constructor(bundle, seeds) {
    if (!(bundle instanceof Bundle)) throw new InputError("use `await Pipeline.load(bundle)`");
    this.#bundle = bundle;
    this.#seeds = seeds;
    this.#judge = new Judge(bundle.manifest);
  }

  /**
   * @param {string | URL} address
   * @param {api.LoadOptions} [options]
   */
  static async load(address, options = {}) {
    checkKeys("option", options, ["seeds", "device", "threads", "runtime"]);
    const bundle = await Bundle.open(address, await Runtime.choose(options));
    const { seeds, scorers } = bundle.manifest;
    const pipeline = new Pipeline(bundle, chooseSeeds(seeds, options.seeds ?? "all"));
    // Every call needs these, and a device that can't start should fail here.
    await Promise.all(scorers.map((each) => bundle.model(each.model)));
    return pipeline;
  }

  get seeds() {
    return this.#seeds.map(({ name, tags, credit }) => structuredClone({ name, tags, credit }));
  }

  /** @param {api.Picture} image */
  async score(image) {
    return (await this.assess(image)).score;
  }

  /** @param {api.Picture} image */
  async assess(image) {
    return this.#judge.assess(await Scene.of(this.#bundle, readFrame(image)));
  }

  /** @param {api.Picture} image */
  async rank(image) {
    const [scene, edit] = await this.#read(image, {});
    const forecasts = await forecast(scene, this.#seeds);
    const search = await this.#search(scene, edit, readSettings({}, this.#bundle.manifest.search));
    const ranked = [];
    for (const seed of this.#seeds) {
      const gain = forecasts.get(seed)?.expected ?? (await search.best(seed))?.gain ?? 0;
      ranked.push({ seed: seed.name, gain });
    }
    return ranked.sort((a, b) => b.gain - a.gain);
  }

  /**
   * @param {api.Picture} image
   * @param {api.EnhanceOptions} [options]
   */
  async enhance(image, options = {}) {
    const { format, search: rules, selector } = this.#bundle.manifest;
    const settings = readSettings(options, rules);
    const { keepColours, protect } = options;
    const [scene, edit] = await this.#read(image, { keep_colours: keepColours, protect });
    const { crop = null, cut = [] } = settings.aspect
      ? await chooseCrop(scene, settings.aspect, await keptInFrame(scene, edit))
      : {};
    const search = await this.#search(scene, { ...edit, crop }, settings);
    const changesPictures = edit.keepColours || edit.protect.length > 0;
    const plan = {
      seeds: this.#seeds,
      forecasts: await forecast(search.canvas.scene, this.#seeds),
      top: settings.top,
      trusted: !changesPictures && settings.minFidelity === rules.min_fidelity,
      exhaustive: selector.exhaustive ?? false,
    };
    const choice = await (format === 1 ? format1.choose : choose)(search, plan, settings.minGain);
    return resultOf(search, choice, cut);
  }

  /**
   * @param {api.Picture} image
   * @param {string | Partial<api.Edit>} choice
   * @param {api.ApplyOptions} [options]
   */
  async apply(image, choice, options = {}) {
    checkKeys("setting", options, ["strength", "keepColours", "protect"]);
    const fields = fieldsOf(choice);
    const [scene, edit] = await this.#read(image, {
      ...fields,
      strength: options.strength ?? fields.strength,
      keep_colours: options.keepColours ?? fields.keep_colours,
      protect: options.protect ?? fields.protect,
    });
    const { seeds } = this.#bundle.manifest;
    const seed = seeds.find((each) => each.name === edit.seed);
    if (edit.seed !== null && !seed) throw unknownName("seed", edit.seed, namesOf(seeds));
    const { strength } = edit;
    const search = await this.#search(scene, edit, { minFidelity: 0, taste: false });
    const [winner, frame] = seed && strength ? await search.atFullSize({ seed, strength }) : [];
    return resultOf(search, { winner, frame, alternatives: [] }, []);
  }

  release() {
    return this.#bundle.release();
  }

  /**
   * @param {api.Picture} image
   * @param {Parameters<typeof readEdit>[0]} fields
   * @returns {Promise<[Scene, Recipe]>}
   */
  async #read(image, fields) {
    const frame = readFrame(image);
    const edit = await readEdit(fields, frame.pixels.dims);
    return [await Scene.of(this.#bundle, frame), edit];
  }

  /**
   * @param {Scene} scene
   * @param {Recipe} edit
   * @param {ConstructorParameters<typeof Search>[3]} settings
   */
  async #search(scene, edit, settings) {
    const canvas = await Canvas.of(scene, edit);
    return new Search(canvas, this.#judge, await this.#judge.assess(canvas.scene), settings);
  }
}

/** @param {Seed[]} seeds */
const namesOf = (seeds) => seeds.map((seed) => seed.name);

/**
 * @param {Seed[]} seeds
 * @param {string | readonly string[]} choices Names and tags.
 */
function chooseSeeds(seeds, choices) {
  const chosen = [choices].flat().flatMap((word) => {
    const named = seeds.filter((seed) => word === "all" || seed.name === word);
    const found = named.length ? named : seeds.filter((seed) => seed.tags.includes(word));
    if (found.length) return found;
    throw unknownName("seed", word, [...new Set(seeds.flatMap((s) => [s.name, ...s.tags]))]);
  });
  if (!chosen.length) throw new InputError("no seeds were chosen");
  return [...new Set(chosen)];
}

/**
 * The boxes and masks. The crop looks after faces, text and the subject by itself.
 * @param {Scene} scene
 * @param {Recipe} edit
 */
function keptInFrame(scene, edit) {
  const regions = edit.protect.filter((each) => typeof each !== "string");
  return regions.length ? drawMask(regions, scene, scene.whole, scene.image.dims) : null;
}

/**
 * @param {Search} search
 * @param {Choice} choice
 * @param {api.Result["cut"]} cut
 * @returns {Promise<api.Result>}
 */
async function resultOf({ canvas, before }, { winner, frame, alternatives, reason }, cut) {
  const common = await writeEdit(canvas.edit);
  const figures = (/** @type {Trial | undefined} */ trial) => {
    const { score = before.score, gain = 0, fidelity = 1, strength = 0 } = trial ?? {};
    const seed = trial?.seed.name ?? common.seed;
    const edit = structuredClone({ ...common, seed, strength });
    return { edit, seed, strength, scoreBefore: before.score, scoreAfter: score, gain, fidelity };
  };
  return {
    ...figures(winner),
    image: toPicture(frame ?? canvas.scene.frame),
    familiar: before.familiar,
    reason: reason ?? null,
    cut,
    alternatives: alternatives.map(figures),
  };
}
