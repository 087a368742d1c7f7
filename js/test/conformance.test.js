import assert from "node:assert/strict";
import { test } from "node:test";
import { differences } from "./compare.js";
import { conformance } from "./conformance.js";
import { built } from "./helpers.js";

for (const name of ["usual", "unusual"]) {
  const { cases, faults } = await conformance(built(name), { threads: 1 });
  for (const step of new Set(cases.map((each) => each.step)))
    test(`the ${name} bundle gives Python's answers: ${step}`, async () => {
      for (const each of cases.filter((other) => other.step === step))
        assert.deepEqual(await faults(each), [], `case ${cases.indexOf(each)}`);
    });
}

test("the comparison notices every kind of difference", () => {
  const within = { number: 0.01, strength: 0.1, mean: 0.002, percentile_99: 0.02 };
  const bytes = (/** @type {(at: number) => number} */ value) => ({
    data: Uint8Array.from({ length: 1000 }, (_, at) => value(at)),
    dims: [10, 100],
  });
  const black = bytes(() => 0);
  for (const [actual, expected] of [
    [0.52, 0.5],
    [Number.NaN, 0.5],
    [undefined, null],
    [["a", "b"], ["a"]],
    [{}, { seed: "a" }],
    [bytes(() => 1), black],
    [bytes((at) => (at < 20 ? 9 : 0)), black],
    [{ ...black, dims: [100, 10] }, black],
  ])
    assert.equal(differences(actual, expected, within, "answer").length, 1);
});
