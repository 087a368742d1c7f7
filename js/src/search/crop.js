/**
 * Chooses what a crop to another shape keeps.
 *
 * The crop is the largest of its shape, so it only slides along one side of the photo. Everything
 * that matters is projected onto that side, and every position is weighed.
 */

/** @import { Box, Result } from "../../index.js" */
/** @import { Scene } from "../scene.js" */
/** @import { Tensor } from "../types.js" */
import { InputError, shown } from "../errors.js";
import { interpolate } from "../tensors.js";

/**
 * Where something lies along the side, in the photo's pixels, with its share of the photo.
 * @typedef {{ start: number, stop: number, area: number }} Span
 */

const MOST_OBLONG = 100;
/** Of keeping each whole, when they don't all fit. All of the attention is worth 1. */
const WORTH = /** @type {const} */ ([
  ["faces", 1],
  ["text", 0.8],
  ["subject", 0.2],
]);
const FULL_WORTH_AREA = 0.004;
/** Half a face or half a word is worse than none, by this share of its worth. */
const SLICED = 0.3;
/** People look towards the middle whatever is there: the deviation, as a share of a side. */
const CENTRE_SPREAD = 0.25;
/** The room wanted between an edge and what is kept, as a share of the crop's side. */
const AIR = 0.04;

/**
 * Width and height.
 * @param {unknown} aspect
 */
export function parseAspect(aspect) {
  const text = Array.isArray(aspect) ? aspect.join(":") : String(aspect);
  const parts = /^\s*(\d*\.?\d+)\s*(?:[:xX×/]\s*(\d*\.?\d+)\s*)?$/.exec(text);
  const [width, height] = [Number(parts?.[1]), Number(parts?.[2] ?? 1)];
  if (height > 0 && width * MOST_OBLONG >= height && width <= height * MOST_OBLONG)
    return [width, height];
  throw new InputError(
    `an aspect is width:height, such as 4:5 or 16:9, from 1:${MOST_OBLONG} to ${MOST_OBLONG}:1; ` +
      `got ${shown(aspect)}`,
  );
}

/**
 * Where faces, text and the subject all fit, they are kept whole. Then attention decides.
 * @param {Pick<Scene, "map" | "whole">} scene
 * @param {number[]} aspect
 * @param {Tensor | null} mask Bytes at any size. What it protects comes first.
 * @returns {Promise<{ crop: Box, cut: Result["cut"] }>}
 */
export async function chooseCrop(scene, [wide, tall], mask) {
  const [, , width, height] = scene.whole;
  const sideways = wide * height < width * tall;
  const length = sideways ? width : height;
  const side = Math.max(1, toEven(sideways ? (height * wide) / tall : (width * tall) / wide));
  if (side >= length) return { crop: scene.whole, cut: [] };

  const windows = new Windows(sideways, length, side);
  const attention = windows.shares(favouringCentre(await scene.map("saliency")));
  /** @type {Map<Result["cut"][number], Span[]>} */
  const found = new Map();
  let starts = Array.from({ length: length - side + 1 }, (_, start) => start);
  if (mask) {
    const solid = above(mask, 127);
    const [share, spans] = [windows.shares(solid), windows.spans(solid)];
    const held = (/** @type {number} */ start) => spans.filter((s) => windows.holds(start, [s]));
    const kept = starts.map((start) => share(start) + areaOf(held(start)));
    const most = kept.reduce((a, b) => Math.max(a, b));
    starts = starts.filter((start) => kept[start] >= most - 1e-12);
    found.set("protected", spans);
  }
  for (const [kind] of WORTH) found.set(kind, windows.spans(above(await scene.map(kind), 0.5)));

  const merit = (/** @type {number} */ start) => {
    let total = (attention(start) + attention(start, 3 * AIR)) / 2;
    total -= 1e-3 * Math.abs(start / (length - side) - 0.5); // ties go to the centre
    for (const [kind, worth] of WORTH) {
      const spans = found.get(kind) ?? [];
      const unit = worth / Math.max(areaOf(spans), FULL_WORTH_AREA);
      for (const span of spans)
        total += unit * span.area * windows.merit(start, span, kind === "subject" ? 0 : SLICED);
    }
    return total;
  };
  const cutAt = (/** @type {number} */ start) =>
    [...found].filter(([, spans]) => !windows.holds(start, spans)).map(([kind]) => kind);
  const allWhole = starts.filter((start) => cutAt(start).every((kind) => kind === "protected"));
  const [start] = (allWhole.length ? allWhole : starts)
    .map((each) => [each, merit(each)])
    .reduce((best, each) => (each[1] > best[1] ? each : best));
  const stop = start + side;
  return { crop: sideways ? [start, 0, stop, height] : [0, start, width, stop], cut: cutAt(start) };
}

