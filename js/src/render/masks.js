/** Draws the regions that an edit spares into one mask. */

/** @import { Box } from "../../index.js" */
/** @import { Scene } from "../scene.js" */
/** @import { Region } from "../types.js" */
import { clip, cropped, raise } from "../tensors.js";
import { resizeMap } from "./compositing.js";
import { isMask, within } from "./regions.js";

/**
 * 255 where the photo stays. `scene` shows the `window` of the photo that the regions fit.
 * @param {Region[]} regions
 * @param {Scene} scene
 * @param {Box} window
 * @param {readonly number[]} shape
 */
export async function drawMask(regions, scene, window, shape) {
  const { bundle } = scene;
  const [mask, found] = [blank(shape), blank(scene.image.dims)];
  for (const region of regions) {
    if (typeof region === "string") {
      const { data, dims } = await scene.map(region);
      const [none, all] = bundle.manifest.ramps[region];
      raise(found, { data: data.map((v) => 255 * clip((v - none) / (all - none), 0, 1)), dims });
    } else if (isMask(region)) {
      raise(mask, await resizeMap(bundle, cropped(region, window), shape));
    } else {
      const [left, top, right, bottom] = within(region, window, shape);
      for (let row = top; row < bottom; row++)
        mask.data.fill(255, row * shape[1] + left, row * shape[1] + right);
    }
  }
  if (found.data.some(Boolean)) raise(mask, await resizeMap(bundle, found, shape));
  return mask;
}

/** @param {readonly number[]} shape */
function blank([height, width]) {
  return { data: new Uint8Array(height * width), dims: [height, width] };
}
