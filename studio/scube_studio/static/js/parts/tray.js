// The open photos.

import { closePhoto } from "../actions.js";
import { address } from "../api.js";
import { children, find, fromTemplate, part, show } from "../dom.js";
import { state, update } from "../state.js";

/** @type {(id: string | null) => string | null} */
export const smallAddress = (id) => id && address(`photos/${id}/view/small`);

/** @param {string} key */
function makeThumb(key) {
  const item = fromTemplate("thumb");
  part(item, ".thumb").addEventListener("click", () =>
    update({ current: key, view: state.view === "photos" ? "edit" : state.view }),
  );
  part(item, ".remove").addEventListener("click", () => closePhoto(key));
  return item;
}

/** @param {import("../derive.js").Shown} shown */
export function drawTray({ photo }) {
  const keys = state.photos.map((each) => each.key);
  children(find("#tray"), keys, makeThumb).forEach((item, place) => {
    const { key, id, name } = state.photos[place];
    const button = part(item, ".thumb");
    button.title = button.ariaLabel = name;
    button.ariaPressed = String(key === photo?.key);
    part(item, ".remove").ariaLabel = `Close ${name}`;
    show(part(item, "img"), smallAddress(id));
  });
}
