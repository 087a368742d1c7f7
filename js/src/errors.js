/** Every error that scube throws, and the checks that many settings share. */

export class ScubeError extends Error {
  name = "ScubeError";
}
export class InputError extends ScubeError {
  name = "InputError";
}
export class ModelError extends ScubeError {
  name = "ModelError";
}
export class DeviceError extends ScubeError {
  name = "DeviceError";
}

/**
 * Any value, short enough to quote in a message.
 * @param {unknown} value
 * @returns {string}
 */
export function shown(value) {
  if (typeof value === "string") return JSON.stringify(value.slice(0, 80));
  if (Array.isArray(value)) return `[${value.slice(0, 6).map(shown).join(", ")}]`;
  return Object(value) === value ? `a value of type ${value?.constructor?.name}` : String(value);
}

/**
 * Another library's error, fit to quote inside one of ours.
 * @param {unknown} error
 */
export function oneLine(error) {
  return String(error instanceof Error ? error.message : error).replace(/\s+/g, " ");
}

/**
 * The error for a name that isn't among `known`, offering the likeliest ones.
 * @param {string} kind
 * @param {unknown} name
 * @param {readonly string[]} known
 */
export function unknownName(kind, name, known) {
  const padded = (/** @type {unknown} */ word) => ` ${String(word).toLowerCase().slice(0, 80)} `;
  const text = padded(name);
  const pairs = Array.from(text.slice(1), (_, at) => text.slice(at, at + 2));
  const likeness = (/** @type {string} */ each) =>
    pairs.filter((pair) => padded(each).includes(pair)).length / (text.length + each.length);
  const nearest = known.toSorted((a, b) => likeness(b) - likeness(a)).slice(0, 3);
  return new InputError(`unknown ${kind} ${shown(name)}; nearest: ${nearest.join(", ")}`);
}

/**
 * Refuses a misspelt key, which would otherwise be ignored in silence.
 * @param {string} kind
 * @param {unknown} given
 * @param {readonly string[]} known
 */
export function checkKeys(kind, given, known) {
  if (!given || typeof given !== "object" || Array.isArray(given))
    throw new InputError(`${kind}s go in an object with ${known.join(", ")}; got ${shown(given)}`);
  for (const key of Object.keys(given))
    if (!known.includes(key)) throw unknownName(kind, key, known);
}

/**
 * @param {string} name
 * @param {unknown} value
 */
export function checkNumber(name, value, lowest = 0) {
  if (typeof value === "number" && value >= lowest && value <= 1) return value;
  throw new InputError(`${name} must be a number from ${lowest} to 1, not ${shown(value)}`);
}

/**
 * @param {string} name
 * @param {unknown} value
 */
export function checkCount(name, value) {
  if (typeof value === "number" && Number.isInteger(value) && value >= 1) return value;
  throw new InputError(`${name} must be a whole number from 1 up, not ${shown(value)}`);
}

/**
 * @param {string} name
 * @param {unknown} value
 */
export function checkFlag(name, value) {
  if (typeof value === "boolean") return value;
  throw new InputError(`${name} must be true or false, not ${shown(value)}`);
}
