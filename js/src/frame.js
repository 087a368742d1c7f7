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

/**
 * Returns whether the picture is opaque.
 * @param {Picture["data"]} rgba
 * @param {Uint8Array} rgb
 */
function copyColours(rgba, rgb) {
  let opaque = 255;
  for (let from = 0, to = 0; to < rgb.length; from += 4, to += 3) {
    rgb[to] = rgba[from];
    rgb[to + 1] = rgba[from + 1];
    rgb[to + 2] = rgba[from + 2];
    opaque &= rgba[from + 3];
  }
  return opaque === 255;
}

/** @param {Frame} frame */
export function toPicture({ pixels: { data: rgb, dims }, alpha }) {
  const rgba = new Uint8Array((rgb.length / 3) * 4);
  for (let from = 0, to = 0; from < rgb.length; from += 3, to += 4) {
    rgba[to] = rgb[from];
    rgba[to + 1] = rgb[from + 1];
    rgba[to + 2] = rgb[from + 2];
    rgba[to + 3] = alpha ? alpha.data[to >> 2] : 255;
  }
  return { data: new Uint8ClampedArray(rgba.buffer), width: dims[1], height: dims[0] };
}
