/** What the Selector expects of each seed, before any is tried. */

/** @import { Scene } from "../scene.js" */
/** @import { Seed, Values } from "../types.js" */
import { damaged, MANIFEST } from "../bundle/files.js";
import { clip } from "../tensors.js";

/**
 * @typedef {object} Forecast
 * @property {number} expected The gain, less what failing a floor would cost.
 * @property {number} strength The first to try, or 0 if the Selector can't tell.
 */

/**
 * For each seed that the Selector knows, in their order.
 * @param {Scene} scene
 * @param {Seed[]} seeds
 * @returns {Promise<Map<Seed, Forecast>>}
 */
export async function forecast(scene, seeds) {
  const known = seeds.filter((seed) => typeof seed.column === "number");
  if (!known.length) return new Map();
  const { gains, strengths, passes } = await columns(scene);
  const entries = known.map((seed) => {
    const column = Number(seed.column);
    const gain = gains?.data[column];
    if (!Number.isFinite(gain)) throw damaged(MANIFEST, `the selector has no column ${column}`);
    const expected = Math.min(gain, gain * (passes?.data[column] ?? 1));
    const strength = clip(strengths?.data[column] ?? 0, 0, 1);
    return /** @type {const} */ ([seed, { expected, strength }]);
  });
  return new Map(entries);
}

/** @param {Map<Seed, Forecast>} forecasts */
export function bestFirst(forecasts) {
  return [...forecasts].sort(([, a], [, b]) => b.expected - a.expected).map(([seed]) => seed);
}

/**
 * @param {Scene} scene
 * @returns {Promise<Record<string, { data: ArrayLike<number> }>>}
 */
async function columns(scene) {
  const { model, trunk, gains = [] } = scene.bundle.manifest.selector;
  if (!model) return { gains: { data: gains } };
  const selector = await scene.bundle.model(model);
  /** @type {Values} */
  const inputs = { images: scene.images, ...(trunk && (await scene.outputs(trunk))) };
  for (const name of selector.inputs) inputs[name] ??= await scene.map(name);
  return selector.run(inputs);
}
