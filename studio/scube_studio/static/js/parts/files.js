// Every way in for a file: the pickers, dropping and pasting.

import { addSeeds, openPhotos, tell } from "../actions.js";
import { find } from "../dom.js";

const seedZone = find("#finder");

/**
 * @param {string} input
 * @param {string[]} buttons
 * @param {(files: File[]) => void} take
 */
function picker(input, buttons, take) {
  const field = find(input, HTMLInputElement);
  for (const button of buttons) find(button).addEventListener("click", () => field.click());
  field.addEventListener("change", () => {
    take([...(field.files ?? [])]);
    field.value = ""; // or picking the same file again would do nothing
  });
}

/**
 * @param {DataTransfer | null} transfer
 * @param {boolean} asSeeds
 */
function receive(transfer, asSeeds) {
  const items = [...(transfer?.items ?? [])].filter((item) => item.kind === "file");
  const folder = items.find((item) => item.webkitGetAsEntry()?.isDirectory)?.getAsFile();
  const files = items.flatMap((item) =>
    item.webkitGetAsEntry()?.isDirectory ? [] : (item.getAsFile() ?? []),
  );
  const seeds = files.filter((file) => asSeeds || /\.cube$/i.test(file.name));
  openPhotos(files.filter((file) => !seeds.includes(file)));
  if (seeds.length) addSeeds(seeds);
  if (folder) {
    tell(`${folder.name} is a folder. Drop the photos inside it, or give it to \`scube enhance\`.`);
  }
}

/** @type {(event: Event) => boolean} */
const isOnSeeds = (event) => event.composedPath().includes(seedZone);

/** @type {(event: DragEvent) => boolean} */
const hasFiles = (event) => Boolean(event.dataTransfer?.types.includes("Files"));

picker("#photo-file", ["#open", "#choose"], openPhotos);
picker("#seed-file", ["#add-seed"], addSeeds);
addEventListener("paste", (event) => receive(event.clipboardData, false));
addEventListener("dragover", (event) => {
  if (!hasFiles(event)) return;
  event.preventDefault();
  document.body.dataset.drop = isOnSeeds(event) ? "seed" : "photo";
});
addEventListener("dragleave", (event) => event.relatedTarget || delete document.body.dataset.drop);
addEventListener("drop", (event) => {
  if (!hasFiles(event)) return;
  event.preventDefault();
  delete document.body.dataset.drop;
  receive(event.dataTransfer, isOnSeeds(event));
});
