// Takes a photo from the user, and shows what the worker makes of it.

/** @import { Answer, Job } from "./worker.js" */

/** @type {(selector: string) => any} */
const find = (selector) => document.querySelector(selector);
const [form, status, pictures] = ["form", "[role=status]", "main"].map(find);
const [before, after, save] = ["#before", "#after", "#save"].map(find);

/** @type {{ worker: Worker, device: string, busy: boolean } | undefined} */
let current;
/** @type {File | undefined} */
let photo;

/** @param {File} [file] */
function enhance(file = photo) {
  if (!file) return;
  photo = file;
  const device = form.device.value;
  // Ending a worker is the way to cancel its job, and to change onnxruntime's build.
  if (!current || current.busy || current.device !== device) {
    current?.worker.terminate();
    current = { worker: new Worker("worker.js", { type: "module" }), device, busy: false };
  }
  const job = current;
  job.busy = true;
  job.worker.onmessage = ({ data }) => {
    job.busy = false;
    show(file, data);
  };
  job.worker.onerror = () =>
    show(file, { error: "The worker didn't start. See docs/javascript.md." });
  job.worker.postMessage(/** @satisfies {Job} */ ({ file, device, always: form.always.checked }));
  pictures.hidden = true;
  status.textContent = `Working on ${file.name}…`;
}

/**
 * @param {File} file
 * @param {Answer} answer
 */
function show(file, answer) {
  if ("error" in answer) {
    status.textContent = answer.error;
    return;
  }
  const { seed, strength, scoreBefore, scoreAfter, reason, png } = answer;
  const [from, to] = [scoreBefore, scoreAfter].map((score) => score.toFixed(2));
  status.textContent = seed
    ? `${seed} at ${Math.round(100 * strength)}%: predicted memorability goes from ${from} to ${to}.`
    : `Left alone, at a predicted memorability of ${from}: ${reason}.`;
  for (const image of [before, after]) URL.revokeObjectURL(image.src);
  before.src = URL.createObjectURL(file);
  after.src = save.href = URL.createObjectURL(png);
  save.download = `${file.name.replace(/\.\w+$/, "")}-memorable.png`;
  pictures.hidden = false;
}

form.addEventListener("change", (/** @type {any} */ { target }) => enhance(target.files?.[0]));
addEventListener("dragover", (event) => event.preventDefault());
addEventListener("drop", (event) => {
  event.preventDefault();
  const file = event.dataTransfer?.files[0];
  if (file) enhance(file);
});
