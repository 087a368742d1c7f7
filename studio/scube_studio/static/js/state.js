// The page's one value. Everything that is shown is derived from it (see derive.js).

/** @import { Box, Catalogue } from "./api.js" */

/**
 * @typedef {object} Edit
 * @property {{seed: string | null, strength: number | null} | null} look Null follows the best
 *   suggestion, and a null strength follows the seed's card.
 * @property {boolean} keepColours
 * @property {string[]} protect
 * @property {Box[]} boxes
 * @property {string} aspect
 *
 * @typedef {object} Photo
 * @property {string} key The page's name for it, from the moment that it is dropped.
 * @property {string | null} id The server's, once it has arrived.
 * @property {string} name
 * @property {boolean} [isTall]
 * @property {Edit} edit
 *
 * @typedef {object} State
 * @property {Catalogue | null} catalogue
 * @property {Photo[]} photos
 * @property {string | null} current The key of the photo that is shown.
 * @property {string} scorer
 * @property {string} view
 * @property {string} search
 * @property {string} group
 * @property {string} language
 * @property {string} notice
 * @property {number} adding How many seeds are being made.
 * @property {{key: string, started: boolean} | null} download
 */

const STORED = "scube-studio";

/** @type {Edit} */
export const UNTOUCHED = { look: null, keepColours: false, protect: [], boxes: [], aspect: "" };

/** @type {Readonly<State>} */
export let state = {
  catalogue: null,
  photos: [],
  current: null,
  scorer: "memorability",
  view: "edit",
  search: "",
  group: "",
  language: navigator.userAgent.includes("Windows") ? "powershell" : "command",
  notice: "",
  adding: 0,
  download: null,
};

/** @type {() => void} */
let draw = () => {};
let due = false;

/**
 * Picks up where this tab was before a reload, and calls `painter` after every change.
 * @param {() => void} painter
 */
export function start(painter) {
  draw = painter;
  update(JSON.parse(sessionStorage.getItem(STORED) ?? "{}"));
}

/** Draws once for all the changes of this turn, and before the next event. */
export function redraw() {
  if (due) return;
  due = true;
  queueMicrotask(() => {
    due = false;
    draw();
  });
}

/** @param {Partial<State>} change */
export function update(change) {
  state = { ...state, ...change };
  const { photos, current, scorer, view, language } = state;
  const arrived = photos.filter((photo) => photo.id);
  sessionStorage.setItem(
    STORED,
    JSON.stringify({ photos: arrived, current, scorer, view, language }),
  );
  redraw();
}

/** When the photo that was shown is closed, the latest one takes its place. */
export const currentPhoto = () =>
  state.photos.find((photo) => photo.key === state.current) ?? state.photos.at(-1);

/**
 * @param {string} key
 * @param {Partial<Photo>} change
 */
export function updatePhoto(key, change) {
  update({
    photos: state.photos.map((each) => (each.key === key ? { ...each, ...change } : each)),
  });
}

/** @param {Partial<Edit>} change */
export function updateEdit(change) {
  const photo = currentPhoto();
  if (photo) updatePhoto(photo.key, { edit: { ...photo.edit, ...change } });
}
