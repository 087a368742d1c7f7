import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { test } from "node:test";
import { InputError, Pipeline } from "../src/index.js";
import { asTensor, snakeCase } from "./compare.js";
import { answers, assertClose, built, readPng, scratch } from "./helpers.js";

const pipeline = await Pipeline.load(built("average"), { threads: 1 });
const small = readPng(built("small.png"));
const { width, height } = small;

/** @type {(value: (x: number, y: number) => number) => number[]} */
const drawn = (value) =>
  Array.from({ length: width * height }, (_, at) => value(at % width, Math.floor(at / width)));
const edge = drawn((x, y) => Number(x >= width - 30 && y >= 20 && y < 60));
const mask = { data: Float32Array.from(edge), width, height };

test("rank gives Python's order, by forecast or by trying each seed", async () => {
  assertClose({ ranked: await pipeline.rank(small) }, answers.average);
  const unusual = await Pipeline.load(built("unusual"));
  assertClose({ ranked: await unusual.rank(small) }, answers.rank);
});

test("an aspect crops around a mask, and the Edit gives the same picture in both languages", async () => {
  const result = await pipeline.enhance(small, {
    top: 1,
    minGain: -1,
    aspect: "4:5",
    protect: mask,
  });
  assertClose({ ...snakeCase(result), crop: result.edit.crop }, answers.cropped);

  const output = join(scratch(), "python.png");
  const script = `
import scube, sys
edit = scube.Edit.from_json(sys.stdin.read())
scube.Pipeline().apply(sys.argv[1], edit).save(sys.argv[2])
print(edit.to_json())`;
  const input = JSON.stringify(result.edit);
  const text = execFileSync("python", ["-c", script, built("small.png"), output], { input });
  assertClose(asTensor(result.image), asTensor(readPng(output)));
  assert.deepEqual((await pipeline.apply(small, String(text))).image, result.image);
});

test("every form of a mask spares the same pixels, exactly", async () => {
  const forms = [
    mask.data,
    Uint8Array.from(edge),
    Uint8Array.from(edge, (each) => 255 * each),
    Uint8Array.from(edge.flatMap((each) => [255 * each, 255 * each, 255 * each, 255])),
    Uint8ClampedArray.from(edge.flatMap((each) => [200, 0, 0, 255 * each])),
  ];
  const plain = (await pipeline.apply(small, "noir")).image.data;
  const expected = plain.map((value, at) => (edge[at >> 2] ? small.data[at] : value));
  assert.notDeepEqual(expected, plain);
  for (const protect of [
    [width - 30, 20, width, 60],
    ...forms.map((data) => ({ ...mask, data })),
  ]) {
    const { image } = await pipeline.apply(small, "noir", {
      protect: /** @type {any} */ (protect),
    });
    assert.deepEqual(image.data, expected);
  }
});

test("a photo that is left alone comes back as a copy, with the reason", async () => {
  const { image, edit, reason, gain } = await pipeline.enhance(small, { minGain: 1 });
  assert.deepEqual([edit.seed, edit.strength, gain], [null, 0, 0]);
  assert.match(String(reason), /gains enough/);
  assert.deepEqual(Buffer.from(image.data), small.data);
  assert.notEqual(image.data.buffer, small.data.buffer);
  assert.deepEqual((await pipeline.apply(small, edit)).image, image);
  assert.deepEqual((await pipeline.apply(small, "noir", { strength: 0 })).image, image);
});

test("alpha passes through, and hidden pixels change neither themselves nor the score", async () => {
  const hiding = (/** @type {number} */ level) => {
    const data = Uint8Array.from(small.data);
    for (let at = 0; at < 4000; at += 4) data.set([level, 0, level, 0], at);
    return { data, width, height };
  };
  assert.equal(await pipeline.score(hiding(0)), await pipeline.score(hiding(255)));
  const { image } = await pipeline.apply(hiding(77), "noir");
  assert.deepEqual([...image.data.slice(0, 4000)], [...hiding(77).data.slice(0, 4000)]);
});

