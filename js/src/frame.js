/** Turns the caller's RGBA into what the graphs take, and back. */

/** @import { Picture } from "../index.js" */
/** @import { Pixels, Tensor } from "./types.js" */
import { InputError, shown } from "./errors.js";

/** @typedef {{ pixels: Pixels, alpha: Tensor<Uint8Array> | null }} Frame */

export const MAX_PIXELS = 260_000_000;

/**
 * The number of pixels.
 * @param {string} what
 * @param {{ width: unknown, height: unknown }} size
 */
export function checkSize(what, { width, height }) {
  const size = `${shown(width)}×${shown(height)}`;
  if (![width, height].every((side) => Number.isInteger(side) && Number(side) > 0))
    throw new InputError(`${what}'s width and height must be whole numbers from 1 up, not ${size}`);
  const count = Number(width) * Number(height);
  if (count > MAX_PIXELS)
    throw new InputError(`${what} is ${size}, over the limit of ${MAX_PIXELS} pixels; reduce it`);
  return count;
}

/**
 * Unlike `instanceof`, this knows arrays from another frame or context.
 * @param {any} data
 */
export const isBytes = (data) => /^Uint8(Clamped)?Array$/.test(data?.[Symbol.toStringTag]);

/**
 * A copy, so the caller may reuse its array at once.
 * @param {Picture & { colorSpace?: string }} image
 * @returns {Frame}
 */
export function readFrame(image) {
  if (!isBytes(image?.data))
    throw new InputError(
      "a picture is { data, width, height }, whose data is decoded RGBA in a Uint8ClampedArray " +
        `or Uint8Array; got ${shown(image?.data ?? image)}`,
    );
  const { data, width, height, colorSpace = "srgb" } = image;
  const count = checkSize("the picture", image);
  if (data.length !== 4 * count)
    throw new InputError(
      `a ${width}×${height} picture needs ${4 * count} bytes, 4 for each pixel (RGBA), ` +
        `but its data has ${data.length}`,
    );
  if (colorSpace !== "srgb")
    throw new InputError(`the picture is in ${colorSpace}; read it with colorSpace "srgb"`);

  const pixels = { data: new Uint8Array(3 * count), dims: [height, width, 3] };
  if (copyColours(data, pixels.data)) return { pixels, alpha: null };
  const alpha = new Uint8Array(count);
  for (let at = 0; at < count; at++) alpha[at] = data[4 * at + 3];
  return { pixels, alpha: { data: alpha, dims: [height, width] } };
}

/** @param {Picture["data"]} bytes */
const viewOf = (bytes) => new DataView(bytes.buffer, bytes.byteOffset, bytes.length);

// Both loops move four bytes at a time, for speed. The spare byte is overwritten by
// the next pixel, and the last pixel, which has no room for it, is copied by itself.

/**
 * Returns whether the picture is opaque.
 * @param {Picture["data"]} rgba
 * @param {Uint8Array} rgb
 */
function copyColours(rgba, rgb) {
  const [source, target, last] = [viewOf(rgba), viewOf(rgb), rgb.length / 3 - 1];
  let common = -1;
  for (let at = 0; at < last; at++) {
    const pixel = source.getInt32(4 * at, true);
    target.setInt32(3 * at, pixel, true);
    common &= pixel;
  }
  rgb.set(rgba.subarray(-4, -1), 3 * last);
  return ((common >>> 24) & rgba[4 * last + 3]) === 255;
}

/** @param {Frame} frame */
export function toPicture({ pixels: { data: rgb, dims }, alpha }) {
  const last = rgb.length / 3 - 1;
  const data = new Uint8ClampedArray(4 * last + 4);
  const [source, target] = [viewOf(rgb), viewOf(data)];
  for (let at = 0; at < last; at++)
    target.setInt32(4 * at, source.getInt32(3 * at, true) | (255 << 24), true);
  data.set([...rgb.subarray(-3), 255], 4 * last);
  if (alpha) for (let at = 0; at <= last; at++) data[4 * at + 3] = alpha.data[at];
  return { data, width: dims[1], height: dims[0] };
}
