// Which of the open photos people are predicted to remember best.

import { children, find, fromTemplate, part, percent, show, write } from "../dom.js";
import { state } from "../state.js";
import { smallAddress } from "./tray.js";

/** @param {import("../api.js").Place} place */
function lead({ chance, too_close }) {
  if (chance === null) return "";
  return too_close ? "Too close to call against the next" : `${percent(chance)} to beat the next`;
}

/** @param {import("../derive.js").Shown} shown */
export function drawComparison({ view, comparison }) {
  const [list, places] = [find("#ranked"), comparison.value ?? []];
  list.hidden = view !== "photos";
  const ids = places.map((place) => place.id);
  children(list, ids, () => fromTemplate("place")).forEach((item, number) => {
    const place = places[number];
    const flags = [
      ...place.flags,
      ...(place.familiar === false ? ["unfamiliar to the scorer"] : []),
    ];
    show(part(item, "img"), smallAddress(place.id));
    write(part(item, ".title"), state.photos.find((photo) => photo.id === place.id)?.name ?? "");
    write(part(item, ".score"), `Predicted score ${place.score.toFixed(3)}`);
    write(part(item, ".detail"), lead(place));
    write(part(item, ".flags"), flags.join(", "));
  });
}
