// What went wrong, in words. It floats over the page, so that nothing moves.

import { loadCatalogue, tell } from "../actions.js";
import { retry } from "../answers.js";
import { find, write } from "../dom.js";
import { state, update } from "../state.js";

find("#dismiss").addEventListener("click", () => update({ notice: "" }));
find("#retry").addEventListener("click", () => {
  update({ notice: "" });
  loadCatalogue().then(retry, tell);
});

/** @param {import("../derive.js").Shown} shown */
export function drawNotice({ frame, preview, suggested, overlay, comparison }) {
  const failure = [frame, preview, suggested, overlay, comparison].find((each) => each.error);
  const words = state.notice || failure?.error?.message || "";
  find("#notice").hidden = !words;
  write(find("#notice-text"), words);
  find("#retry").hidden = Boolean(state.notice && state.catalogue);
  find("#dismiss").hidden = !state.notice;
}
