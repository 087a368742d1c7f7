/** The parts of a photo that an edit can spare: a map's name, a box, or a mask. */

/** @import { Box, MapName, Mask, PackedMask } from "../../index.js" */
/** @import { Region, Tensor } from "../types.js" */
import { InputError, shown, unknownName } from "../errors.js";
import { checkSize, isBytes, MAX_PIXELS, readFrame } from "../frame.js";
import { clip } from "../tensors.js";

/** @type {MapName[]} */
const NAMES = ["subject", "faces", "skin", "text"];
const GREY_TOLERANCE = 8;

/** @type {(region: Region) => region is Tensor<Uint8Array>} */
export const isMask = (region) => typeof region === "object" && "data" in region;

/** @type {(box: Box) => boolean} */
export const isEmpty = ([left, top, right, bottom]) => left >= right || top >= bottom;

/**
 * The box's part of `window`, when that is shown at a picture's `shape`. It is rounded outwards.
 * @param {Box} box
 * @param {Box} window
 * @param {readonly number[]} shape
 * @returns {Box}
 */
export function within(box, window, [height, width]) {
  const side = (/** @type {number} */ index) => {
    const [axis, length] = index % 2 ? [1, height] : [0, width];
    const exact = ((box[index] - window[axis]) * length) / (window[axis + 2] - window[axis]);
    return clip(index < 2 ? Math.floor(exact) : Math.ceil(exact), 0, length);
  };
  return [side(0), side(1), side(2), side(3)];
}

/**
 * @param {any} protect
 * @returns {Promise<Region[]>}
 */
export async function readProtect(protect) {
  if (protect === null || protect === undefined) return [];
  if (typeof protect === "string")
    return protect.split(",").map((word) => {
      const name = NAMES.find((each) => each === word.trim().toLowerCase());
      if (!name) throw unknownName("protect", word, NAMES);
      return name;
    });
  if (Array.isArray(protect))
    return protect.some((each) => typeof each === "number")
      ? [readBox(protect)]
      : (await Promise.all(protect.map(readProtect))).flat();
  if (protect.data) return [readMask(protect)];
  if (typeof protect.mask === "string") return [await unpack(protect)];
  throw new InputError(`protect takes names, boxes and masks; got ${shown(protect)}`);
}

/**
 * @param {any} sides
 * @returns {Box}
 */
export function readBox(sides) {
  const fits = (/** @type {number} */ side) =>
    Number.isFinite(side) && Math.abs(side) <= MAX_PIXELS;
  const isFour = Array.isArray(sides) && sides.length === 4 && sides.every(fits);
  const [left, top, right, bottom] = isFour ? sides : [0, 0, 0, 0];
  /** @type {Box} */
  const box = [Math.floor(left), Math.floor(top), Math.ceil(right), Math.ceil(bottom)];
  if (isEmpty(box))
    throw new InputError(`a box is left, top, right, bottom, with an area; got ${shown(sides)}`);
  if (box[2] <= 1 && box[3] <= 1 && !sides.every(Number.isInteger))
    throw new InputError(`a box is in pixels, not in shares of the photo; got ${shown(sides)}`);
  return box;
}

/**
 * @param {Mask} mask
 * @returns {Tensor<Uint8Array>}
 */
function readMask({ data, width, height }) {
  const count = checkSize("a mask", { width, height });
  const dims = [height, width];
  if (data.length === count && ArrayBuffer.isView(data)) {
    if (data.every((value) => value >= 0 && value <= 1))
      return { data: new Uint8Array(count).map((_, at) => data[at] * 255 + 0.5), dims };
    if (isBytes(data)) return { data: new Uint8Array(data), dims };
  }
  if (data instanceof Float32Array || data.length !== 4 * count)
    throw new InputError(
      `a ${width}×${height} mask needs a typed array of ${count} bytes or numbers from 0 to 1, ` +
        `or ${4 * count} bytes of RGBA; got ${shown(data)} with ${data.length}`,
    );
  const { alpha } = readFrame({ data, width, height });
  if (alpha) return alpha;
  const grey = new Uint8Array(count).map((_, at) => {
    const [red, green, blue] = [data[4 * at], data[4 * at + 1], data[4 * at + 2]];
    if (Math.max(red, green, blue) - Math.min(red, green, blue) <= GREY_TOLERANCE) return green;
    throw new InputError(
      "the mask is a colour picture; use white on black, or a cut-out with alpha",
    );
  });
  return readMask({ data: grey, width, height });
}

/**
 * @param {Tensor<Uint8Array>} mask
 * @returns {Promise<PackedMask>}
 */
export async function pack({ data, dims: [height, width] }) {
  const stream = new Blob([data.slice()]).stream().pipeThrough(new CompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(stream).arrayBuffer());
  return { width, height, mask: bytes.toBase64() };
}

/** @param {PackedMask} packed */
async function unpack({ mask, width, height }) {
  const data = new Uint8Array(checkSize("a mask", { width, height }));
  let filled = 0;
  // `set` throws on bytes beyond the stated size, so a short text can't fill the memory.
  const write = (/** @type {Uint8Array} */ chunk) => {
    data.set(chunk, filled);
    filled += chunk.length;
  };
  try {
    const bytes = Uint8Array.fromBase64(mask);
    const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
    await stream.pipeTo(new WritableStream({ write }));
    if (filled < data.length) throw new RangeError("it ends early");
  } catch (cause) {
    throw new InputError(`the Edit's ${width}×${height} mask is damaged; save it again`, { cause });
  }
  return { data, dims: [height, width] };
}
