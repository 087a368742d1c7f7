/** Checks a manifest once, so that nothing later trips over a damaged one. */

/** @import { Manifest } from "../types.js" */
import { ModelError, oneLine } from "../errors.js";
import { damaged, FILE_NAME, MANIFEST } from "./files.js";
import { upgrade } from "./format1.js";

const FORMAT = 2;

/**
 * A shape is a test, a list of one shape, or an object of shapes in which `*` stands for any key.
 * @typedef {((value: any) => boolean) | Shape[] | { [key: string]: Shape }} Shape
 */
/** @type {Record<string, (value: any) => boolean>} */
const { number, text, flag, file, numbers } = {
  number: Number.isFinite,
  text: (value) => typeof value === "string",
  flag: (value) => typeof value === "boolean",
  file: (value) => text(value) && FILE_NAME.test(value),
  numbers: (value) => Array.isArray(value) && value.length > 1 && value.every(number),
};
/** @type {(shape: Shape) => Shape} */
const optional = (shape) => (value) => (value ?? null) === null || !misfit(value, shape);
/** @type {(keys: string, shape: Shape) => Record<string, Shape>} */
const each = (keys, shape) => Object.fromEntries(keys.split(" ").map((key) => [key, shape]));

/** @type {Record<string, Shape>} */
const SHAPE = {
  runtime: { onnxruntime: text },
  own_proxy: each("area side", number),
  graphs: { ...each("shrink blend keep_colours protect guide upscale", file), "*": file },
  scorers: [{ model: file, weight: number, margins: numbers }],
  direction: (value) => value === 1 || value === -1,
  fidelity: each("model trunk", file),
  selector: { ...each("model trunk", optional(file)), gains: optional([number]) },
  saliency: optional({ model: file }),
  detectors: [{ model: file }],
  taste: optional({ model: file, weight: number, most_lost: number }),
  search: {
    ...each("top min_fidelity first_strength tries near_floor loss_exponent appeal_aim", number),
    ...each("weaker faintest reserve", number),
    ...each("shortlist hope_factor hope_slack least_gain familiar_from", number),
    reasons: each("unfamiliar none_passes none_gains none_likely", text),
  },
  ramps: { "*": numbers },
  seeds: [
    {
      name: text,
      tags: [text],
      ...each("models enlarge", [file]),
      constants: {
        "*": { file, type: (value) => value === "uint8" || value === "float32", shape: [number] },
      },
      ...each("full_size taste", flag),
      column: optional(number),
    },
  ],
  margins: optional(numbers),
};

/**
 * A manifest of any known format, in the shape of the latest.
 * @param {Uint8Array} content
 * @returns {Manifest}
 */
export function readManifest(content) {
  let manifest;
  try {
    manifest = JSON.parse(new TextDecoder().decode(content));
    if (manifest.format === 1) manifest = upgrade(manifest);
  } catch (error) {
    throw damaged(MANIFEST, oneLine(error));
  }
  if (manifest.format > FORMAT)
    throw new ModelError(
      `the bundle has format ${manifest.format}, which is newer than this package reads ` +
        `(up to ${FORMAT}); upgrade the scube package`,
    );
  const fault =
    misfit(manifest, { format: (value) => value === 1 || value === FORMAT, ...SHAPE }) ??
    ["scorers", "seeds"].find((key) => !manifest[key].length);
  if (fault) throw damaged(MANIFEST, `${fault.replace(/^value\./, "")} is missing or wrong`);
  return manifest;
}

/**
 * The path of the first part that doesn't fit.
 * @param {any} value
 * @param {Shape} shape
 * @returns {string | undefined}
 */
function misfit(value, shape, path = "value") {
  if (typeof shape === "function") return shape(value) ? undefined : path;
  if (Object(value) !== value || Array.isArray(value) !== Array.isArray(shape)) return path;
  /** @type {Record<string, Shape>} */
  const { "*": any, ...named } = Array.isArray(shape) ? { "*": shape[0] } : shape;
  return [...Object.keys(named), ...(any ? Object.keys(value) : [])]
    .map((key) => misfit(value[key], named[key] ?? any, `${path}.${key}`))
    .find(Boolean);
}
