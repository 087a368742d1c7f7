// What the user can do. Each changes the state, and none touches the page.

import { address, inWords, request, upload } from "./api.js";
import { derive } from "./derive.js";
import { currentPhoto, state, UNTOUCHED, update, updateEdit, updatePhoto } from "./state.js";

/** @import { Shown } from "./derive.js" */
/** @import { Edit } from "./state.js" */

const MOST_PHOTOS = 12;

/** @param {unknown} problem */
export const tell = (problem) => update({ notice: inWords(problem) });

let catalogueAsked = 0;

export async function loadCatalogue() {
  const turn = ++catalogueAsked;
  /** @type {import("./api.js").Catalogue} */
  const catalogue = await (await request(address("catalogue"))).json();
  // The tab may remember a scorer from an earlier run of the studio.
  const usable = catalogue.scorers.flatMap(({ name, problem }) => (problem ? [] : name));
  const scorer = usable.includes(state.scorer) ? state.scorer : usable[0];
  if (turn === catalogueAsked) update({ catalogue, scorer });
  return catalogue;
}

/** @type {(kind: "photos" | "seeds", file: File) => Promise<any>} */
const send = async (kind, file) => {
  const catalogue = state.catalogue ?? (await loadCatalogue());
  return upload(kind, file, catalogue.max_upload_bytes);
};

/**
 * Each photo takes its place at once, so the order in which they arrive decides nothing.
 * @param {File[]} files
 */
export async function openPhotos(files) {
  const opened = files.slice(0, MOST_PHOTOS).map((file) => ({
    file,
    photo: { key: crypto.randomUUID(), id: null, name: file.name, edit: UNTOUCHED },
  }));
  if (!opened.length) return;
  update({
    photos: [...state.photos, ...opened.map(({ photo }) => photo)].slice(-MOST_PHOTOS),
    current: opened[0].photo.key,
    view: files.length > 1 ? "photos" : "edit",
    notice: files.length > MOST_PHOTOS ? `Only the first ${MOST_PHOTOS} photos were opened.` : "",
  });
  for (const { file, photo } of opened) {
    try {
      const { id, width, height } = await send("photos", file);
      updatePhoto(photo.key, { id, isTall: height > width });
    } catch (error) {
      closePhoto(photo.key);
      tell(error);
    }
  }
}

/** @param {string} key */
export const closePhoto = (key) =>
  update({ photos: state.photos.filter((photo) => photo.key !== key) });

/**
 * @param {string | null} seed
 * @param {number | null} strength Null takes the one that the seed's card will show.
 */
export function choose(seed, strength) {
  updateEdit({ look: { seed, strength } });
  update({ view: "edit" });
}

/**
 * The seed and strength in view become the user's own, and outlast the new suggestions.
 * @param {Partial<Edit>} change
 */
export function adjust(change) {
  const { seed, strength } = derive();
  if (strength !== undefined) updateEdit({ look: { seed: seed?.seed ?? null, strength } });
  updateEdit(change);
}

/** @param {File[]} files */
export async function addSeeds(files) {
  const before = currentPhoto();
  update({ adding: state.adding + files.length, group: "added", search: "", notice: "" });
  let last = null;
  for (const file of files) {
    try {
      last = (await send("seeds", file)).seed;
      await loadCatalogue();
    } catch (error) {
      tell(error);
    }
    update({ adding: state.adding - 1 });
  }
  const now = currentPhoto();
  if (last && !now) tell(`${last} was added to the seeds. Open a photo to try it.`);
  // A choice that the user has made meanwhile stands.
  if (last && now?.key === before?.key && now?.edit.look === before?.edit.look) choose(last, null);
}

/** @param {string} seed */
export const removeSeed = (seed) =>
  request(address("seeds", { seed }), { method: "DELETE" }).then(loadCatalogue).catch(tell);

/**
 * @param {string} url
 * @param {string} name
 */
export async function save(url, name) {
  const response = await request(url);
  const href = URL.createObjectURL(await response.blob());
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  const dropped = response.headers.get("scube-dropped");
  if (dropped) tell(`The download lacks the original’s ${dropped}.`);
}

/**
 * What has to wait for answers: a download starts only when its own preview is in view, and a
 * photo that the server no longer holds is closed.
 * @param {Shown} shown
 */
export function followUp({ photo, frame, preview, downloadAddress }) {
  const { download } = state;
  if (download && !download.started) {
    if (download.key !== photo?.key || preview.error) {
      update({ download: null });
    } else if (preview.value) {
      update({ download: { ...download, started: true } });
      save(downloadAddress, preview.value.file)
        .catch(tell)
        .finally(() => update({ download: null }));
    }
  }
  if (photo && frame.error?.status === 404) {
    closePhoto(photo.key);
    tell(`${photo.name}: ${frame.error.message}`);
  }
}
