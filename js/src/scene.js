/** What is known of one photo. Each part is worked out once, when it is first needed. */

/** @import { Box } from "../index.js" */
/** @import { Bundle } from "./bundle/bundle.js" */
/** @import { Frame } from "./frame.js" */
/** @import { Pixels, Tensor, Values } from "./types.js" */
import { InputError } from "./errors.js";
import { Memory } from "./memory.js";
import { protect, resizeMap, shrink } from "./render/compositing.js";
import { clip, cropped } from "./tensors.js";

const DETECTED = ["faces", "skin", "text"];
export const MAPS = ["saliency", "subject", ...DETECTED];

const BACKDROP = 128;

/** Pixels that don't change, with what models have made of them, so that each runs once. */
export class Picture extends Memory {
  /**
   * @param {Bundle} bundle
   * @param {Pixels} image
   */
  constructor(bundle, image) {
    super();
    this.bundle = bundle;
    this.image = image;
  }

  /** As a batch of one. */
  get images() {
    return { data: this.image.data, dims: [1, ...this.image.dims] };
  }

  /** @param {string} model */
  outputs(model) {
    return this.once(model, () => this.bundle.run(model, { images: this.images }));
  }
}

/** Its `image` is the proxy, and its maps have that size. */
export class Scene extends Picture {
  /**
   * @param {Bundle} bundle
   * @param {Frame} frame
   * @param {Pixels} visible The pixels over a grey backdrop, so that hidden ones affect nothing.
   * @param {Pixels} image
   */
  constructor(bundle, frame, visible, image) {
    super(bundle, image);
    this.frame = frame;
    this.visible = visible;
  }

  /**
   * @param {Bundle} bundle
   * @param {Frame} frame
   */
  static async of(bundle, frame) {
    let visible = frame.pixels;
    if (frame.alpha) {
      const backdrop = { ...visible, data: new Uint8Array(visible.data.length).fill(BACKDROP) };
      visible = await protect(bundle, backdrop, visible, frame.alpha);
    }
    return new Scene(bundle, frame, visible, await shrink(bundle, visible));
  }

  /** @returns {Box} */
  get whole() {
    const [height, width] = this.visible.dims;
    return [0, 0, width, height];
  }

  /**
   * One of `MAPS`, from 0 to 1.
   * @param {string} name
   * @returns {Promise<Tensor>}
   */
  map(name) {
    return this.once(name, () => this.#draw(name));
  }

  /** The same analysis, enlarged, with the whole photo as its `image`. */
  atFullSize() {
    const { bundle, frame, visible } = this;
    const large = new Scene(bundle, frame, visible, visible);
    large.map = (name) =>
      large.once(name, async () => resizeMap(bundle, await this.map(name), visible.dims));
    return large;
  }

  /** @param {Box} box */
  async cropped(box) {
    const { pixels, alpha } = this.frame;
    const frame = { pixels: cropped(pixels, box), alpha: alpha && cropped(alpha, box) };
    return frame.pixels === pixels ? this : Scene.of(this.bundle, frame);
  }

  /** @param {string} name */
  async #draw(name) {
    const { bundle, image } = this;
    const { saliency, detectors } = bundle.manifest;
    for (const { model } of DETECTED.includes(name) ? detectors : saliency ? [saliency] : []) {
      /** @type {Values} */
      const found = await this.outputs(model);
      if (name === "subject") {
        const rough = asMap(found.subject ?? found.saliency);
        return (await bundle.graph("outline", { image, rough })).subject;
      }
      if (found[name]) return resizeMap(bundle, asMap(found[name]), image.dims);
    }
    throw new InputError(`this bundle has no model that finds ${name}; export it again`);
  }
}

/** @param {Tensor} batch */
function asMap({ data, dims }) {
  return { data: data.map((value) => clip(value, 0, 1)), dims: dims.slice(1) };
}
