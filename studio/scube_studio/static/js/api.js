// Requests to the studio's server, and the shapes of its answers (see schemas.py).

/**
 * @typedef {[number, number, number, number]} Box Left, top, right and bottom, in the photo's pixels.
 * @typedef {{seed: string, title: string, artist: string, group: string, tags: string[], fingerprint: string}} Seed
 * @typedef {{scorers: {name: string, problem: string | null}[], seeds: Seed[], max_upload_bytes: number}} Catalogue
 * @typedef {{image: string, box: Box, cut: string[]}} Frame
 * @typedef {{seed: string, gain: number, strength: number, fidelity: number, passes: boolean, enough: boolean, image: string}} Card
 * @typedef {{score: number, familiar: boolean | null, margin: number, best: string | null, suggestions: Card[]}} Suggestions
 * @typedef {{image: string, score_before: number, score_after: number, fidelity: number, file: string, command: string, powershell: string, python: string}} Preview
 * @typedef {{id: string, score: number, chance: number | null, too_close: boolean | null, familiar: boolean | null, flags: string[]}} Place
 * @typedef {Record<string, string | number | boolean | null | undefined | string[]>} Query
 */

/** The server refused, or didn't answer. The message is fit to show. */
export class Failure extends Error {
  status = 0;
}

/**
 * A list repeats its name, and what is null, false or empty is left out.
 * @param {string} path
 * @param {Query} query
 */
export function address(path, query = {}) {
  const pairs = Object.entries(query).flatMap(([name, value]) =>
    [value].flat().flatMap((each) => (each || each === 0 ? [[name, String(each)]] : [])),
  );
  return `api/${path}?${new URLSearchParams(pairs)}`;
}

/**
 * @param {string} url
 * @param {RequestInit} [options]
 */
export async function request(url, options) {
  const response = await fetch(url, options).catch(() => {
    throw new Failure("The studio isn’t answering. Is `scube studio` still running?");
  });
  if (response.ok) return response;
  const body = await response.json().catch(() => ({}));
  const words = body.detail ?? `The studio failed (${response.status}). Its terminal says why.`;
  throw Object.assign(new Failure(words), { status: response.status });
}

/**
 * @param {"photos" | "seeds"} kind
 * @param {File} file
 * @param {number} limit In bytes.
 */
export async function upload(kind, file, limit) {
  // A browser reports both of these as a lost connection, so they are caught before sending.
  if (file.size > limit) throw new Failure(`${file.name} is over ${limit / 1e6} MB.`);
  const body = await file.arrayBuffer().catch(() => {
    throw new Failure(`${file.name} can’t be read. If it is a folder, open the photos inside it.`);
  });
  return (await request(address(kind, { name: file.name }), { method: "POST", body })).json();
}

/** @param {unknown} error */
export const inWords = (error) => (error instanceof Error ? error.message : String(error));
