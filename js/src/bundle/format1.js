/** All that differs for the bundles of scube 0.1, which keep giving the answers that they gave. */

/** @import { Choice, Plan } from "../search/choice.js" */
/** @import { Search } from "../search/trials.js" */
/** @import { Manifest, Pixels, Tensor } from "../types.js" */
/** @import { Bundle } from "./bundle.js" */
import { bestFirst } from "../search/forecast.js";

const NO_GAIN = "no seed gains enough";

/**
 * @param {any} old
 * @returns {Manifest}
 */
export function upgrade(old) {
  /** @type {Record<string, any[]>} */
  const { scorers, seeds } = old;
  const gains = seeds.map((seed) => seed.gain ?? 0);
  return {
    ...old,
    runtime: { onnxruntime: "1.17" },
    own_proxy: { area: 250_000, side: 250_000 },
    scorers: scorers.map((scorer) => ({ ...scorer, margins: old.margins })),
    fidelity: { model: old.fidelity, trunk: old.trunk },
    selector: old.selector ? { model: old.selector, trunk: old.trunk } : { gains },
    saliency: null,
    detectors: [],
    taste: null,
    search: {
      // With no taste, screening or familiarity, only `appeal_aim` has an effect: it sets no limit.
      ...{ appeal_aim: 1, shortlist: 0, hope_factor: 0, hope_slack: 0 },
      ...{ weaker: 0, faintest: 0, reserve: 0, least_gain: 0, familiar_from: 0 },
      reasons: { unfamiliar: "", none_passes: "", none_likely: "", none_gains: NO_GAIN },
      ...old.search,
    },
    ramps: {},
    seeds: seeds.map((seed, index) => ({
      ...seed,
      constants: Object.fromEntries(
        Object.entries(seed.constants).map(([name, each]) => [name, { ...each, type: "float32" }]),
      ),
      enlarge: [],
      column: "gain" in seed ? index : (seed.column ?? null),
      taste: false,
    })),
  };
}

/**
 * It tries the top seeds and all that have no forecast, and never looks further.
 * @param {Search} search
 * @param {Plan} plan
 * @param {number | null} minGain
 * @returns {Promise<Choice>}
 */
export async function choose(search, { seeds, forecasts, top }, minGain) {
  const margin = minGain ?? (await search.margin());
  const best = bestFirst(forecasts).slice(0, top);
  const passed = [];
  for (const seed of seeds.filter((each) => best.includes(each) || !forecasts.has(each))) {
    const trial = await search.best(seed);
    if (trial) passed.push(trial);
    passed.sort((a, b) => b.gain - a.gain).splice(top);
  }
  while (passed.length && passed[0].gain > margin) {
    const [winner, frame] = await search.atFullSize(passed.splice(0, 1)[0]);
    if (winner.gain > (minGain ?? 0) && winner.fidelity >= search.floor)
      return { winner, frame, alternatives: passed };
  }
  return { alternatives: passed, reason: NO_GAIN };
}

/**
 * Its graph takes the whole photo.
 * @param {Bundle} bundle
 * @param {Pixels} image
 */
export async function shrink(bundle, image) {
  return /** @type {Pixels} */ ((await bundle.graph("shrink", { image })).proxy);
}

/**
 * It has no graph for this. Only a mask's preview is ever resized, so the nearest value will do.
 * @param {Tensor} values
 * @param {readonly number[]} shape
 */
export function resizeMap({ data, dims }, [height, width]) {
  const nearest = (/** @type {number} */ _, /** @type {number} */ at) =>
    data[
      Math.floor(((Math.floor(at / width) + 0.5) * dims[0]) / height) * dims[1] +
        Math.floor((((at % width) + 0.5) * dims[1]) / width)
    ];
  return { data: new Uint8Array(height * width).map(nearest), dims: [height, width] };
}
