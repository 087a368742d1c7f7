// The few best edits, and the verdict on them.

import { choose } from "../actions.js";
import { find, signed, write } from "../dom.js";
import { drawCards, moveByArrows } from "./card.js";

/** @import { Shown } from "../derive.js" */

const list = find("#suggestions");

moveByArrows(list);
find("#original").addEventListener("click", () => choose(null, 0));

/** @param {Shown["suggested"]} suggested */
function verdict({ value, error }) {
  if (!value) return error ? "No suggestions could be made." : "Trying the most promising seeds…";
  if (value.familiar === false) {
    return "This is unlike the photos that the scorer knows, so its gains can’t be trusted.";
  }
  const margin = signed(value.margin);
  if (value.best)
    return `Green marks a predicted gain over ${margin}, which makes a change worthwhile.`;
  if (value.suggestions.every((card) => !card.passes)) {
    return "Every seed changes this photo too much.";
  }
  if (value.suggestions.some((card) => card.gain > value.margin)) {
    return "Those that gain enough change this photo too much. You can still try one.";
  }
  return `None of these gains the ${margin} that makes a change worthwhile. You can still try one.`;
}

/** @param {Shown} shown */
export function drawSuggestions(shown) {
  const { suggested, seeds, seed } = shown;
  write(find("#verdict"), verdict(suggested));
  find("#original").ariaPressed = String(seed === null);
  list.ariaBusy = String(!suggested.value && !suggested.error);
  const offered = suggested.value?.suggestions.flatMap((card) => seeds.get(card.seed) ?? []);
  drawCards(list, offered ?? [], shown);
}
