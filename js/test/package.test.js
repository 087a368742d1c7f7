import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { copyFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { answers, assertClose, built, ROOT, readPng, STORED, scratch } from "./helpers.js";

test("the packed file installs outside the checkout, with types, and runs the example", () => {
  const cwd = scratch();
  /** @type {(command: string, ...words: string[]) => string} */
  const run = (command, ...words) => execFileSync(command, words, { cwd, encoding: "utf8" }).trim();
  writeFileSync(join(cwd, "package.json"), '{"type": "module"}');
  const packed = run("npm", "pack", "--silent", join(ROOT, "js"));
  run("npm", "install", "--silent", "--prefer-offline", "--no-audit", `./${packed}`, "pngjs");

  copyFileSync(join(ROOT, "examples/node/enhance.mjs"), join(cwd, "enhance.mjs"));
  const example = ["enhance.mjs", built("usual"), built("photo.png"), "out.png"];
  const { seed, strength, score_after } = answers.default;
  assertClose(JSON.parse(run("node", ...example)), { seed, strength, score_after });
  assert.equal(readPng(join(cwd, "out.png")).width, readPng(built("photo.png")).width);
  const refusal = spawnSync("node", example.with(1, "nowhere"), { cwd, encoding: "utf8" });
  assert.match(`${refusal.status} ${refusal.stderr}`, /^1 ModelError: can't read .*\n$/);

  const oneLiner = `import { Pipeline } from "scube"; await Pipeline.load(process.argv[1]);`;
  run("node", "--input-type=module", "--eval", oneLiner, join(STORED, "bundle"));

  const use = `
    import { Pipeline } from "scube";
    const pipeline = await Pipeline.load("bundle");
    const { image } = await pipeline.enhance(new ImageData(1, 1), { protect: ["faces", [0, 0, 1, 1]] });
    new ImageData(image.data, image.width, image.height);
    // @ts-expect-error
    pipeline.enhance(image, { protect: "sky" });`;
  writeFileSync(join(cwd, "use.ts"), use);
  run(
    join(ROOT, "js/node_modules/.bin/tsc"),
    "--noEmit",
    "--strict",
    "--module",
    "nodenext",
    "use.ts",
  );
});
