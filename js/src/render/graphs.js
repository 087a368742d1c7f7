/** Runs a seed's models in order. Each input is fed by name, with the latest value of that name. */

/** @import { Session } from "../runtime.js" */
/** @import { Scene } from "../scene.js" */
/** @import { Pixels, Seed, Values } from "../types.js" */
import { ModelError } from "../errors.js";
import { MAPS } from "../scene.js";
import { rows, scalar } from "../tensors.js";
import { inStrips } from "./compositing.js";

/**
 * A seed at one strength, before masks.
 * @typedef {object} Draft
 * @property {Pixels} styled
 * @property {(() => Promise<Pixels>) | null} enlarge Gives `styled` at the photo's size.
 * @property {number} share How much is blended in: all, if the seed rendered the strength itself.
 */

/**
 * The seed on the Scene's image, by strength. One whose strengths are blends is painted once.
 * @param {Scene} scene
 * @param {Seed} seed
 * @returns {Promise<(strength: number) => Promise<Draft>>}
 */
export async function drafts(scene, seed) {
  const { bundle } = scene;
  const [models, constants] = await Promise.all([
    Promise.all(seed.models.map((file) => bundle.model(file))),
    Promise.all(
      Object.entries(seed.constants).map(async ([name, each]) => [
        name,
        await bundle.constant(each),
      ]),
    ).then(Object.fromEntries),
  ]);
  const at = async (/** @type {number} */ strength) => {
    const values = await paint(scene, seed, models, { strength: scalar(strength), ...constants });
    return {
      styled: picture(seed, values, "styled", scene.image),
      enlarge: seed.enlarge.length ? () => enlarge(scene, seed, values) : null,
      share: 1,
    };
  };
  if (models.some((model) => model.inputs.includes("strength"))) return at;
  const full = await at(1);
  return async (share) => ({ ...full, share });
}

/**
 * @param {Scene} scene
 * @param {Seed} seed
 * @param {Session[]} models
 * @param {Values} values
 */
async function paint(scene, seed, models, values) {
  // Where each value comes from, for those that depend on the photo alone.
  const origins = new Map(["image", ...MAPS].filter((n) => !values[n]).map((n) => [n, n]));
  for (const [index, model] of models.entries()) {
    const sources = model.inputs.map((name) => origins.get(name));
    const origin = sources.every(Boolean) && `${seed.models[index]}(${sources})`;
    const compute = () => run(scene, model, values);
    Object.assign(values, await (origin ? scene.once(origin, compute) : compute()));
    for (const name of model.outputs) origin ? origins.set(name, origin) : origins.delete(name);
  }
  return values;
}

/**
 * @param {Scene} scene
 * @param {Seed} seed
 * @param {Values} painted
 */
async function enlarge(scene, seed, painted) {
  const photo = scene.visible;
  const values = { ...painted, height: scalar(photo.dims[0]), width: scalar(photo.dims[1]) };
  const varying = ["rows", "top"];
  /** @type {Session[]} */
  const forEachStrip = [];
  for (const model of await Promise.all(seed.enlarge.map((file) => scene.bundle.model(file)))) {
    if (model.inputs.some((name) => varying.includes(name))) {
      varying.push(...model.outputs);
      forEachStrip.push(model);
    } else Object.assign(values, await run(scene, model, values));
  }
  return inStrips(photo, async (top, bottom) => {
    const strip = rows(photo, top, bottom);
    const own = { ...values, rows: strip, top: scalar(top) };
    for (const model of forEachStrip) Object.assign(own, await run(scene, model, own));
    return picture(seed, own, "edited", strip);
  });
}

/**
 * @param {Scene} scene
 * @param {Session} model
 * @param {Values} values
 */
async function run(scene, model, values) {
  /** @type {Values} */
  const inputs = { image: scene.image, ...values };
  for (const name of model.inputs) if (MAPS.includes(name)) inputs[name] ??= await scene.map(name);
  return model.run(inputs);
}

/**
 * @param {Seed} seed
 * @param {Values} values
 * @param {string} name
 * @param {Pixels} like
 */
function picture(seed, values, name, like) {
  const { data, dims } = values[name] ?? {};
  if (data instanceof Uint8Array && `${dims}` === `${like.dims}`) return { data, dims };
  const expected = `an output "${name}" of ${like.dims.join("×")} bytes`;
  throw new ModelError(`seed "${seed.name}" doesn't give ${expected}; mend or remove that seed`);
}
