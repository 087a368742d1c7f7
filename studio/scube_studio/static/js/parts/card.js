// A list of seeds' cards. It is one stop for Tab, and the arrow keys move through it.

import { choose, removeSeed } from "../actions.js";
import { retry } from "../answers.js";
import { address } from "../api.js";
import { derive } from "../derive.js";
import { children, fromTemplate, part, percent, show, signed, write } from "../dom.js";
import { worth } from "./result.js";

/** @import { Card, Seed } from "../api.js" */
/** @import { Answer } from "../answers.js" */
/** @import { Shown } from "../derive.js" */

/** @type {(seed: Seed) => string} */
export const swatchAddress = ({ seed, fingerprint }) => address("swatch", { seed, fingerprint });

/** @type {WeakMap<Element, Card | undefined>} What each item shows, to spare redrawing it. */
const drawn = new WeakMap();

/** @param {Seed} seed */
function makeCard(seed) {
  const item = fromTemplate("card");
  const [button, remove] = [part(item, ".card"), part(item, ".remove")];
  button.dataset.seed = seed.seed;
  write(part(item, ".title"), seed.title);
  write(part(item, ".artist"), seed.group === "photographic" ? "Photographic" : seed.artist);
  show(part(item, ".swatch"), swatchAddress(seed));
  button.addEventListener("click", () => {
    const { value, error } = derive().card(seed, false);
    if (error) retry();
    choose(seed.seed, value?.strength ?? null);
  });
  remove.hidden = seed.group !== "added";
  remove.ariaLabel = `Remove ${seed.title}`;
  remove.addEventListener("click", () => removeSeed(seed.seed));
  return item;
}

/**
 * @param {HTMLElement} item
 * @param {Answer<Card>} answer
 */
function drawFigures(item, { value, error }) {
  const [gain, detail] = [part(item, ".gain"), part(item, ".detail")];
  const setting = value?.passes ? `at ${percent(value.strength)}` : "too strong";
  write(detail, error ? "Failed. Try again" : value ? setting : "");
  if (drawn.get(item) === value) return;
  drawn.set(item, value);
  show(part(item, ".edited"), value?.image);
  write(gain, value ? signed(value.gain) : "");
  gain.dataset.worth = value ? worth(value.gain, value.enough) : "";
}

/**
 * @param {HTMLElement} list
 * @param {Seed[]} seeds
 * @param {Shown} shown
 * @param {(item: HTMLElement) => boolean} [isUrgent] Whether to ask for a card that isn't known.
 */
export function drawCards(list, seeds, shown, isUrgent = () => false) {
  const byKey = new Map(seeds.map((seed) => [`${seed.seed} ${seed.fingerprint}`, seed]));
  const make = (/** @type {string} */ key) => makeCard(/** @type {Seed} */ (byKey.get(key)));
  const items = children(list, [...byKey.keys()], make);
  const chosen = shown.seed ? seeds.indexOf(shown.seed) : -1;
  items.forEach((item, place) => {
    drawFigures(item, shown.card(seeds[place], isUrgent(item)));
    const button = part(item, ".card");
    button.ariaPressed = String(place === chosen);
    button.tabIndex = part(item, ".remove").tabIndex = place === Math.max(chosen, 0) ? 0 : -1;
  });
  return items;
}

/** @param {HTMLElement} list */
export function moveByArrows(list) {
  list.addEventListener("keydown", (event) => {
    const cards = [...list.querySelectorAll("li")].map((item) => part(item, ".card"));
    const here = cards.indexOf(/** @type {HTMLElement} */ (event.target));
    const top = cards[0].getBoundingClientRect().top;
    const row = cards.filter((card) => card.getBoundingClientRect().top === top).length;
    /** @type {Record<string, number>} */
    const places = {
      ArrowLeft: here - 1,
      ArrowRight: here + 1,
      ArrowUp: here - row,
      ArrowDown: here + row,
      Home: 0,
      End: cards.length - 1,
    };
    if (here < 0 || event.altKey || !(event.key in places)) return;
    event.preventDefault();
    const next = cards[places[event.key]];
    next?.focus({ preventScroll: true });
    next?.scrollIntoView({ block: "nearest", inline: "nearest" });
    next?.click();
  });
}
