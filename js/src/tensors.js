/** The little arithmetic that isn't in a graph. */

/** @import { Box } from "../index.js" */
/** @import { Tensor } from "./types.js" */

/** @param {number} value */
export const scalar = (value) => ({ data: Float32Array.of(value), dims: [] });

/** @param {number} value @param {number} low @param {number} high */
export const clip = (value, low, high) => Math.min(Math.max(value, low), high);

/**
 * The value at a fractional index, which stops at the ends.
 * @param {ArrayLike<number>} values
 * @param {number} position
 */
export function interpolate(values, position) {
  const at = clip(position, 0, values.length - 1);
  const [low, high] = [values[Math.floor(at)], values[Math.ceil(at)]];
  return low + (high - low) * (at % 1);
}

/**
 * A view, not a copy.
 * @param {Tensor<Uint8Array>} tensor
 * @param {number} top
 * @param {number} bottom
 */
export function rows({ data, dims: [height, ...rest] }, top, bottom) {
  const stride = data.length / height;
  return { data: data.subarray(top * stride, bottom * stride), dims: [bottom - top, ...rest] };
}

/**
 * @param {Tensor<Uint8Array>} tensor
 * @param {Box} box
 */
export function cropped(tensor, [left, top, right, bottom]) {
  const [height, width, ...rest] = tensor.dims;
  if (right - left === width && bottom - top === height) return tensor;
  const depth = rest[0] ?? 1;
  const stride = (right - left) * depth;
  const data = new Uint8Array((bottom - top) * stride);
  for (let row = top; row < bottom; row++) {
    const start = (row * width + left) * depth;
    data.set(tensor.data.subarray(start, start + stride), (row - top) * stride);
  }
  return { data, dims: [bottom - top, right - left, ...rest] };
}

/**
 * Raises each value of `target` to at least that of `other`.
 * @param {Tensor<Uint8Array>} target
 * @param {Tensor} other
 */
export function raise({ data }, { data: floor }) {
  for (let at = 0; at < data.length; at++) if (floor[at] > data[at]) data[at] = floor[at];
}