/** The positions of the crop, each named by its start. */
class Windows {
  /**
   * @param {boolean} sideways
   * @param {number} length
   * @param {number} side
   */
  constructor(sideways, length, side) {
    this.sideways = sideways;
    this.length = length;
    this.side = side;
  }

  /** @param {Tensor} found */
  spans(found) {
    const counts = this.#projected(found);
    /** @type {Span[]} */
    const spans = [];
    for (const [at, count] of counts.entries()) {
      if (!count) continue;
      const start = Math.floor((at * this.length) / counts.length);
      if (!counts[at - 1]) spans.push({ start, stop: 0, area: 0 });
      const span = spans[spans.length - 1];
      span.stop = Math.ceil(((at + 1) * this.length) / counts.length);
      span.area += count / found.data.length;
    }
    return spans;
  }

  /**
   * How much of a map lies inside a window.
   * @param {Tensor} map
   */
  shares(map) {
    let all = 0;
    const totals = [0, ...this.#projected(map)].map((each) => {
      all += each;
      return all;
    });
    const upTo = (/** @type {number} */ place) =>
      interpolate(totals, (place * (totals.length - 1)) / this.length) / (all || 1);
    return (/** @type {number} */ start, inset = 0) =>
      upTo(start + this.side * (1 - inset)) - upTo(start + this.side * inset);
  }

  /**
   * @param {number} start
   * @param {Span[]} spans
   */
  holds(start, spans, air = 0) {
    return spans.every(
      (span) =>
        start <= Math.max(span.start - air, 0) &&
        start + this.side >= Math.min(span.stop + air, this.length),
    );
  }

  /**
   * 1 for holding it with room to spare, and less for holding it tightly or in part.
   * @param {number} start
   * @param {Span} span
   * @param {number} sliced
   */
  merit(start, span, sliced) {
    const inside = Math.min(start + this.side, span.stop) - Math.max(start, span.start);
    const part = Math.max(inside, 0) / (span.stop - span.start);
    if (part < 1) return 0.6 * part - (part > 0 ? sliced : 0);
    return this.holds(start, [span], AIR * this.side) ? 1 : 0.9;
  }

  /** @param {Tensor} map */
  #projected({ data, dims: [height, width] }) {
    const sums = new Float64Array(this.sideways ? width : height);
    for (let at = 0; at < data.length; at++)
      sums[this.sideways ? at % width : Math.floor(at / width)] += data[at];
    return sums;
  }
}

/** @type {(map: Tensor) => Tensor} */
function favouringCentre({ data, dims }) {
  const [down, across] = dims.map((count) =>
    Array.from({ length: count }, (_, at) =>
      Math.exp(-(((at / Math.max(count - 1, 1) - 0.5) / CENTRE_SPREAD) ** 2) / 2),
    ),
  );
  const weight = (/** @type {number} */ at) =>
    down[Math.floor(at / dims[1])] * across[at % dims[1]];
  return { data: Float32Array.from(data, (value, at) => value * weight(at)), dims };
}

/** @type {(map: Tensor, level: number) => Tensor} */
const above = ({ data, dims }, level) => ({ data: data.map((v) => Number(v > level)), dims });

/** @param {Span[]} spans */
const areaOf = (spans) => spans.reduce((total, span) => total + span.area, 0);

/**
 * Rounds as Python does, with a half going to the even side.
 * @param {number} value
 */
const toEven = (value) => (value % 1 === 0.5 ? 2 * Math.round(value / 2) : Math.round(value));
