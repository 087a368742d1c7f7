// scube's main job with no Python: node enhance.mjs BUNDLE photo.png out.png
// The PNG must be upright, opaque sRGB. docs/deployment.md explains each step.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { InferenceSession, Tensor } from "onnxruntime-web";
import { PNG } from "pngjs";

const [bundle, input, output] = process.argv.slice(2);
const read = (name) => new Uint8Array(readFileSync(join(bundle, name)));
const manifest = JSON.parse(new TextDecoder().decode(read("manifest.json")));
const { graphs, search } = manifest;
if (manifest.format !== 1) throw new Error(`unknown bundle format ${manifest.format}`);

// Feeds a model by name from `values`, and returns those values with its outputs added.
const sessions = {};
async function run(model, values) {
  sessions[model] ??= await InferenceSession.create(read(model), { logSeverityLevel: 3 });
  const feeds = Object.fromEntries(sessions[model].inputNames.map((name) => [name, values[name]]));
  return { ...values, ...(await sessions[model].run(feeds)) };
}
const scalar = (value) => new Tensor("float32", [value], []);
const shrink = async (image) => (await run(graphs.shrink, { image })).proxy;
const blend = async (photo, styled, strength) =>
  (await run(graphs.blend, { photo, styled, strength: scalar(strength) })).blended;

async function stylize(image, seed) {
  let values = { image };
  for (const [name, { file, shape }] of Object.entries(seed.constants))
    values[name] = new Tensor("float32", new Float32Array(read(file).buffer), shape);
  for (const model of seed.models) values = await run(model, values);
  return values.styled;
}

async function measure(proxy, before) {
  const images = proxy.reshape([1, ...proxy.dims]);
  const trunk = await run(manifest.trunk, { images });
  let score = 0;
  for (const { model, weight } of manifest.scorers) {
    const { scores } = model === manifest.trunk ? trunk : await run(model, { images });
    score += weight * scores.data[0] - Math.min(weight, 0);
  }
  if (!before) return { ...trunk, score };
  const { fidelity } = await run(manifest.fidelity, { ...trunk, original: before.features });
  return { score, gain: (score - before.score) * manifest.direction, fidelity: fidelity.data[0] };
}

async function shortlist(before) {
  const gains = manifest.selector && (await run(manifest.selector, before)).gains.data;
  const gain = (seed) => seed.gain ?? gains?.[seed.column];
  const known = manifest.seeds.filter((seed) => gain(seed) !== undefined);
  const best = known.sort((a, b) => gain(b) - gain(a)).slice(0, search.top);
  return manifest.seeds.filter((seed) => best.includes(seed) || !known.includes(seed));
}

async function* tries(proxy, before, seed) {
  const styled = await stylize(proxy, seed);
  const floor = search.min_fidelity;
  let strength = search.first_strength;
  for (let count = 1; count <= search.tries; count++) {
    const result = await measure(await blend(proxy, styled, strength), before);
    if (result.fidelity >= floor) {
      yield { ...result, seed, styled, strength };
      if (strength === 1 || result.fidelity < floor + search.near_floor) return;
    }
    const allowed = Math.max(1 - floor - search.near_floor / 2, (1 - floor) / 2);
    const exponent = result.fidelity >= floor ? search.loss_exponent : count;
    const scale = (allowed / Math.max(1 - result.fidelity, 1e-3)) ** exponent;
    const next = Math.round(Math.min(1, strength * scale) * 100) / 100;
    if (next === 0 || next === strength) return;
    strength = next;
  }
}

async function render(photo, proxy, { seed, styled, strength }) {
  if (proxy.size === photo.size) return blend(photo, styled, strength);
  if (seed.full_size) return blend(photo, await stylize(photo, seed), strength);
  const guide = await run(graphs.guide, { photo: proxy, edited: await blend(proxy, styled, strength) });
  // `rows` may also be any strip of the photo, with `top` its first row, to bound memory.
  const whole = { rows: photo, top: scalar(0), height: scalar(photo.dims[0]) };
  return (await run(graphs.upscale, { ...guide, ...whole })).edited;
}

async function enhance(photo) {
  const proxy = await shrink(photo);
  const before = await measure(proxy);
  const byGain = (a, b) => b.gain - a.gain;
  const candidates = [];
  for (const seed of await shortlist(before)) {
    const passed = [];
    for await (const each of tries(proxy, before, seed)) passed.push(each);
    candidates.push(...passed.sort(byGain).slice(0, 1));
  }
  const step = Math.min(Math.floor(before.score * 100), 99);
  const [low, high] = manifest.margins.slice(step);
  const margin = low + (high - low) * (before.score * 100 - step);
  for (const candidate of candidates.sort(byGain).slice(0, search.top)) {
    if (candidate.gain <= margin) break;
    const image = await render(photo, proxy, candidate);
    const after = await measure(await shrink(image), before);
    if (after.gain > 0 && after.fidelity >= search.min_fidelity)
      return { image, seed: candidate.seed.name, strength: candidate.strength, score_after: after.score };
  }
  return { image: photo, seed: null, strength: 0, score_after: before.score };
}

const png = PNG.sync.read(readFileSync(input));
const rgb = Uint8Array.from(png.data.filter((_, index) => index % 4 !== 3));
const { image, ...report } = await enhance(new Tensor("uint8", rgb, [png.height, png.width, 3]));
png.data = Buffer.from(image.data);
writeFileSync(output, PNG.sync.write(png, { inputColorType: 2, colorType: 2 }), { flag: "wx" });
console.log(JSON.stringify(report));
