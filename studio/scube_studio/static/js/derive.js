// From the state to all that is shown. This is the only place that asks about a photo.

import { Lane } from "./answers.js";
import { address } from "./api.js";
import { currentPhoto, state, UNTOUCHED } from "./state.js";

/** @import { Answer } from "./answers.js" */
/** @import { Card, Frame, Place, Preview, Query, Seed, Suggestions } from "./api.js" */
/** @import { Edit } from "./state.js" */
/** @typedef {ReturnType<typeof derive>} Shown */

/** @type {Lane<Frame>} */
const frames = new Lane(1, 12);
/** @type {Lane<Suggestions>} */
const suggestions = new Lane(1, 24);
/** @type {Lane<string[]>} */
const orders = new Lane(1, 24);
/** @type {Lane<Preview>} */
const previews = new Lane(1, 24);
/** @type {Lane<Card>} */
const cards = new Lane(1, 400);
/** @type {Lane<string>} */
const overlays = new Lane(1, 12);
/** @type {Lane<Place[]>} */
const comparisons = new Lane(1, 4);

/** @type {Answer<never>} */
const WAITING = {};

export function derive() {
  const { catalogue, scorer, photos } = state;
  const photo = currentPhoto();
  const edit = photo?.edit ?? UNTOUCHED;
  const seeds = new Map(catalogue?.seeds.map((each) => [each.seed, each]));
  const view = state.view === "photos" && photos.length < 2 ? "edit" : state.view;

  // Boxes steer the crop, so with an aspect they help to say which picture is meant.
  const boxes = edit.boxes.map(String);
  const framing = { aspect: edit.aspect, protect: edit.aspect ? boxes : [] };
  const sparing = { aspect: edit.aspect, protect: [...edit.protect, ...boxes] };
  const settings = { ...sparing, keep_colours: edit.keepColours, scorer };
  /** @type {(part: string, query: Query) => string} */
  const at = (part, query) => address(`photos/${photo?.id}/${part}`, query);
  /** @type {<T>(lane: Lane<T>, url: string, mayStart?: boolean) => Answer<T>} */
  const ask = (lane, url, mayStart) => (photo?.id && catalogue ? lane.ask(url, mayStart) : WAITING);

  // The server ignores fingerprints. They keep two added seeds of one name apart.
  const added = [...seeds.values()].filter((each) => each.group === "added");
  const rivals = added.map((each) => each.fingerprint);
  const frame = ask(frames, at("frame", framing));
  const search = at("suggestions", { ...settings, rivals });
  const suggested = suggestions.peek(search);
  const order = ask(orders, at("order", { scorer }));

  /** @type {(seed: Seed) => string} */
  const cardAddress = ({ seed, fingerprint }) => at("card", { ...settings, seed, fingerprint });
  /** @type {(seed: Seed, urgent: boolean) => Answer<Card>} */
  const card = (seed, urgent) => {
    const value = suggested.value?.suggestions.find((each) => each.seed === seed.seed);
    if (value) return { value };
    return urgent ? ask(cards, cardAddress(seed)) : cards.peek(cardAddress(seed));
  };

  const { seed, strength, error } = resolve(edit.look, seeds, suggested, card);
  const query = { ...settings, seed: seed?.seed, fingerprint: seed?.fingerprint, strength };
  const preview = strength === undefined ? { error } : ask(previews, at("preview", query));
  // A control answers sooner when its preview doesn't share the cores with a search.
  ask(suggestions, search, strength === undefined || Boolean(preview.value ?? preview.error));

  const shading = { attention: framing, memorability: { ...framing, scorer }, protected: sparing };
  const shade = Object.entries(shading).find(([name]) => name === view);
  const ids = photos.flatMap((each) => each.id ?? []);
  const isComparing = view === "photos" && ids.length === photos.length;

  return {
    photo,
    edit,
    view,
    seeds,
    frame,
    suggested,
    order,
    card,
    /** Null for no style, and undefined while that isn't known. */
    seed,
    strength,
    /** @type {Answer<Preview>} */
    preview,
    /** The previous edit of this very picture, which stays in view until the preview comes. */
    standIn: preview.value || preview.error ? undefined : standIn(at("preview", query)),
    downloadAddress: at("download", query),
    overlay: shade ? ask(overlays, at(`view/${view}`, shade[1])) : WAITING,
    comparison: isComparing
      ? comparisons.ask(address("comparison", { photo: ids, scorer }))
      : WAITING,
  };
}

/**
 * The seed and strength that a look stands for, as far as the answers tell.
 * @param {Edit["look"]} look
 * @param {Map<string, Seed>} seeds
 * @param {Answer<Suggestions>} suggested
 * @param {(seed: Seed, urgent: boolean) => Answer<Card>} card
 * @returns {{seed?: Seed | null, strength?: number, error?: Answer<never>["error"]}}
 */
function resolve(look, seeds, suggested, card) {
  // A seed that has been removed leaves the photo as if none had been chosen.
  const chosen = look && (look.seed === null || seeds.has(look.seed)) ? look : null;
  const name = chosen ? chosen.seed : suggested.value?.best;
  if (name === null) return { seed: null, strength: 0 };
  const seed = seeds.get(name ?? "");
  if (!seed) return { error: suggested.error };
  if (typeof chosen?.strength === "number") return { seed, strength: chosen.strength };
  const { value, error } = card(seed, true);
  return { seed, strength: value?.strength, error };
}

/** @param {string} wanted A preview's address. */
function standIn(wanted) {
  const [url = "", answer] = previews.latest ?? [];
  /** @type {(text: string) => string} */
  const picture = (text) => {
    const { pathname, searchParams } = new URL(text, location.href);
    const aspect = searchParams.get("aspect");
    const boxes = searchParams.getAll("protect").filter((each) => aspect && each.includes(","));
    return [pathname, aspect, boxes].join();
  };
  return picture(url) === picture(wanted) ? answer?.value?.image : undefined;
}
