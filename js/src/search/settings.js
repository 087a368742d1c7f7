/** What a user can ask of one search, checked before any work starts. */

/** @import { EnhanceOptions } from "../../index.js" */
/** @import { Rules } from "../types.js" */
import { checkCount, checkFlag, checkKeys, checkNumber } from "../errors.js";
import { parseAspect } from "./crop.js";

const NAMES = ["top", "minFidelity", "minGain", "keepColours", "protect", "taste", "aspect"];

/**
 * All but those that belong to the Edit.
 * @param {EnhanceOptions} options
 * @param {Rules} rules
 */
export function readSettings(options, rules) {
  checkKeys("setting", options, NAMES);
  const { top = rules.top, minFidelity = rules.min_fidelity } = options;
  const { minGain = null, taste = null, aspect = null } = options;
  return {
    top: checkCount("top", top),
    minFidelity: checkNumber("minFidelity", minFidelity),
    minGain: minGain === null ? null : checkNumber("minGain", minGain, -1),
    taste: taste === null ? null : checkFlag("taste", taste),
    aspect: aspect === null ? null : parseAspect(aspect),
  };
}
