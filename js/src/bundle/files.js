/** Reads a bundle's files, from a folder or over HTTP. */

import { InputError, ModelError, oneLine, shown } from "../errors.js";

/**
 * Gives a module of Node.js. Unlike an import, it leaves bundlers nothing to resolve.
 * @type {NodeJS.Process["getBuiltinModule"] | undefined}
 */
export const node = globalThis.process?.getBuiltinModule;

/** Every file but the manifest is named by the start of its SHA-256. */
export const FILE_NAME = /^[^/\\:]+-([0-9a-f]{12})\.\w+$/;
export const MANIFEST = "manifest.json";

/**
 * The URL of the bundle's folder.
 * @param {unknown} bundle
 */
export function locate(bundle) {
  const isPath = typeof bundle === "string" && !/^(https?|file):/i.test(bundle);
  if (!bundle || (typeof bundle !== "string" && !(bundle instanceof URL)))
    throw new InputError(`a bundle is a folder's path or a URL, not ${shown(bundle)}`);
  try {
    const base = globalThis.document?.baseURI ?? globalThis.location?.href;
    const url = isPath && node ? node("node:url").pathToFileURL(bundle) : new URL(bundle, base);
    url.pathname = url.pathname.replace(/\/(manifest\.json)?$|$/, "/");
    return url;
  } catch (cause) {
    throw new InputError(`the bundle's address ${shown(bundle)} is not a valid URL`, { cause });
  }
}

/**
 * @param {URL} folder
 * @param {string} name
 */
export async function readFile(folder, name) {
  const url = new URL(encodeURIComponent(name), folder);
  const content = await download(url, name === MANIFEST).catch((cause) => {
    const remedy = "give the whole folder that `scube export bundle` wrote";
    throw new ModelError(`can't read ${url}: ${oneLine(cause)}; ${remedy}`, { cause });
  });
  const expected = FILE_NAME.exec(name)?.[1];
  // Browsers offer no hashes to a page that came over plain HTTP from another machine.
  if (expected && crypto.subtle && (await digest(content)) !== expected)
    throw damaged(name, "its content doesn't match the hash in its name");
  return content;
}

/**
 * @param {string} name
 * @param {string} how
 */
export function damaged(name, how) {
  return new ModelError(`the bundle's ${name} is damaged: ${how}; copy or export the bundle again`);
}

/**
 * @param {URL} url
 * @param {boolean} canChange
 */
async function download(url, canChange) {
  if (node && url.protocol === "file:")
    return new Uint8Array(await node("node:fs/promises").readFile(url));
  const response = await fetch(url, { cache: canChange ? "no-cache" : "default" });
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  return new Uint8Array(await response.arrayBuffer());
}

/** @param {Uint8Array<ArrayBuffer>} content */
async function digest(content) {
  const start = new Uint8Array(await crypto.subtle.digest("SHA-256", content), 0, 6);
  return Array.from(start, (byte) => byte.toString(16).padStart(2, "0")).join("");
}
