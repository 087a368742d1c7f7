/** Reads and writes an Edit, in the JSON form that Python shares. */

/** @import { Edit } from "../index.js" */
/** @import { Recipe } from "./types.js" */
import { checkFlag, checkKeys, checkNumber, InputError, oneLine, shown } from "./errors.js";
import { isEmpty, isMask, pack, readBox, readProtect, within } from "./render/regions.js";

const FORMAT = 1;
const FIELDS = ["format", "seed", "strength", "keep_colours", "protect", "crop"];

/**
 * The fields of an Edit, of its JSON, or of the Edit that a seed's name stands for.
 * @param {any} edit
 */
export function fieldsOf(edit) {
  let fields = edit;
  if (typeof edit === "string") {
    try {
      fields = edit.trimStart().startsWith("{") ? JSON.parse(edit) : { seed: edit };
    } catch (cause) {
      throw new InputError(`not an Edit's JSON: ${oneLine(cause)}`, { cause });
    }
  }
  if ((fields?.format ?? FORMAT) !== FORMAT)
    throw new InputError(`the Edit has format ${shown(fields.format)}; upgrade the scube package`);
  checkKeys("Edit field", fields, FIELDS);
  return fields;
}

/**
 * Checks the fields, and that the masks, boxes and crop were meant for a photo of this shape.
 * @param {{ [Key in keyof Edit]?: unknown }} fields
 * @param {readonly number[]} shape
 * @returns {Promise<Recipe>}
 */
export async function readEdit({ seed = null, strength = 1, keep_colours, protect, crop }, shape) {
  if (seed !== null && typeof seed !== "string")
    throw new InputError(`an Edit's seed is a name or null, not ${shown(seed)}`);
  const edit = {
    seed,
    strength: checkNumber("strength", strength) * Number(seed !== null),
    keepColours: checkFlag("keepColours", keep_colours ?? false),
    crop: (crop ?? null) === null ? null : readBox(crop),
    protect: await readProtect(protect),
  };
  const [height, width] = shape;
  const whole = /** @type {const} */ ([0, 0, width, height]);
  const photo = `the photo is ${width}×${height}`;
  for (const region of edit.protect) {
    if (isMask(region)) {
      if (region.dims[0] === height && region.dims[1] === width) continue;
      const size = `${region.dims[1]}×${region.dims[0]}`;
      throw new InputError(`the mask is ${size} but ${photo}; they must match`);
    }
    if (typeof region !== "string" && isEmpty(within(region, whole, shape)))
      throw new InputError(`the protected box ${shown(region)} lies outside: ${photo}`);
  }
  if (edit.crop && `${within(edit.crop, whole, shape)}` !== `${edit.crop}`)
    throw new InputError(`the crop ${shown(edit.crop)} doesn't fit: ${photo}`);
  return edit;
}

/**
 * @param {Recipe} edit
 * @returns {Promise<Edit>}
 */
export async function writeEdit({ seed, strength, keepColours, protect, crop }) {
  const regions = await Promise.all(protect.map((each) => (isMask(each) ? pack(each) : each)));
  return { format: FORMAT, seed, strength, keep_colours: keepColours, protect: regions, crop };
}
