/** Which seeds get tried, and the rule by which one of them is accepted. */

/** @import { Frame } from "../frame.js" */
/** @import { Seed } from "../types.js" */
/** @import { Forecast } from "./forecast.js" */
/** @import { Search, Trial } from "./trials.js" */
import { bestFirst } from "./forecast.js";

/**
 * @typedef {object} Plan
 * @property {Seed[]} seeds
 * @property {Map<Seed, Forecast>} forecasts
 * @property {number} top
 * @property {boolean} trusted If not, the forecasts only order the seeds.
 * @property {boolean} exhaustive
 */

/**
 * @typedef {object} Choice
 * @property {Trial} [winner] With the figures of `frame`, the full-size picture.
 * @property {Frame} [frame]
 * @property {Trial[]} alternatives
 * @property {string} [reason]
 */

/**
 * The edit of most merit whose full-size picture passes the fidelity floor and gains enough.
 * @param {Search} search
 * @param {Plan} plan
 * @param {number | null} minGain
 * @returns {Promise<Choice>}
 */
export async function choose(search, { seeds, forecasts, top, trusted, exhaustive }, minGain) {
  const { reasons } = search.rules;
  if (minGain === null && search.before.familiar === false)
    return { alternatives: [], reason: reasons.unfamiliar };
  const margin = minGain ?? (await search.margin());
  const few = exhaustive ? seeds.length : Math.max(top, search.rules.shortlist);
  const enough = (/** @type {Trial} */ trial) => Number(trial.gain > margin);
  const strengthOf = (/** @type {Seed} */ seed) => (trusted && forecasts.get(seed)?.strength) || 0;

  const untried = bestFirst(forecasts);
  const unknown = seeds.filter((seed) => !forecasts.has(seed));
  const [promising, waiting] = await shortlist(search, unknown, few, margin);
  let batch = [...untried.splice(0, top), ...promising];
  /** @type {Trial[]} */
  const best = [];
  let anyPassed = false;
  /** @type {Trial | undefined} */
  let tooStrong;
  while (batch.length) {
    for await (const trial of search.trials(batch, strengthOf)) {
      best.push(trial);
      best.sort((a, b) => enough(b) - enough(a) || b.merit - a.merit).splice(top);
    }
    anyPassed ||= best.length > 0;
    while (best.length && enough(best[0])) {
      const [winner, frame] = await search.atFullSize(best.splice(0, 1)[0]);
      if (winner.fidelity < search.floor) tooStrong ??= winner;
      else if (enough(winner)) return { winner, frame, alternatives: best };
    }
    // Only trusted forecasts can tell that the seeds which they put last would gain less.
    if (untried.length && !trusted) {
      const [next, more] = await shortlist(search, untried.splice(0), few, margin);
      batch = next;
      waiting.push(...more);
    } else if (untried.length && !anyPassed) {
      // The next in line are as bold as those that failed, so it samples the whole ranking.
      const step = Math.ceil(untried.length / few);
      const all = untried.splice(0);
      batch = all.filter((_, index) => index % step === 0);
      untried.push(...all.filter((_, index) => index % step));
    } else batch = waiting.splice(0, few);
  }
  const found = tooStrong && (await search.weakened(tooStrong));
  if (found && enough(found[0])) return { winner: found[0], frame: found[1], alternatives: best };
  const why = untried.length ? "none_likely" : anyPassed ? "none_gains" : "none_passes";
  return { alternatives: best, reason: reasons[why] };
}

/**
 * The seeds to try now, and those of the rest that might still gain enough, best first.
 * @param {Search} search
 * @param {Seed[]} seeds
 * @param {number} few
 * @param {number} margin
 */
async function shortlist(search, seeds, few, margin) {
  if (seeds.length <= few) return [seeds, []];
  const { hope_factor, hope_slack } = search.rules;
  const ranked = [];
  for (const seed of seeds) ranked.push(await search.screen(seed));
  const rest = ranked.sort((a, b) => b.merit - a.merit).splice(few);
  const hopeful = rest.filter(({ gain }) => hope_factor * Math.max(gain, 0) + hope_slack > margin);
  return [ranked, hopeful].map((trials) => trials.map((trial) => trial.seed));
}