test("the size is kept, from one pixel to a panorama", async () => {
  const usual = await Pipeline.load(built("usual"));
  const painting = usual.seeds.filter((seed) => seed.tags.includes("painting"))[0].name;
  for (const [width, height] of [
    [1, 1],
    [3, 700],
    [9000, 29],
  ]) {
    const data = new Uint8Array(4 * width * height).map((_, at) => (at % 4 < 3 ? at % 251 : 255));
    const { image } = await usual.apply({ data, width, height }, painting);
    assert.deepEqual([image.width, image.height, image.data.length], [width, height, data.length]);
  }
});

test("calls may overlap, a runner-up can be rendered, and release loses nothing", async () => {
  const two = await Pipeline.load(built("average"), { seeds: ["noir", "vivid"] });
  const options = { minGain: -1, minFidelity: 0, taste: false };
  const [first, second] = await Promise.all([1, 2].map(() => two.enhance(small, options)));
  assert.deepEqual(first, second);
  const [other] = first.alternatives;
  assert.deepEqual([first.seed, other.seed].sort(), ["noir", "vivid"]);
  await two.release();
  assert.equal((await two.apply(small, other.edit)).scoreAfter, other.scoreAfter);
});

/** @type {[string, any, RegExp][]} */
const REFUSED = [
  ["picture", undefined, /a picture is \{ data, width, height \}/],
  ["picture", "photo.jpg", /decoded RGBA/],
  ["picture", { data: new Float32Array(4), width: 1, height: 1 }, /Float32Array/],
  ["picture", { data: new Uint8Array(12), width: 2, height: 2 }, /2×2 .* 16 bytes.* has 12/],
  ["picture", { data: new Uint8Array(0), width: 0, height: 3 }, /whole numbers .* not 0×3/],
  ["picture", { data: new Uint8Array(4), width: 1e5, height: 1e5 }, /over the limit/],
  ["picture", { data: new Uint8Array(4), width: 1, height: 1, colorSpace: "display-p3" }, /srgb/],
  ["settings", { min_gain: 0 }, /unknown setting "min_gain"; nearest: minGain/],
  ["settings", 3, /go in an object/],
  ["settings", { top: 0 }, /top must be a whole number/],
  ["settings", { minFidelity: "0.5" }, /minFidelity must be a number from 0 to 1/],
  ["settings", { minGain: Number.NaN }, /minGain must be/],
  ["settings", { keepColours: "no" }, /true or false/],
  ["settings", { aspect: "wide" }, /an aspect is width:height/],
  ["settings", { protect: "face" }, /unknown protect "face"; nearest: faces/],
  ["settings", { protect: [0.1, 0.1, 0.9, 0.9] }, /in pixels/],
  ["settings", { protect: [9, 9, 2] }, /a box is left, top, right, bottom/],
  ["settings", { protect: [900, 0, 990, 9] }, /lies outside/],
  ["settings", { protect: { data: new Uint8Array(6), width: 3, height: 2 } }, /mask is 3×2 but/],
  ["settings", { protect: { ...mask, data: mask.data.map(() => 2) } }, /from 0 to 1/],
  ["settings", { protect: small }, /colour picture/],
  ["edit", "nior", /unknown seed "nior"/],
  ["edit", undefined, /go in an object/],
  ["edit", '{"seed": ', /not an Edit's JSON/],
  ["edit", { format: 2, glow: 1 }, /format 2; upgrade/],
  ["edit", { seed: "noir", strength: 2 }, /strength must be/],
  ["edit", { seed: "noir", keepColours: true }, /nearest: keep_colours/],
  ["edit", { crop: [0, 0, 900, 9] }, /doesn't fit/],
  ["edit", { protect: [{ width, height, mask: "eJxjAAAAAQAB" }] }, /mask is damaged/],
  ["edit", { protect: [{ width: 1, height: 1, mask: "eJxjYGAAAAADAAE=" }] }, /mask is damaged/],
];

test("bad input gets a clear error", async () => {
  for (const [kind, value, message] of REFUSED) {
    const call =
      kind === "edit"
        ? pipeline.apply(small, value)
        : pipeline.enhance(kind === "picture" ? value : small, kind === "picture" ? {} : value);
    await assert.rejects(
      call,
      (error) => error instanceof InputError && message.test(error.message),
    );
  }
});
