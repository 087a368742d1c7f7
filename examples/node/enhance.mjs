// scube's main job with no Python: node enhance.mjs BUNDLE photo.png out.png
// The PNG must be upright sRGB. An existing output is never replaced.
import { readFileSync, writeFileSync } from "node:fs";
import { PNG } from "pngjs";
import { Pipeline } from "scube";

const [bundle, input, output] = process.argv.slice(2);
try {
  if (!output) throw new Error("usage: node enhance.mjs BUNDLE photo.png out.png");
  const png = PNG.sync.read(readFileSync(input));
  const pipeline = await Pipeline.load(bundle);
  const { image, seed, strength, scoreAfter } = await pipeline.enhance(png);
  png.data.set(image.data);
  writeFileSync(output, PNG.sync.write(png, { colorType: png.alpha ? 6 : 2 }), { flag: "wx" });
  console.log(JSON.stringify({ seed, strength, score_after: scoreAfter }));
} catch (error) {
  console.error(String(error));
  process.exitCode = 1;
}
