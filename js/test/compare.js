/** Compares answers with Python's, by the rule in docs/bundles.md. */

/** @typedef {Record<"number" | "strength" | "mean" | "percentile_99", number>} Tolerances */

/**
 * One line for each way in which they differ. Only the keys of `expected` count.
 * @param {any} actual
 * @param {any} expected
 * @param {Tolerances} within
 * @param {string} path
 * @returns {string[]}
 */
export function differences(actual, expected, within, path) {
  const unless = (/** @type {boolean} */ isClose) =>
    isClose ? [] : [`${path} is ${actual?.dims ?? actual}, not ${expected?.dims ?? expected}`];
  const allowed = path.endsWith("strength") ? within.strength : within.number;
  if (typeof expected === "number" && typeof actual === "number")
    return unless(Math.abs(actual - expected) <= allowed);
  if (Object(expected) !== expected || !actual) return unless(actual === expected);
  if (actual.length !== expected.length || `${actual.dims}` !== `${expected.dims}`)
    return unless(false);
  if (!expected.dims)
    return Object.keys(expected).flatMap((key) =>
      differences(actual[key], expected[key], within, `${path}.${key}`),
    );
  const range = expected.data instanceof Float32Array ? 1 : 255;
  let [total, far] = [0, 0];
  for (let at = 0; at < expected.data.length; at++) {
    const gap = Math.abs(actual.data[at] - expected.data[at]) / range;
    total += gap;
    far += Number(gap > within.percentile_99);
  }
  const [mean, share] = [total, far].map((each) => each / expected.data.length);
  if (mean <= within.mean && share <= 0.01) return [];
  return [`${path} differs by ${mean} on average, and ${share} of it is far out`];
}

/** @param {import("../src/types.js").Tensor} image RGB or RGBA. */
export function asPicture({ data, dims: [height, width, depth] }) {
  const rgba = new Uint8Array(4 * width * height).fill(255);
  for (let at = 0; at < data.length; at++) rgba[place(at, depth)] = data[at];
  return { data: rgba, width, height };
}

/** @param {import("../index.js").Picture} picture */
export function asTensor({ data, width, height }, depth = 3) {
  const kept = new Uint8Array(width * height * depth).map((_, at) => data[place(at, depth)]);
  return { data: kept, dims: [height, width, depth] };
}

/** @type {(at: number, depth: number) => number} */
const place = (at, depth) => 4 * Math.floor(at / depth) + (at % depth);

/** @type {(object: object, from: RegExp, to: (found: string) => string) => any} */
const renamed = (object, from, to) =>
  Object.fromEntries(Object.entries(object).map(([key, each]) => [key.replace(from, to), each]));

/** @param {object} object */
export const snakeCase = (object) =>
  renamed(object, /[A-Z]/g, (found) => `_${found.toLowerCase()}`);

/** @param {object} object */
export const camelCase = (object) => renamed(object, /_./g, (found) => found[1].toUpperCase());
