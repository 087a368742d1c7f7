import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { after, test } from "node:test";
import { chromium } from "playwright-core";
import { asTensor } from "./compare.js";
import { answers, assertClose, built, readPng, serve } from "./helpers.js";

const FIRST_RESULT_BYTES = 15_000_000;

const onPath = process.env.PATH?.split(delimiter).map((folder) => join(folder, "chromium"));
const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM ?? onPath?.find(existsSync),
  args: ["--enable-unsafe-webgpu", "--use-webgpu-adapter=swiftshader"],
});
const { url, sent, close } = await serve();
after(() => browser.close().finally(close));

const page = await browser.newPage();
page.setDefaultTimeout(600_000);
await page.goto(`${url}/examples/browser/index.html`);

/**
 * Drops a file on the page, and returns what the page then says.
 * @param {string} name
 * @param {Buffer} content
 */
async function drop(name, content) {
  const dataTransfer = await page.evaluateHandle(
    ([name, encoded]) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([Uint8Array.from(atob(encoded), (c) => c.charCodeAt(0))], name));
      return transfer;
    },
    [name, content.toString("base64")],
  );
  await page.dispatchEvent("h1", "drop", { dataTransfer });
  return page.getByRole("status").filter({ hasNotText: "Working on" }).innerText();
}

test("the page enhances a dropped photo in a worker, within the download budget", async (t) => {
  await page.getByLabel("Edit it even if").check();
  const said = await drop("photo.png", readFileSync(built("photo.png")));
  assert.match(said, new RegExp(`^${answers.always.seed} at`));
  assert.equal(page.workers().length, 1);
  const [download] = await Promise.all([page.waitForEvent("download"), page.click("#save")]);
  assert.equal(download.suggestedFilename(), "photo-memorable.png");
  assertClose(asTensor(readPng(await download.path())), asTensor(readPng(built("enhanced.png"))));

  const ours = [...sent].filter(([path]) => !path.includes("/node_modules/"));
  const bytes = ours.reduce((total, [, size]) => total + size, 0);
  t.diagnostic(`a first result took ${bytes} bytes of scube's files`);
  assert.ok(bytes <= FIRST_RESULT_BYTES, `${bytes} bytes`);
});

test("the page explains a file that isn't a picture, and shows its name as text", async () => {
  assert.match(await drop("<b>notes.txt", Buffer.from("notes")), /can't read <b>notes\.txt/);
});

// The software adapter is slow, so all of the steps are checked only on request.
const steps = process.env.SCUBE_WEBGPU_STEPS ?? "proxy";

test(`WebGPU gives Python's answers: ${steps}`, async (t) => {
  if (!(await page.evaluate(async () => Boolean(await navigator.gpu?.requestAdapter()))))
    return t.skip("Chromium has no WebGPU adapter here");
  const check = async (/** @type {string[]} */ [js, steps]) => {
    const runtime = await import(`${js}/node_modules/onnxruntime-web/dist/ort.webgpu.min.mjs`);
    /** @type {typeof import("./conformance.js")} */
    const { conformance } = await import(`${js}/test/conformance.js`);
    const { cases, faults } = await conformance("/bundle", { device: "webgpu", runtime });
    const found = [];
    for (const each of cases.filter(({ step }) => steps === "all" || steps.includes(step)))
      found.push(await faults(each));
    return found;
  };
  const faults = await page.evaluate(check, ["/js", steps]);
  assert.ok(faults.length);
  assert.deepEqual(faults.flat(), []);
});
