// Names from files and seeds only ever reach the page through textContent.
const $ = (id) => document.getElementById(id);
const LEGENDS = {
  compare: "",
  attention: "Bright regions are where people are predicted to look.",
  memorability: "Orange regions raise the original's score; blue ones lower it.",
};
const DEFAULT_STRENGTH = 0.7;
let photo, seed;

const signed = (value) => `${value < -0.0005 ? "−" : "+"}${Math.abs(value).toFixed(3)}`;
const percent = (value) => `${Math.round(value * 100)}%`;
const settings = () => ({
  scorer: $("scorer").value || "memorability",
  keep_colours: $("keep-colours").checked,
  protect: $("protect").checked,
});
const edit = () => ({ ...settings(), seed, strength: $("strength").value });
const url = (path, query = {}) => `api/photos/${photo.id}/${path}?${new URLSearchParams(query)}`;

async function request(address, body) {
  const response = await fetch(address, body && { method: "POST", body }).catch(() => {
    throw new Error("The studio isn't answering. Is `scube studio` still running?");
  });
  if (response.ok) return response;
  const problem = await response.json().catch(() => ({}));
  throw new Error(problem.detail ?? `The studio failed with status ${response.status}.`);
}
const json = async (address, body) => (await request(address, body)).json();
const upload = (path, file) => json(`api/${path}?${new URLSearchParams({ name: file.name })}`, file);

// Wraps what the user sets off, so that it shows its progress and its errors in words.
const action = (doing, work) => async (argument) => {
  $("error").hidden = true;
  if (doing) $("status").textContent = doing;
  try {
    await work(argument);
  } catch (error) {
    $("error").textContent = error.message;
    $("error").hidden = false;
  }
  if (doing) $("status").textContent = photo ? `${photo.name} · ${photo.width} × ${photo.height}` : "";
};

// Keeps one request in flight, and shows only the answer to the current settings.
function latest(address, load, show, showStale = false) {
  let running;
  async function follow() {
    for (let asked; asked !== address(); ) {
      asked = address();
      const answer = await load(asked);
      if (showStale || asked === address()) await show(answer);
    }
  }
  return () => (running ??= follow().finally(() => (running = undefined)));
}

function showGain(element, gain) {
  element.textContent = signed(gain);
  element.classList.toggle("gains", gain > 0.0005);
  element.classList.toggle("loses", gain < -0.0005);
}

function card(item) {
  const button = $("card").content.firstElementChild.cloneNode(true);
  const strength = item.strength ?? DEFAULT_STRENGTH;
  button.dataset.seed = button.title = item.seed;
  button.ariaPressed = item.seed === seed;
  button.querySelector("img").src = url("thumbnail", { ...settings(), seed: item.seed, strength });
  button.querySelector("strong").textContent = item.title;
  button.querySelector(".artist").textContent = item.artist || "Your seed";
  button.querySelector(".kept").textContent = item.fidelity ? `${percent(item.fidelity)} kept` : "";
  showGain(button.querySelector(".gain"), item.gain);
  button.onclick = action("", async () => {
    $("compare").scrollIntoView({ block: "nearest", behavior: "smooth" });
    await choose(item, strength);
  });
  return button;
}

function choose(item, strength) {
  seed = item.seed;
  $("strength").value = strength;
  $("chosen").textContent = `Adjust: ${item.title}`;
  for (const each of document.querySelectorAll(".card")) each.ariaPressed = each.dataset.seed === seed;
  document.querySelector("[value=compare]").checked = true;
  return Promise.all([refreshView(), refreshPreview()]);
}

const loadPreview = latest(() => url("preview", edit()), json, (preview) => {
  $("after").src = preview.image;
  $("score").textContent = `${preview.score_before.toFixed(2)} → ${preview.score_after.toFixed(2)}`;
  showGain($("gain"), preview.score_after - preview.score_before);
  $("kept").textContent = percent(preview.fidelity);
  $("command").textContent = preview.command;
  $("python").textContent = preview.python;
}, true);

function refreshPreview() {
  $("strength-value").textContent = percent($("strength").value);
  return seed && loadPreview();
}

const refreshRanking = latest(() => url("ranking", { scorer: settings().scorer }), json, (ranking) => {
  $("count").textContent = `${ranking.length} seeds`;
  $("ranking").replaceChildren(...ranking.map(card));
});

async function refreshSuggestions(chooseBest) {
  const address = url("suggestions", settings());
  const { best, suggestions } = await json(address);
  if (address !== url("suggestions", settings())) return;
  $("verdict").hidden = best !== null;
  $("suggestions").replaceChildren(...suggestions.map(card));
  if (chooseBest && suggestions.length) await choose(suggestions[0], best ? suggestions[0].strength : 0);
}

const chosenView = () => document.querySelector("[name=view]:checked").value;
async function refreshView() {
  const view = chosenView();
  $("legend").textContent = $("overlay").alt = LEGENDS[view];
  $("overlay").hidden = true;
  if (view === "compare") return;
  const picture = await (await request(url(`view/${view}`, { scorer: settings().scorer }))).blob();
  if (view !== chosenView()) return;
  URL.revokeObjectURL($("overlay").src);
  $("overlay").src = URL.createObjectURL(picture);
  $("overlay").hidden = false;
}

async function suggest() {
  await refreshSuggestions(true);
  await refreshRanking();
}

const open = action("Finding the best styles…", async (file) => {
  photo = await upload("photos", await file);
  $("compare").style.setProperty("--aspect", photo.width / photo.height);
  $("before").src = $("after").src = url("view/original");
  for (const list of ["suggestions", "ranking"]) $(list).replaceChildren();
  $("welcome").hidden = true;
  $("editor").hidden = false;
  await suggest();
});

const addSeed = action("Adding the seed…", async (file) => {
  await choose(await upload("seeds", file), DEFAULT_STRENGTH);
  await Promise.all([refreshSuggestions(false), refreshRanking()]);
});

function onPick(input, handle) {
  input.onchange = () => {
    if (input.files[0]) handle(input.files[0]);
    input.value = "";
  };
}
onPick($("photo-file"), open);
onPick($("seed-file"), addSeed);
$("open").onclick = $("choose").onclick = () => $("photo-file").click();
$("add-seed").onclick = () => $("seed-file").click();
$("example").onclick = () =>
  open(request("example.jpg").then(async (response) => new File([await response.blob()], "example.jpg")));

document.addEventListener("paste", ({ clipboardData: { files } }) => files[0] && open(files[0]));
for (const type of ["dragover", "dragleave", "drop"])
  document.addEventListener(type, (event) => {
    event.preventDefault();
    document.body.classList.toggle("dragging", type === "dragover");
    if (type === "drop" && event.dataTransfer.files[0]) open(event.dataTransfer.files[0]);
  });

$("split").oninput = () => $("compare").style.setProperty("--split", `${$("split").value}%`);
$("strength").oninput = action("", refreshPreview);
$("keep-colours").onchange = $("protect").onchange = action("", async () => {
  await refreshPreview();
  await refreshSuggestions(false);
});
$("scorer").onchange = action("Trying the seeds with this scorer…", suggest);
document.querySelector(".views").onchange = action("Drawing…", refreshView);
$("download").onclick = action("Rendering at full size…", async () => {
  const response = await request(url("download", edit()));
  const link = document.createElement("a");
  link.download = decodeURIComponent(response.headers.get("Content-Disposition").split("''")[1]);
  link.href = URL.createObjectURL(await response.blob());
  link.click();
  URL.revokeObjectURL(link.href);
});

action("", async () => $("scorer").append(...(await json("api/scorers")).map((name) => new Option(name))))();
