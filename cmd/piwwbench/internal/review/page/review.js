// The list of clips, and the labelling. The folder is the only record: each change
// is shown at once, sent at once, and taken back from the page if it was not saved.

import { card, element } from "./rates.js";

const $ = (id) => document.getElementById(id);
const verdicts = { "": "unlabelled", word: "the word", "not-word": "not the word", unsure: "unsure" };
const when = new Intl.DateTimeFormat(undefined, { weekday: "short", day: "numeric", month: "short", hour: "2-digit", minute: "2-digit", second: "2-digit" });
// A word is over within this many seconds before its detection.
const wordSeconds = 2;

const list = $("events");
const player = new Audio();
const playhead = Object.assign(document.createElement("div"), { id: "playhead" });
// rows has a list item for each clip's name. An item's event is in its property "event".
const rows = new Map();
const history = [];
let current = null;

function firedBy(event) {
  return (event.engines ?? []).filter((h) => h.fired).map((h) => h.engine);
}

function describe(event) {
  const score = (h) => (h.score === undefined ? "" : ` (peak ${Number(h.score.toPrecision(h.score > 0.99 ? 5 : 2))})`);
  const name = (hearings) => hearings.map((h) => h.engine + score(h)).join(", ");
  const fired = (event.engines ?? []).filter((h) => h.fired);
  const silent = (event.engines ?? []).filter((h) => !h.fired);
  return [
    event.engines === undefined && "The engine was not recorded",
    fired.length === 0 && silent.length > 0 && "A close call",
    fired.length > 0 && `Fired: ${name(fired)}`,
    silent.length > 0 && `Did not fire: ${name(silent)}`,
    event.pressed && "The button was pressed",
  ].filter(Boolean).join(". ");
}

function newRow(event) {
  const picture = Object.assign(new Image(), { loading: "lazy", alt: "" });
  picture.src = `waveforms/${event.file}?mark=${event.mark ?? 0}`;
  const text = element("div", "", when.format(new Date(event.time)), element("small", "", describe(event)));
  const row = element("li", "", text, element("div", "wave", picture), element("span", "verdict"));
  row.tabIndex = -1;
  row.event = event;
  return row;
}

function showLabel(row, label) {
  if (row.dataset.label === label) return;
  row.dataset.label = label;
  row.lastChild.textContent = verdicts[label];
}

function removeRow(row) {
  if (row === current) choose(neighbour(row, 1) ?? neighbour(row, -1), false);
  rows.delete(row.event.file);
  row.remove();
}

// neighbour is the next clip that is shown, forwards or backwards, or null.
function neighbour(row, direction) {
  do {
    row = direction > 0 ? row.nextElementSibling : row.previousElementSibling;
  } while (row?.hidden);
  return row;
}

function applyFilters() {
  const label = $("by-label").value;
  const engine = $("by-engine").value;
  let shown = 0;
  let unlabelled = 0;
  for (const row of rows.values()) {
    const fired = firedBy(row.event);
    const byEngine = engine === "any" || (engine === "none" ? fired.length === 0 : fired.includes(engine.slice(1)));
    const hidden = !byEngine || (label !== "all" && label !== row.dataset.label);
    if (row.hidden !== hidden) row.hidden = hidden;
    if (!hidden) shown++;
    if (row.dataset.label === "") unlabelled++;
  }
  if (!current || current.hidden) {
    choose(list.querySelector('li[data-label=""]:not([hidden])') ?? list.querySelector("li:not([hidden])"), false);
  }
  const total = shown < rows.size ? `${shown} of ${rows.size}` : rows.size;
  $("count").textContent = `${total} clip${rows.size === 1 ? "" : "s"}, ${unlabelled || "none"} to label`;
  $("empty").hidden = rows.size > 0;
  $("filters").hidden = $("how").hidden = rows.size === 0;
  $("controls").hidden = rows.size === 0 && $("problem").hidden;
  for (const id of ["word", "not-word", "unsure", "play", "delete"]) $(id).disabled = !current;
  $("undo").disabled = history.length === 0;
}

function showEngines(events) {
  const select = $("by-engine");
  // A mark in front keeps a label from passing for one of the other two values.
  const wanted = [["any engine or none", "any"], ["no engine", "none"], ...[...new Set(events.flatMap(firedBy))].map((e) => [e, "=" + e])];
  for (const [text, value] of wanted) {
    if (![...select.options].some((option) => option.value === value)) select.add(new Option(text, value));
  }
}

function show(summary) {
  $("folder").textContent = summary.folder;
  $("rates").hidden = summary.rates.length === 0;
  $("cards").replaceChildren(...summary.rates.toReversed().map(card));
  const files = new Set(summary.events.map((event) => event.file));
  for (const [file, row] of rows) {
    if (!files.has(file)) removeRow(row);
  }
  let next = list.firstElementChild;
  for (const event of summary.events) {
    if (!rows.has(event.file)) rows.set(event.file, list.insertBefore(newRow(event), next));
    showLabel(rows.get(event.file), event.label ?? "");
    next = rows.get(event.file).nextElementSibling;
  }
  showEngines(summary.events);
  applyFilters();
}

