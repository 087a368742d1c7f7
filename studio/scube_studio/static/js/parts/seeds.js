// Every seed, with search and filters. A card is measured when it comes into view.

import { save, tell } from "../actions.js";
import { address } from "../api.js";
import { find, radios, write } from "../dom.js";
import { redraw, state, update } from "../state.js";
import { drawCards, moveByArrows } from "./card.js";

/** @import { Seed } from "../api.js" */

const [section, list] = [find("#all"), find("#seeds")];
const search = find("#search", HTMLInputElement);
const drawGroups = radios("#groups", filter);

/** @type {WeakMap<Element, boolean>} */
const inView = new WeakMap();
const watcher = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) inView.set(target, isIntersecting);
  redraw();
});

/** @param {string} group */
function filter(group) {
  // Far down the list, the new list starts right under the filters, which stay where they are.
  const isFarDown =
    section.getBoundingClientRect().top < find("#finder").getBoundingClientRect().top;
  if (isFarDown) section.scrollIntoView();
  update({ group });
}

moveByArrows(list);
search.addEventListener("input", () => {
  section.scrollIntoView();
  update({ search: search.value });
});
search.addEventListener("keydown", (event) => {
  const first = list.querySelector("button");
  if (!first || event.isComposing || !["ArrowDown", "Enter"].includes(event.key)) return;
  event.preventDefault();
  first.focus();
  first.click();
});
find("#save-pack").addEventListener("click", () =>
  save(address("pack"), "my-seeds.zip").catch(tell),
);

/** @type {(text: string) => string} */
const plain = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

/** @param {Seed} seed */
function matches({ seed, title, artist, tags, group }) {
  if (state.group && state.group !== group) return false;
  if (!state.search) return true;
  const text = plain([seed, title, artist, ...tags].join(" "));
  return plain(state.search)
    .split(/\s+/)
    .every((word) => text.includes(word));
}

/** @param {import("../derive.js").Shown} shown */
export function drawSeeds(shown) {
  const { seeds, order, suggested, preview } = shown;
  const places = new Map(order.value?.map((name, place) => [name, place]));
  /** @type {(seed: Seed) => number} */
  const place = (seed) => (seed.group === "added" ? -1 : (places.get(seed.seed) ?? places.size));
  // The list waits for its order, so that no card moves once it is shown.
  const isReady = Boolean(order.value ?? order.error);
  const found = [...seeds.values()].filter((seed) => isReady && matches(seed));
  found.sort((one, other) => place(one) - place(other));

  const isIdle = [suggested, preview].every((answer) => answer.value ?? answer.error);
  for (const item of drawCards(list, found, shown, (each) => isIdle && !!inView.get(each))) {
    if (!inView.has(item)) {
      inView.set(item, false);
      watcher.observe(item);
    }
  }

  list.classList.toggle("tall", Boolean(shown.photo?.isTall));
  drawGroups(state.group);
  if (search.value !== state.search) search.value = state.search;
  write(find("#count"), isReady ? String(found.length) : "");
  const isAdded = state.group === "added";
  find("#pack").hidden = !isAdded || !found.length;
  const hint = isAdded && !state.search ? "Drop a painting or a LUT above." : "No seed matches.";
  write(find("#no-seeds"), isReady && !found.length && !state.adding ? hint : "");
}
