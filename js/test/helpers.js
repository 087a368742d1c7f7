/** What prepare.py wrote, and small tools for the tests. */

import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { extname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { PNG } from "pngjs";
import { differences } from "./compare.js";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const STORED = join(ROOT, "tests/fixtures/v1");

/** @param {string} name */
export const built = (name) => join(ROOT, "js/build", name);
/** @param {string} path */
export const readJson = (path) => JSON.parse(readFileSync(path, "utf8"));
/** @param {string} path */
export const readPng = (path) => PNG.sync.read(readFileSync(path));

export const answers = readJson(built("answers.json"));
const { tolerances } = readJson(built("usual/conformance/cases.json"));

/** @type {(actual: unknown, expected: unknown) => void} */
export const assertClose = (actual, expected) =>
  assert.deepEqual(differences(actual, expected, tolerances, "answer"), []);

export function scratch() {
  const folder = mkdtempSync(join(tmpdir(), "scube-"));
  process.on("exit", () => rmSync(folder, { recursive: true }));
  return folder;
}

/** @type {Record<string, string>} */
const TYPES = {
  ".css": "text/css",
  ".html": "text/html",
  ".js": "text/javascript",
  ".mjs": "text/javascript",
  ".wasm": "application/wasm",
};

/** A static server for the checkout, with the usual bundle at /bundle. It notes what it sends. */
export async function serve() {
  /** @type {Map<string, number>} */
  const sent = new Map();
  /** @type {Set<string>} */
  const withheld = new Set();
  const server = createServer(async (request, response) => {
    const { pathname } = new URL(request.url ?? "", "http://localhost");
    const path = join(ROOT, pathname.replace(/^\/bundle\//, "/js/build/usual/"));
    const content = withheld.has(pathname) ? null : await readFile(path).catch(() => null);
    if (content) sent.set(pathname, content.length);
    response.writeHead(content ? 200 : 404, { "content-type": TYPES[extname(path)] ?? "" });
    response.end(content);
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", () => resolve(null)));
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  const close = () => server.close().closeAllConnections();
  return { url: `http://127.0.0.1:${port}`, sent, withheld, close };
}
