// The large picture, its overlays and their keys.

import { find, radios, show, write } from "../dom.js";
import { state, update } from "../state.js";

/** @import { Shown } from "../derive.js" */

const picture = find("#picture");
const split = find("#split", HTMLInputElement);
const drawViews = radios("#views", (view) => update({ view }));

const moveDivider = () => picture.style.setProperty("--split", `${split.value}%`);
split.addEventListener("input", moveDivider);
moveDivider();

/**
 * The words at the two ends of the view's colour key.
 * @param {Shown} shown
 */
function legend({ view, photo, frame, edit }) {
  if (view === "attention") return ["People look less", "more"];
  if (view === "memorability") return [`Lowers ${state.scorer}`, "raises it"];
  if (view === "protected") return ["Edited", "kept. Drag to add a box."];
  if (view === "photos") return ["As they are, best first", ""];
  if (!frame.value) return [photo?.name ?? "", ""];
  const [left, top, right, bottom] = frame.value.box;
  const size = `${right - left} × ${bottom - top}`;
  const cut = frame.value.cut.join(" and ").replace("protected", "boxes");
  return [edit.aspect && cut ? `This shape cuts the ${cut}` : (photo?.name ?? ""), `· ${size}`];
}

/**
 * What is being waited for.
 * @param {Shown} shown
 */
function progress({ photo, view, frame, suggested, preview, strength, overlay, comparison }) {
  /** @type {(answer: {value?: unknown, error?: unknown}) => boolean} */
  const isDue = (answer) => !answer.value && !answer.error;
  if (view === "photos") return isDue(comparison) ? "Comparing the photos…" : "";
  if (isDue(frame)) return `Opening ${photo?.name}…`;
  if (view !== "edit") return isDue(overlay) ? "Drawing the map…" : "";
  if (strength === undefined && isDue(suggested)) return "Trying seeds…";
  if (isDue(preview)) return "Drawing the edit…";
  if (state.download) return "Making the full-size file…";
  return state.adding ? "Making the seed…" : "";
}

/** @param {Shown} shown */
export function drawStage(shown) {
  const { view, frame, preview, standIn, overlay } = shown;
  const after =
    view === "edit" && shown.seed !== null ? (preview.value?.image ?? standIn) : undefined;
  find("#stage").dataset.view = view;
  picture.hidden = !frame.value || view === "photos";
  picture.classList.toggle("divided", Boolean(after));
  if (frame.value) {
    const [left, top, right, bottom] = frame.value.box;
    picture.style.setProperty("--aspect", String((right - left) / (bottom - top)));
  }
  show(find("#before"), frame.value?.image);
  show(find("#after"), after);
  show(find("#overlay"), overlay.value);
  find("#slide").hidden = !after;
  write(find("#after-tag"), preview.value ? "After" : "Updating…");
  write(find("#progress"), progress(shown));

  drawViews(view);
  find("#views [value=photos]", HTMLInputElement).disabled = state.photos.length < 2;
  write(find("#score-view"), state.scorer);
  const [low, high] = legend(shown);
  write(find("#legend-low"), low);
  write(find("#legend-high"), high);
  find("#overlay", HTMLImageElement).alt = `The original photo, shaded: ${low}; ${high}`;
}
