// The boxes that the user draws to protect parts of the photo.

import { adjust } from "../actions.js";
import { derive } from "../derive.js";
import { children, find, fromTemplate, part } from "../dom.js";
import { redraw, update } from "../state.js";

/** @import { Box } from "../api.js" */

/** Shares of the picture's sides. */
const [SMALLEST, STEP] = [0.01, 0.02];
/** @type {Record<string, number[] | undefined>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

const surface = find("#drawing");
/** @type {number[] | null} Where a drag began and where it is, in shares of the picture. */
let drag = null;

/** @type {(box: Box, frame: Box) => number[]} */
const toShares = (box, frame) =>
  box.map((side, n) => (side - frame[n % 2]) / (frame[(n % 2) + 2] - frame[n % 2]));

/** @type {(corners: number[]) => number[]} */
const ordered = (corners) => {
  const [x, y, otherX, otherY] = corners.map((share) => Math.min(1, Math.max(0, share)));
  return [Math.min(x, otherX), Math.min(y, otherY), Math.max(x, otherX), Math.max(y, otherY)];
};

/**
 * @param {number[]} corners In shares of the picture.
 * @param {number} [place] Of the box that it replaces.
 */
function put(corners, place) {
  const { frame, edit } = derive();
  const shares = ordered(corners);
  if (!frame.value || Math.min(shares[2] - shares[0], shares[3] - shares[1]) < SMALLEST) return;
  const [left, top, right, bottom] = frame.value.box;
  const [width, height] = [right - left, bottom - top];
  /** @type {Box} */
  const box = [
    left + Math.round(shares[0] * (width - 1)),
    top + Math.round(shares[1] * (height - 1)),
    left + Math.round(shares[2] * (width - 1)) + 1,
    top + Math.round(shares[3] * (height - 1)) + 1,
  ];
  adjust({ boxes: edit.boxes.toSpliced(place ?? edit.boxes.length, 1, box) });
}

/** @param {PointerEvent} event */
function pointer({ clientX, clientY }) {
  const { left, top, width, height } = surface.getBoundingClientRect();
  return [(clientX - left) / width, (clientY - top) / height];
}

find("#draw").addEventListener("click", () => {
  update({ view: "protected" });
  queueMicrotask(() => surface.focus({ preventScroll: true }));
});
surface.addEventListener("pointerdown", (event) => {
  if (event.button || event.target instanceof HTMLButtonElement) return;
  surface.setPointerCapture(event.pointerId);
  drag = [...pointer(event), ...pointer(event)];
});
surface.addEventListener("pointermove", (event) => {
  if (!drag) return;
  drag = [drag[0], drag[1], ...pointer(event)];
  redraw();
});
surface.addEventListener("pointerup", () => drag && put(drag));
surface.addEventListener("lostpointercapture", () => {
  drag = null;
  redraw();
});
surface.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && event.target === surface) put([0.35, 0.35, 0.65, 0.65]);
});

/** @param {string} key Its place in the edit. */
function makeBox(key) {
  const [element, place] = [fromTemplate("box"), Number(key)];
  part(element, ".remove").addEventListener("click", () => {
    adjust({ boxes: derive().edit.boxes.toSpliced(place, 1) });
    surface.focus({ preventScroll: true });
  });
  element.addEventListener("keydown", (event) => {
    const [arrow, { edit, frame }] = [ARROWS[event.key], derive()];
    if (!arrow || !frame.value) return;
    event.preventDefault();
    /** @type {(share: number, n: number) => number} */
    const moved = (share, n) => share + (event.shiftKey && n < 2 ? 0 : STEP * arrow[n % 2]);
    put(toShares(edit.boxes[place], frame.value.box).map(moved), place);
  });
  return element;
}

/** @param {import("../derive.js").Shown} shown */
export function drawBoxes({ view, edit, frame: { value: frame } }) {
  surface.hidden = view !== "protected";
  const drawn = frame ? edit.boxes.map((box) => toShares(box, frame.box)) : [];
  const all = [...drawn, ...(drag ? [drag] : [])].map(ordered);
  children(surface, Object.keys(all), makeBox).forEach((element, place) => {
    const [left, top, right, bottom] = all[place];
    element.style.inset = [top, 1 - right, 1 - bottom, left].map((n) => `${100 * n}%`).join(" ");
  });
  find("#draw").dataset.count = String(edit.boxes.length || "");
}
