/** Resizing and compositing, by the graphs that Python runs. */

/** @import { Bundle } from "../bundle/bundle.js" */
/** @import { Pixels, Tensor, Values } from "../types.js" */
import * as format1 from "../bundle/format1.js";
import { clip, rows, scalar } from "../tensors.js";

const STRIP_PIXELS = 400_000;
const STRIP_ROWS = 40;
/** A strip's last rows of the proxy are also the next one's first. */
const SHARED_ROWS = 2;

/**
 * Runs of rows that bound the float copies inside a graph: WebAssembly's memory never shrinks.
 * @param {number} height
 * @param {number} width
 */
function* strips(height, width) {
  const step = clip(Math.floor(STRIP_PIXELS / width), 1, STRIP_ROWS);
  for (let top = 0; top < height; top += step) yield [top, Math.min(top + step, height)];
}

/**
 * A picture of the same size, from what `run` gives for each strip.
 * @param {Pixels} pixels
 * @param {(top: number, bottom: number) => Promise<Tensor>} run
 * @returns {Promise<Pixels>}
 */
export async function inStrips({ dims }, run) {
  const [height, width] = dims;
  const data = new Uint8Array(height * width * 3);
  for (const [top, bottom] of strips(height, width))
    data.set((await run(top, bottom)).data, top * width * 3);
  return { data, dims };
}

/**
 * Runs a graph that treats each pixel by itself.
 * @param {Bundle} bundle
 * @param {string} graph
 * @param {Record<string, Tensor<Uint8Array>>} pictures
 * @param {Values} [settings]
 */
function pixelwise(bundle, graph, pictures, settings) {
  return inStrips(pictures.photo, async (top, bottom) => {
    const strip = Object.entries(pictures).map(([name, each]) => [name, rows(each, top, bottom)]);
    return Object.values(
      await bundle.graph(graph, { ...settings, ...Object.fromEntries(strip) }),
    )[0];
  });
}

/** @type {(bundle: Bundle, photo: Pixels, styled: Pixels, share: number) => Promise<Pixels>} */
export const blend = (bundle, photo, styled, share) =>
  pixelwise(bundle, "blend", { photo, styled }, { strength: scalar(share) });

/**
 * The styled picture's luma under the photo's chroma.
 * @type {(bundle: Bundle, photo: Pixels, styled: Pixels) => Promise<Pixels>}
 */
export const keepColours = (bundle, photo, styled) =>
  pixelwise(bundle, "keep_colours", { photo, styled });

/**
 * `photo` where the mask is 255, `edited` where it is 0.
 * @type {(bundle: Bundle, edited: Pixels, photo: Pixels, mask: Pixels) => Promise<Pixels>}
 */
export const protect = (bundle, edited, photo, mask) =>
  pixelwise(bundle, "protect", { photo, edited, mask });

/** @type {(bundle: Bundle, pixels: Pixels) => boolean} */
export const isOwnProxy = ({ manifest: { own_proxy } }, { dims: [height, width] }) =>
  height * width <= own_proxy.area && Math.max(height, width) <= own_proxy.side;

/**
 * The proxy.
 * @param {Bundle} bundle
 * @param {Pixels} pixels
 * @returns {Promise<Pixels>}
 */
export async function shrink(bundle, pixels) {
  if (isOwnProxy(bundle, pixels)) return pixels;
  if (bundle.manifest.format === 1) return format1.shrink(bundle, pixels);
  const [height, width] = pixels.dims;
  const parts = [];
  let unfinished = new Float32Array(0);
  let across = 0;
  for (const [top, bottom] of strips(height, width)) {
    const strip = { rows: rows(pixels, top, bottom), top: scalar(top), height: scalar(height) };
    const { sums } = await bundle.graph("shrink", strip);
    const values = new Float32Array(sums.data);
    for (let index = 0; index < unfinished.length; index++) values[index] += unfinished[index];
    across = sums.dims[1];
    unfinished = values.subarray(-SHARED_ROWS * across * 3);
    parts.push(values.subarray(0, -unfinished.length));
  }
  const data = new Uint8Array(parts.reduce((sum, part) => sum + part.length, 0));
  let offset = 0;
  for (const part of parts) {
    data.set(part, offset);
    offset += part.length;
  }
  return { data, dims: [data.length / across / 3, across, 3] };
}

/**
 * Applies the edit that was made to `proxy` to the full photo, whose detail carries over.
 * @param {Bundle} bundle
 * @param {Pixels} photo
 * @param {Pixels} proxy
 * @param {Pixels} edited
 */
export async function upscale(bundle, photo, proxy, edited) {
  const { coefficients } = await bundle.graph("guide", { photo: proxy, edited });
  return inStrips(photo, async (top, bottom) => {
    const strip = {
      rows: rows(photo, top, bottom),
      top: scalar(top),
      height: scalar(photo.dims[0]),
    };
    return (await bundle.graph("upscale", { ...strip, coefficients })).edited;
  });
}

/**
 * A map of bytes, or of floats from 0 to 1, at a picture's height and width.
 * @param {Bundle} bundle
 * @param {Tensor} map
 * @param {readonly number[]} shape
 * @returns {Promise<Tensor>}
 */
export async function resizeMap(bundle, map, [height, width]) {
  if (map.dims[0] === height && map.dims[1] === width) return map;
  if (bundle.manifest.format === 1) return format1.resizeMap(map, [height, width]);
  const whole = { height: scalar(height), width: scalar(width) };
  const values = { data: new Float32Array(map.data), dims: map.dims };
  // Storing into a clamped array rounds.
  const data = new (map.data instanceof Float32Array ? Float32Array : Uint8ClampedArray)(
    height * width,
  );
  for (const [top, bottom] of strips(height, Math.max(width, map.data.length / height))) {
    const strip = { values, top: scalar(top), count: scalar(bottom - top) };
    data.set((await bundle.graph("resize", { ...strip, ...whole })).resized.data, top * width);
  }
  const dims = [height, width];
  if (data instanceof Float32Array) return { data: data.map((value) => clip(value, 0, 1)), dims };
  return { data: new Uint8Array(data.buffer), dims };
}
