import assert from "node:assert/strict";
import { cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { Pipeline } from "../src/index.js";
import { asTensor, snakeCase } from "./compare.js";
import { assertClose, built, readJson, readPng, STORED, scratch, serve } from "./helpers.js";

const OLD = join(STORED, "bundle");
const picture = readPng(join(STORED, "picture.png"));

/**
 * @param {import("../index.js").Picture} source
 * @param {number} scale
 */
function scaled({ data, width, height }, scale, left = 0, count = width) {
  const result = { width: Math.round(count * scale), height: Math.round(height * scale) };
  const from = (/** @type {number} */ place) => Math.floor((place + 0.5) / scale);
  const pixels = new Uint8Array(4 * result.width * result.height).map((_, at) => {
    const [y, x] = [Math.floor((at >> 2) / result.width), (at >> 2) % result.width].map(from);
    return data[4 * (y * width + left + x) + (at % 4)];
  });
  return { ...result, data: pixels };
}

for (const [size, scale] of Object.entries({ small: 1, large: 10 }))
  test(`a bundle of scube 0.1 gives the answers that it gave: ${size}`, async () => {
    const pipeline = await Pipeline.load(OLD, { threads: 1 });
    const [photo, stored] = [
      scaled(picture, scale),
      readJson(join(STORED, "answers/figures.json")),
    ];
    const { image, ...figures } = await pipeline.enhance(photo);
    const rank = Object.fromEntries((await pipeline.rank(photo)).map((r) => [r.seed, r.gain]));
    const score = await pipeline.score(photo);
    assertClose({ score, rank, enhance: snakeCase(figures) }, stored[size]);

    const answer = (/** @type {string} */ job) =>
      readPng(join(STORED, `answers/${size}-${job}.png`));
    assertClose(asTensor(scaled(image, 1 / scale)), asTensor(answer("enhanced")));
    for (const [at, { name }] of pipeline.seeds.entries()) {
      const { image } = await pipeline.apply(photo, name, { strength: 0.8 });
      const expected = scaled(answer("stylized"), 1, at * picture.width, picture.width);
      assertClose(asTensor(scaled(image, 1 / scale)), asTensor(expected));
    }
  });

test("a bundle of scube 0.1 protects masks, and says what it can't find", async () => {
  const [pipeline, photo] = [await Pipeline.load(OLD), scaled(picture, 10)];
  const spared = 20 * photo.width;
  const protect = { ...photo, data: new Uint8Array(photo.data.length / 4).fill(255, 0, spared) };
  const { image, seed } = await pipeline.enhance(photo, { protect });
  assert.equal(seed, "warm");
  const changed = image.data.findIndex((value, at) => value !== photo.data[at]);
  assert.equal(changed >> 2, spared);
  await assert.rejects(pipeline.enhance(photo, { protect: "faces" }), /no model that finds faces/);
});

test("a bundle is found by its folder, its manifest or a URL", async () => {
  for (const address of [`${OLD}/`, join(OLD, "manifest.json"), pathToFileURL(OLD)])
    assert.equal((await Pipeline.load(address, { seeds: "house" })).seeds[0].name, "painted");
  const odd = join(scratch(), "50% #1?");
  cpSync(OLD, odd, { recursive: true });
  await Pipeline.load(odd);
});

test("only the seeds that are tried get loaded, and a failed download is tried again", async (t) => {
  const { url, sent, withheld, close } = await serve();
  t.after(close);
  const pipeline = await Pipeline.load(`${url}/bundle`);
  /** @type {import("../src/types.js").Manifest} */
  const { seeds, saliency } = readJson(built("usual/manifest.json"));
  const small = readPng(built("small.png"));
  const options = { top: 1, minGain: -1, minFidelity: 0, taste: false, protect: "subject" };
  withheld.add(`/bundle/${saliency?.model}`);
  await assert.rejects(pipeline.enhance(small, /** @type {any} */ (options)), /saliency.* 404/);
  withheld.clear();
  const { seed } = await pipeline.enhance(small, /** @type {any} */ (options));
  const tried = seeds.filter((each) => each.name === seed || each.column === null);
  assert.deepEqual(
    new Set([...sent.keys()].filter((path) => path.endsWith(".bin"))),
    new Set(tried.flatMap((each) => Object.values(each.constants).map((c) => `/bundle/${c.file}`))),
  );
});

test("a damaged or newer bundle gets a clear error", async () => {
  const folder = scratch();
  cpSync(built("average"), folder, { recursive: true });
  const path = join(folder, "manifest.json");
  const good = readJson(path);
  const refused = (/** @type {RegExp} */ message) =>
    assert.rejects(async () => (await Pipeline.load(folder)).apply(picture, good.seeds[0].name), {
      name: "ModelError",
      message,
    });
  for (const [manifest, message] of [
    [{ format: 3 }, /format 3, which is newer .* upgrade/],
    [{ ...good, runtime: { onnxruntime: "1.100" } }, /needs onnxruntime 1\.100/],
    [{ ...good, seeds: [] }, /damaged: seeds is missing/],
    [{ ...good, search: { ...good.search, tries: "3" } }, /damaged: search\.tries is/],
    [{ ...good, scorers: [{ ...good.scorers[0], model: "../x" }] }, /scorers\.0\.model/],
    [{ ...good, seeds: [{ ...good.seeds[0], constants: {} }] }, /which nothing gives/],
    [{ ...good, seeds: [{ ...good.seeds[0], models: [] }] }, /doesn't give an output "styled"/],
    [{ format: 1 }, /manifest\.json is damaged/],
    [null, /manifest\.json is damaged/],
  ]) {
    writeFileSync(path, JSON.stringify(manifest));
    await refused(/** @type {RegExp} */ (message));
  }
  writeFileSync(path, "<!doctype html>");
  await refused(/manifest\.json is damaged/);

  writeFileSync(path, JSON.stringify(good));
  const constant = join(folder, Object.values(good.seeds[0].constants)[0].file);
  writeFileSync(constant, readFileSync(constant).fill(7, 0, 1));
  await refused(/array-.* is damaged: its content doesn't match/);
  rmSync(join(folder, good.scorers[0].model));
  await refused(/can't read .*scorer-.*export bundle/);
  rmSync(path);
  await refused(/can't read .*manifest\.json/);
});

test("wrong options are refused at load", async () => {
  /** @type {[any, string, RegExp][]} */
  const cases = [
    [{ device: "webgpu" }, "DeviceError", /no adapter/],
    [{ device: "cuda" }, "InputError", /unknown device/],
    [{ threads: 0 }, "InputError", /threads must be/],
    [{ seeds: "worm" }, "InputError", /nearest: warm/],
    [{ seeds: [] }, "InputError", /no seeds/],
    [{ goal: "lower" }, "InputError", /unknown option/],
  ];
  for (const [options, name, message] of cases)
    await assert.rejects(Pipeline.load(OLD, options), { name, message });
});
