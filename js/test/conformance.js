/** Checks this host against a bundle's fixtures. It runs in Node.js and in a browser. */

/** @import { Rules, Tensor } from "../src/types.js" */
/** @import { Tolerances } from "./compare.js" */
import { Bundle } from "../src/bundle/bundle.js";
import { locate, readFile } from "../src/bundle/files.js";
import { readEdit } from "../src/edit.js";
import { readFrame } from "../src/frame.js";
import { Pipeline } from "../src/pipeline.js";
import { drawMask } from "../src/render/masks.js";
import { Runtime } from "../src/runtime.js";
import { MAPS, Scene } from "../src/scene.js";
import { choose } from "../src/search/choice.js";
import { chooseCrop, parseAspect } from "../src/search/crop.js";
import { forecast } from "../src/search/forecast.js";
import { Search } from "../src/search/trials.js";
import { asPicture, asTensor, camelCase, differences, snakeCase } from "./compare.js";

/** @typedef {{ step: string, given: any, expected: any }} Case */

/**
 * @param {string | URL} address
 * @param {import("../index.js").LoadOptions} [options]
 */
export async function conformance(address, options = {}) {
  const runtime = await Runtime.choose(options);
  const bundle = await Bundle.open(address, runtime);
  const folder = new URL("conformance/", locate(address));
  const arrays = new Bundle(folder, bundle.manifest, runtime);
  /** @type {{ cases: Case[], tolerances: Tolerances }} */
  const { cases, tolerances } = JSON.parse(
    new TextDecoder().decode(await readFile(folder, "cases.json")),
  );
  /** @type {(value: any) => Promise<any>} */
  const loaded = async (value) => {
    if (value?.file) return arrays.constant(value);
    if (value?.constructor !== Object) return value;
    const entries = Object.entries(value).map(async ([key, each]) => [key, await loaded(each)]);
    return Object.fromEntries(await Promise.all(entries));
  };
  const steps = stepsOf(bundle);
  return {
    cases,
    /** Each way in which this host's answer differs. */
    faults: async (/** @type {Case} */ { step, given, expected }) => {
      const actual = await steps[step](await loaded(given));
      return differences(actual, await loaded(expected), tolerances, step);
    },
  };
}

/**
 * @param {Bundle} bundle
 * @returns {Record<string, (given: any) => Promise<object>>}
 */
function stepsOf(bundle) {
  const { manifest } = bundle;
  const pipeline = new Pipeline(bundle, manifest.seeds);
  const sceneOf = (/** @type {Tensor} */ image) => Scene.of(bundle, readFrame(asPicture(image)));
  return {
    proxy: async ({ image }) => ({ proxy: (await sceneOf(image)).image }),
    assess: ({ image }) => pipeline.assess(asPicture(image)),
    async maps({ image }) {
      const scene = await sceneOf(image);
      return Object.fromEntries(await Promise.all(MAPS.map(async (n) => [n, await scene.map(n)])));
    },
    async forecast({ image }) {
      const found = [...(await forecast(await sceneOf(image), manifest.seeds))];
      return { forecasts: Object.fromEntries(found.map(([seed, each]) => [seed.name, each])) };
    },
    async mask({ image, edit }) {
      const [scene, { protect }] = [await sceneOf(image), await readEdit(edit, image.dims)];
      return { mask: await drawMask(protect, scene, scene.whole, image.dims) };
    },
    async apply({ image, edit }) {
      const result = await pipeline.apply(asPicture(image), edit);
      return { ...snakeCase(result), image: asTensor(result.image, image.dims[2]) };
    },
    enhance: async ({ image, settings }) =>
      snakeCase(await pipeline.enhance(asPicture(image), camelCase(settings))),
    search: (given) => madeUpSearch(manifest.search, given),
    crop({ maps, mask, size: [width, height], aspect }) {
      const map = (/** @type {string} */ name) => maps[name];
      return chooseCrop({ map, whole: [0, 0, width, height] }, parseAspect(aspect), mask);
    },
  };
}

/**
 * Runs the search with a table of figures in place of the canvas and the models.
 * @param {Rules} rules
 * @param {any} given
 */
async function madeUpSearch(rules, given) {
  const { before, figures } = given;
  const measured = new Set();
  /** @type {(trial: any) => string} */
  const named = ({ seed, strength }) => `${seed.name} ${Math.round(100 * strength)}`;
  const look = (/** @type {string} */ key) => measured.add(key) && (figures[key] ?? [0, 0, 0]);
  /** @type {Record<string, (first: any, second: any) => unknown>} */
  const methods = {
    drafts: (seed) => (/** @type {number} */ strength) => named({ seed, strength }),
    preview: (draft) => look(`${draft} preview`),
    render: (seed, strength) => look(`${named({ seed, strength })} full`),
    margin: () => given.margin,
    assess: ([score]) => ({ score }),
    fidelity: (_, edited) => edited[1],
    appeal: (picture) => picture[2],
  };
  /** @type {any} */
  const world = {
    ...methods,
    scene: [before.score, 1, before.appeal],
    manifest: { search: rules, direction: 1, taste: given.taste },
  };
  const forecasts = new Map();
  for (const seed of given.seeds)
    if (seed.name in given.forecasts) forecasts.set(seed, given.forecasts[seed.name]);
  const search = new Search(world, world, before, { minFidelity: given.min_fidelity, taste: null });
  const choice = await choose(search, { ...given, forecasts }, given.min_gain);
  return {
    winner: choice.winner ? named(choice.winner) : null,
    alternatives: choice.alternatives.map(named),
    reason: choice.reason ?? null,
    measured: [...measured].sort(),
  };
}
