// The course of a game: consent, instructions, practice, the sequence, and the completion code.

import { ask, Link } from "./link.js";
import { Stage } from "./stage.js";

/** @typedef {import("./link.js").Study} Study */

const ID_NAMES = ["participant", "prolific_pid", "workerid"];

/** @param {string} id */
const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {string} id */
function showOnly(id) {
  for (const section of document.querySelectorAll("section")) section.hidden = section.id !== id;
}

/**
 * Shows a section until its button is pressed.
 * @param {string} id
 */
async function waitAt(id) {
  showOnly(id);
  const button = /** @type {HTMLButtonElement} */ (element(id).querySelector("button"));
  // A habitual press of the space bar must not give consent.
  if (id !== "consent") button.focus();
  await new Promise((resolve) => button.addEventListener("click", resolve, { once: true }));
}

/**
 * Nothing is stored, here or on the server, before the player agrees.
 * @param {Study} study
 */
async function join(study) {
  const query = [...new URLSearchParams(location.search)];
  const given = query.find(([name, value]) => value && ID_NAMES.includes(name.toLowerCase()))?.[1];
  const key = `${study.id} ${given ?? ""}`;
  let participant = localStorage.getItem(key);
  if (!participant) {
    element("consent-text").textContent = study.consent;
    await waitAt("consent");
    participant = given ?? `anonymous-${crypto.getRandomValues(new Uint32Array(3)).join("-")}`;
    localStorage.setItem(key, participant);
  }
  showOnly("loading");
  /** @type {{token: string}} */
  const { token } = await ask("join", { body: { participant } });
  return new Link(token);
}

/**
 * @param {Study} study
 * @param {Link} link
 * @param {number} first
 */
async function play(study, link, first) {
  const pictures = await link.pictures(study, (share) => {
    element("loaded").setAttribute("value", `${share}`);
  });
  const stage = new Stage(/** @type {HTMLCanvasElement} */ (element("picture")));
  const feedback = element("feedback");
  const minutes = (study.trials * (study.show_ms + study.gap_ms)) / 60_000;
  element("minutes").textContent = `${Math.round(minutes)}`;

  // Only one picture is decoded ahead: all of them would fill a phone's memory.
  let upcoming = createImageBitmap(pictures[first]);
  let stop = first < study.practice.length ? "instructions" : "paused";
  for (let trial = first; trial < study.trials; trial++) {
    const picture = await upcoming;
    if (trial + 1 < study.trials) upcoming = createImageBitmap(pictures[trial + 1]);
    if (trial === study.practice.length) stop = "ready";
    if (stop) {
      await waitAt(stop);
      // Another tab may have played on meanwhile.
      if ((await link.place()).next > trial) return location.reload();
      showOnly("stage");
      await stage.settle(study.gap_ms);
    }
    const repeat = study.practice.at(trial);
    const answer = await stage.show(picture, study, {
      onStart: (onset_ms) => link.record({ trial, onset_ms }),
      onPress() {
        if (repeat !== undefined) feedback.textContent = repeat ? "Right!" : "That one was new.";
      },
    });
    link.record({ trial, ...answer });
    picture.close();
    if (repeat && answer.pressed_ms === undefined) {
      feedback.textContent = "You had seen that one.";
      await stage.settle(2 * study.gap_ms);
    }
    feedback.textContent = "";
    element("played").setAttribute("value", `${(trial + 1) / study.trials}`);
    stop = answer.focused ? "" : "paused";
  }
}

async function main() {
  /** @type {Study} */
  const study = await ask("study", {});
  const link = await join(study);
  const { next } = await link.place();
  if (next < study.trials) await play(study, link, next);
  showOnly("saving");
  element("code").textContent = (await link.place()).code;
  showOnly("done");
}

addEventListener("unhandledrejection", ({ reason }) => {
  element("reason").textContent = reason.message;
  showOnly("failed");
});
main();
