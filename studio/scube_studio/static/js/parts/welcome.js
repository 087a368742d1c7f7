// The page before there is a photo.

import { openPhotos, tell } from "../actions.js";
import { request } from "../api.js";
import { children, find } from "../dom.js";
import { swatchAddress } from "./card.js";

const SWATCHES = 7;

find("#example").addEventListener("click", () =>
  request("example.jpg")
    .then(async (response) => openPhotos([new File([await response.blob()], "example.jpg")]))
    .catch(tell),
);

/** @param {import("../derive.js").Shown} shown */
export function drawWelcome({ photo, seeds }) {
  find("#welcome").hidden = Boolean(photo);
  find("#editor").hidden = !photo;
  document.title = photo ? `${photo.name} · scube studio` : "scube studio";
  const paintings = [...seeds.values()].filter((seed) => !photo && seed.group === "painting");
  const step = Math.ceil(paintings.length / SWATCHES);
  const sample = paintings.filter((_, place) => place % step === 0).map(swatchAddress);
  children(find("#fan"), sample, (src) => Object.assign(new Image(), { src, alt: "" }));
}
