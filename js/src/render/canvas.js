/** The one renderer: small for the search, and full size for the user. */

/** @import { Box } from "../../index.js" */
/** @import { Pixels, Recipe, Seed } from "../types.js" */
/** @import { Draft } from "./graphs.js" */
import { Picture, Scene } from "../scene.js";
import { raise } from "../tensors.js";
import { blend, isOwnProxy, keepColours, protect, resizeMap, upscale } from "./compositing.js";
import { drafts } from "./graphs.js";
import { drawMask } from "./masks.js";

/** A Scene under an edit's colours, masks and crop, on which any seed can be drawn. */
export class Canvas {
  #window;
  /** @type {Pixels | undefined} */
  #proxyMask;

  /**
   * @param {Scene} scene It shows the `window` of the photo that the edit was made for.
   * @param {Recipe} edit
   * @param {Box} window
   */
  constructor(scene, edit, window) {
    this.scene = scene;
    this.edit = edit;
    this.#window = window;
  }

  /**
   * @param {Scene} scene
   * @param {Recipe} edit
   */
  static async of(scene, edit) {
    const window = edit.crop ?? scene.whole;
    return new Canvas(await scene.cropped(window), edit, window);
  }

  /** @param {Seed} seed */
  drafts(seed) {
    return drafts(this.scene, seed);
  }

  /**
   * The proxy of what `render` would give.
   * @param {Draft} draft
   */
  async preview({ styled, share }) {
    const { bundle, image, frame } = this.scene;
    const edited = await this.#blended(image, styled, share);
    if (!this.edit.protect.length && !frame.alpha) return new Picture(bundle, edited);
    if (!this.#proxyMask) {
      this.#proxyMask = await this.#mask(image);
      const hidden = frame.alpha && { ...frame.alpha, data: frame.alpha.data.map((a) => 255 - a) };
      if (hidden) raise(this.#proxyMask, await resizeMap(bundle, hidden, image.dims));
    }
    return new Picture(bundle, await protect(bundle, edited, image, this.#proxyMask));
  }

  /**
   * The Scene of the edited photo, whose `frame` is the picture at full size.
   * @param {Seed} seed
   * @param {number} strength
   * @param {Draft} [draft] It saves a pass when the search already made it.
   */
  async render(seed, strength, draft) {
    const { bundle, frame } = this.scene;
    const { pixels, alpha } = frame;
    let edited = await this.#atFullSize(seed, strength, draft);
    // Masks go on after the edit is enlarged, so their edges get no halo.
    if (this.edit.protect.length)
      edited = await protect(bundle, edited, pixels, await this.#mask(pixels));
    if (alpha) {
      const hidden = { ...alpha, data: alpha.data.map((each) => (each ? 0 : 255)) };
      edited = await protect(bundle, edited, pixels, hidden);
    }
    return Scene.of(bundle, { pixels: edited, alpha });
  }

  /**
   * @param {Seed} seed
   * @param {number} strength
   * @param {Draft} [draft]
   */
  async #atFullSize(seed, strength, draft) {
    const { scene } = this;
    const { pixels } = scene.frame;
    const isSmall = isOwnProxy(scene.bundle, pixels);
    if (!isSmall && seed.full_size) {
      const { styled, share } = await (await drafts(scene.atFullSize(), seed))(strength);
      return this.#blended(pixels, styled, share);
    }
    const { styled, enlarge, share } = draft ?? (await (await this.drafts(seed))(strength));
    if (isSmall) return this.#blended(pixels, styled, share);
    if (enlarge) return this.#blended(pixels, await enlarge(), share);
    const edited = await this.#blended(scene.image, styled, share);
    return upscale(scene.bundle, pixels, scene.image, edited);
  }

  /**
   * @param {Pixels} photo
   * @param {Pixels} styled
   * @param {number} share
   */
  async #blended(photo, styled, share) {
    const { bundle } = this.scene;
    const look = this.edit.keepColours ? await keepColours(bundle, photo, styled) : styled;
    return share === 1 ? look : blend(bundle, photo, look, share);
  }

  /** @param {Pixels} picture */
  #mask(picture) {
    return drawMask(this.edit.protect, this.scene, this.#window, picture.dims);
  }
}
