// Strength, colours, protection, shape and scorer.

import { adjust, choose } from "../actions.js";
import { derive } from "../derive.js";
import { children, find, inputs, percent, radios, write } from "../dom.js";
import { state, update } from "../state.js";

const slider = find("#strength", HTMLInputElement);
const keepColours = find("#keep-colours", HTMLInputElement);
const regions = inputs(find("#protect"));
const scorer = find("#scorer", HTMLSelectElement);
const drawAspects = radios("#aspects", (aspect) => adjust({ aspect }));

slider.addEventListener("input", () => choose(derive().seed?.seed ?? null, slider.valueAsNumber));
keepColours.addEventListener("change", () => adjust({ keepColours: keepColours.checked }));
find("#protect").addEventListener("change", () =>
  adjust({ protect: regions.filter((each) => each.checked).map((each) => each.value) }),
);
scorer.addEventListener("change", () => {
  adjust({});
  update({ scorer: scorer.value });
});

/** @param {string} name */
function makeOption(name) {
  const problem = state.catalogue?.scorers.find((each) => each.name === name)?.problem;
  const option = new Option(problem ? `${name} (${problem})` : name, name);
  option.disabled = Boolean(problem);
  return option;
}

/** @param {import("../derive.js").Shown} shown */
export function drawControls({ edit, seed, strength }) {
  slider.disabled = !seed;
  slider.valueAsNumber = strength ?? 0;
  write(find("#strength-value"), seed && strength !== undefined ? percent(strength) : "");
  keepColours.checked = edit.keepColours;
  for (const region of regions) region.checked = edit.protect.includes(region.value);
  drawAspects(edit.aspect);
  children(scorer, state.catalogue?.scorers.map((each) => each.name) ?? [], makeOption);
  if (scorer.value !== state.scorer) scorer.value = state.scorer;
}
