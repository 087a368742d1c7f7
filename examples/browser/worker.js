// Decodes, enhances and encodes a photo, off the page's thread.

/** @import { Result } from "../../js/index.js" */
import { Pipeline } from "../../js/src/index.js";

/** @typedef {{ file: File, device: "wasm" | "webgpu", always: boolean }} Job */
/** @typedef {(Omit<Result, "image"> & { png: Blob }) | { error: string }} Answer */

// To host the page elsewhere, copy these, and js/src, and change the three paths.
const BUNDLE = "../../bundle";
const RUNTIME = "../../js/node_modules/onnxruntime-web/dist";

/** @type {Pipeline | undefined} */
let pipeline;

/**
 * @param {Job} job
 * @returns {Promise<Answer>}
 */
async function enhance({ file, device, always }) {
  // The browser turns the photo upright and converts its colours to sRGB.
  const bitmap = await createImageBitmap(file).catch(() => {
    throw new Error(`This browser can't read ${file.name}. Try a JPEG, PNG or WebP picture.`);
  });
  const { width, height } = bitmap;
  const canvas = new OffscreenCanvas(width, height);
  const context = canvas.getContext("2d", { willReadFrequently: true });
  if (!context) throw new Error(`${file.name} is too large for this browser.`);
  context.drawImage(bitmap, 0, 0);
  bitmap.close();

  // An import map doesn't reach a worker, so onnxruntime is imported by its address.
  const runtime = await import(`${RUNTIME}/ort.${device}.min.mjs`);
  pipeline ??= await Pipeline.load(BUNDLE, { device, runtime });
  const photo = context.getImageData(0, 0, width, height);
  const { image, ...figures } = await pipeline.enhance(photo, { minGain: always ? -1 : null });
  context.putImageData(new ImageData(image.data, width, height), 0, 0);
  return { ...figures, png: await canvas.convertToBlob() };
}

addEventListener("message", async ({ data }) => {
  postMessage(await enhance(data).catch((error) => ({ error: error.message })));
});