// choose makes a clip the current one. When a person did that, it is also brought into view and played.
function choose(row, byHand = true) {
  player.pause();
  current?.removeAttribute("aria-current");
  current = row;
  playhead.remove();
  row?.setAttribute("aria-current", "true");
  if (row && byHand) {
    row.focus({ preventScroll: true });
    row.scrollIntoView({ block: "nearest" });
    play(false);
  }
}

function play(whole) {
  if (!current) return;
  const { file, mark, engines } = current.event;
  // Where only the button says when, the word may be anywhere.
  const placed = mark && engines?.some((h) => h.fired || !current.event.pressed);
  player.src = `clips/${file}#t=${whole || !placed ? 0 : Math.max(0, mark - wordSeconds)}`;
  player.play().catch((error) => {
    if (error.name === "NotSupportedError") complain("This clip cannot be played.");
  });
  current.querySelector(".wave").append(playhead);
}

function followPlayer() {
  playhead.style.width = `${(100 * player.currentTime) / player.duration || 0}%`;
  if (!player.paused) requestAnimationFrame(followPlayer);
}

function complain(text) {
  $("problem").textContent = text;
  $("problem").hidden = text === "";
  applyFilters();
}

async function request(path, options) {
  const response = await fetch(path, options).catch(() => {
    throw new Error("review is not running. Start it again, and open the address that it prints.");
  });
  if (response.status >= 400) throw new Error(await response.text());
  return response;
}

// changes counts those made, and unsent those still on their way. A summary from before either is out of date.
let changes = 0;
let unsent = 0;
let sending = Promise.resolve();
let version = "";
let refreshing = false;
let unreachable = false;

async function refresh() {
  if (refreshing || unsent > 0) return;
  refreshing = true;
  const before = changes;
  try {
    const response = await request("summary", { headers: { "If-None-Match": version } });
    const summary = response.status === 304 ? null : await response.json();
    if (summary && before === changes) {
      version = response.headers.get("ETag");
      show(summary);
    }
    if (unreachable) complain("");
    unreachable = false;
  } catch (error) {
    if ($("problem").hidden) {
      unreachable = true;
      complain(error.message);
    }
  }
  refreshing = false;
}

// send keeps the changes in order.
function send(method, path, takeBack) {
  changes++;
  unsent++;
  version = "";
  sending = sending
    .then(() => request(path, { method, keepalive: true }))
    .then(() => complain(""), (error) => {
      takeBack();
      complain(`Not saved: ${error.message}`);
    })
    .then(() => unsent--);
}

function setLabel(row, label) {
  const before = row.dataset.label;
  showLabel(row, label);
  send("PUT", `labels/${row.event.file}?label=${label}`, () => showLabel(row, before));
}

function label(verdict) {
  if (!current) return;
  history.push({ row: current, label: current.dataset.label });
  setLabel(current, verdict);
  move(1);
  applyFilters();
}

function move(direction) {
  const next = current && neighbour(current, direction);
  if (next) choose(next);
  else player.pause();
}

function undo() {
  const last = history.pop();
  if (last?.row.isConnected) {
    setLabel(last.row, last.label);
    choose(last.row);
  }
  applyFilters();
}

// askedAbout is the clip that the dialog is for. A summary can change the current one while it is open.
let askedAbout = null;

function askToDelete() {
  if (!current) return;
  askedAbout = current;
  player.pause();
  $("confirm").showModal();
}

// deleteClip answers the button. The dialog's "close" event would come later, when it may be open for another clip.
function deleteClip() {
  if (!$("confirm").open) return;
  $("confirm").close();
  removeRow(askedAbout);
  // If this fails, the next summary brings the row back.
  send("DELETE", `clips/${askedAbout.event.file}`, () => {});
  choose(current);
  applyFilters();
}

const actions = {
  word: () => label("word"),
  "not-word": () => label("not-word"),
  unsure: () => label("unsure"),
  play: () => (player.paused ? choose(current) : player.pause()),
  undo,
  delete: askToDelete,
};
const keys = {
  y: actions.word, n: actions["not-word"], u: actions.unsure, " ": actions.play, z: undo, a: () => play(true),
  delete: askToDelete, backspace: askToDelete,
  arrowdown: () => move(1), j: () => move(1), arrowup: () => move(-1), k: () => move(-1),
};

for (const [id, action] of Object.entries(actions)) $(id).addEventListener("click", action);
document.addEventListener("keydown", (press) => {
  const key = press.key.toLowerCase();
  // A dialog's button keeps the focus for a moment after it has closed.
  const belongsToControl = $("confirm").open || press.target.closest("select") || (key === " " && press.target.closest("button, summary"));
  if (!Object.hasOwn(keys, key) || belongsToControl || press.altKey || ((press.ctrlKey || press.metaKey) && key !== "z")) return;
  press.preventDefault();
  // A key that is held down must not label a whole night.
  if (!press.repeat || key.startsWith("arrow")) keys[key]();
});
list.addEventListener("click", (click) => {
  const row = click.target.closest("li");
  if (row && row === current && click.target.closest(".wave")) play(true);
  else if (row) choose(row);
});
$("confirm-delete").addEventListener("click", deleteClip);
$("filters").addEventListener("change", applyFilters);
player.addEventListener("playing", followPlayer);
window.addEventListener("beforeunload", (leaving) => {
  if (unsent > 0) leaving.preventDefault();
});

await refresh();
setInterval(refresh, 2000);
