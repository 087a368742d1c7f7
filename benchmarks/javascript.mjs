// The JavaScript side of javascript.py, which gives it RGBA on stdin.
import { buffer } from "node:stream/consumers";
import { Pipeline } from "../js/src/index.js";

const [bundle, job, ...numbers] = process.argv.slice(2);
const [width, height, threads, repeats] = numbers.map(Number);
const image = { data: await buffer(process.stdin), width, height };

const started = performance.now();
const pipeline = await Pipeline.load(bundle, { threads });
const taken = [];
let first;
while (taken.length < repeats) {
  const [start, cpu] = [performance.now(), process.cpuUsage()];
  await (job === "score" ? pipeline.score(image) : pipeline.enhance(image, { minGain: -1 }));
  const { user, system } = process.cpuUsage(cpu);
  taken.push([performance.now() - start, (user + system) / 1000]);
  first ??= performance.now() - started;
}
console.log(JSON.stringify({ taken, first }));
