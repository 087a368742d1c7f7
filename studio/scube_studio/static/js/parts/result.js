// The edit's figures, its download, and the code that makes the same file.

import { tell } from "../actions.js";
import { find, percent, radios, signed, write } from "../dom.js";
import { currentPhoto, state, update } from "../state.js";

const download = find("#download", HTMLButtonElement);
const [code, copy] = [find("#code"), find("#copy", HTMLButtonElement)];
const drawLanguages = radios("#languages", (language) => update({ language }));

download.addEventListener("click", () => {
  const key = currentPhoto()?.key;
  if (key && !state.download) update({ download: { key, started: false }, view: "edit" });
});
find("#show-recipe").addEventListener("click", () =>
  find("#recipe", HTMLDialogElement).showModal(),
);
copy.addEventListener("click", () =>
  navigator.clipboard.writeText(code.textContent ?? "").then(() => write(copy, "Copied"), tell),
);

/** @param {import("../derive.js").Shown} shown */
export function drawResult({ seed, preview: { value, error }, suggested }) {
  const blank = error ? "–" : "…";
  write(find("#chosen"), seed === null ? "No style" : (seed?.title ?? blank));
  write(find("#artist"), seed?.artist ?? "");
  find("#chosen").title = seed?.title ?? "";

  const gain = value ? value.score_after - value.score_before : 0;
  const scores = value && `${value.score_before.toFixed(3)} → ${value.score_after.toFixed(3)}`;
  write(find("#score"), scores ?? blank);
  write(find("#gain"), value ? signed(gain) : blank);
  write(find("#kept"), value ? percent(value.fidelity) : blank);
  const isEnough = suggested.value?.familiar !== false && gain > (suggested.value?.margin ?? 1);
  find("#gain").dataset.worth = worth(gain, isEnough);
  find("#figures").ariaBusy = String(!value && !error);

  download.disabled = Boolean(error);
  write(download, state.download ? "Preparing…" : "Download");

  drawLanguages(state.language);
  const lines = new Map(Object.entries(value ?? {})).get(state.language);
  if (code.textContent !== String(lines ?? "")) write(copy, "Copy");
  write(code, String(lines ?? ""));
  copy.disabled = !lines;
}

/**
 * Only a gain that is worth having is shown as good.
 * @param {number} gain
 * @param {boolean} isEnough
 */
export function worth(gain, isEnough) {
  if (isEnough) return "good";
  return signed(gain).startsWith("+") ? "slight" : "bad";
}
