// The screens for grading, adjudication and review. The page moves on only once an answer is on disk.

import { byId, showOnly, showProblem } from "./dom.js";
import { Questions } from "./questions.js";
import { ask } from "./server.js";
import * as viewer from "./viewer.js";

const PAN_STEP = 120;
const ZOOM_STEP = 1.6;
const TEXTS = {
  grade: {
    count: (count) => `${count} graded`,
    empty: ["Nothing is left to grade", "Photographs that you skipped come back the next time that the page is started."],
  },
  adjudicate: {
    count: (count) => `${count} left`,
    task: "Graders differ on what is outlined. Your answer will stand.",
    empty: ["No disagreement is left", "Photographs come here when their graders differ."],
  },
  review: {
    count: (count) => `${count} left`,
    task: "Check what is outlined. Save to confirm, or correct it first. Your answer will stand.",
    empty: [
      "Nothing to review",
      "The 50 training labels that are likeliest to be wrong come here, once the model has the labels of 20 patients.",
    ],
  },
};

const note = byId("note");
const more = document.querySelector('[data-do="more"]');
// The screen that is open: its grader, its questions and its card.
let open = null;

// What is marked but not yet saved outlasts a reload.
function keepDraft() {
  const draft = { id: open.card.id, screen: open.screen, said: open.questions.marked(), note: note.value };
  sessionStorage.setItem("draft", JSON.stringify(draft));
}

function draftOf(card) {
  const draft = JSON.parse(sessionStorage.getItem("draft"));
  return draft?.id === card.id && draft.screen === open.screen ? draft : {};
}

async function present(own, { cards, count }) {
  if (own !== open) return;
  const texts = TEXTS[own.screen];
  own.card = cards[0];
  own.unsaved = null;
  byId("count").textContent = texts.count(count);
  showOnly(own.card ? "grading-screen" : "empty-screen");
  if (!own.card) {
    const [title, text] = byId("empty-screen").children;
    [title.textContent, text.textContent] = texts.empty;
    return;
  }
  const start = { ...own.card, ...draftOf(own.card) };
  const refusals = start.ungradable_votes ? ` ${start.ungradable_votes} found it ungradable.` : "";
  byId("task").textContent = (texts.task ?? "") + refusals;
  byId("task").hidden = !texts.task;
  own.questions.reset(start);
  note.value = start.note ?? "";
  more.ariaPressed = false;
  own.isShown = await viewer.show(cards);
  own.since = performance.now();
}

// A request that is sent again has the same token, so the server keeps it once.
async function send(path, fields, done) {
  const own = open;
  if (own.isBusy) return;
  const content = JSON.stringify([path, { ...fields, seconds: null }]);
  if (own.unsaved?.content !== content) own.unsaved = { content, token: crypto.randomUUID() };
  setBusy(own, true);
  try {
    const hand = await ask(path, { ...fields, grader: own.grader, screen: own.screen, token: own.unsaved.token });
    sessionStorage.removeItem("draft");
    showProblem(null);
    byId("last").textContent = done;
    await present(own, hand);
  } catch (error) {
    showProblem(path === "answer" ? `Not saved. ${error.message} Then give the answer again.` : error.message);
  } finally {
    setBusy(own, false);
  }
}

function setBusy(own, isBusy) {
  own.isBusy = isBusy;
  document.querySelector("main").ariaBusy = isBusy;
}

function answer(fields, inWords) {
  if (!open.isShown && !fields.skip) return;
  const seconds = Math.round(performance.now() - open.since) / 1000;
  const common = { id: open.card.id, note: note.value.trim(), more: more.ariaPressed === "true", seconds };
  send("answer", { ...common, ...fields }, inWords);
}

function save(inWords) {
  const said = open.questions.whole();
  if (said) answer({ said }, `Saved: ${inWords ?? (open.questions.inWords(said) || "none of the findings")}`);
}

const ACTIONS = {
  save: () => save(),
  healthy() {
    open.questions.markHealthy();
    save("healthy");
  },
  ungradable: () => answer({ ungradable: true }, "Saved: ungradable"),
  unsure() {
    const said = open.questions.marked();
    const sure = open.questions.inWords(said);
    answer({ said }, sure ? `Saved: ${sure}; unsure of the rest` : "Saved: unsure");
  },
  skip: () => answer({ skip: true }, "Skipped"),
  undo: () => send("undo", {}, "Undone. Answer again."),
  more: () => (more.ariaPressed = more.ariaPressed !== "true"),
  note: () => note.focus(),
  "red-free": () => viewer.toggleView("red-free"),
  contrast: () => viewer.toggleView("contrast"),
  other: viewer.showOther,
  fit: viewer.fit,
  "zoom-in": () => viewer.zoomBy(ZOOM_STEP),
  "zoom-out": () => viewer.zoomBy(1 / ZOOM_STEP),
  left: () => viewer.pan(PAN_STEP, 0),
  right: () => viewer.pan(-PAN_STEP, 0),
  up: () => viewer.pan(0, PAN_STEP),
  down: () => viewer.pan(0, -PAN_STEP),
};
// Only these act again while their key is held down.
const MOVES = {
  "+": "zoom-in", "=": "zoom-in", "-": "zoom-out",
  ArrowLeft: "left", ArrowRight: "right", ArrowUp: "up", ArrowDown: "down",
};
const KEYS = {
  ...MOVES,
  Enter: "save", h: "healthy", x: "ungradable", u: "unsure", s: "skip", z: "undo", m: "more", n: "note",
  r: "red-free", c: "contrast", o: "other", f: "fit",
};

function act(name) {
  if (open && !open.isBusy && (open.card || name === "undo")) ACTIONS[name]();
}

function onKey(event) {
  if (!open || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target === note) {
    if (["Enter", "Escape"].includes(event.key) && !event.isComposing) note.blur();
    return;
  }
  // Enter belongs to a button or a link that was reached with Tab.
  if (event.key === "Enter" && event.target.closest("button, a")) return;
  // Shift decides, so that Caps Lock changes nothing.
  const isLetter = /^[a-z]$/i.test(event.key);
  const key = isLetter ? event.key[event.shiftKey ? "toUpperCase" : "toLowerCase"]() : event.key;
  const button = open.card && open.questions.buttonFor(key);
  if (!button && !KEYS[key]) return;
  event.preventDefault();
  if (open.isBusy || (event.repeat && !MOVES[key])) return;
  if (button) button.click();
  else act(KEYS[key]);
}

document.addEventListener("keydown", onKey);
note.addEventListener("input", keepDraft);
for (const button of document.querySelectorAll("[data-do]")) {
  // The second click of a double click would answer for the next photograph.
  const mayRepeat = button.closest("#tools") || button.dataset.do === "undo";
  button.addEventListener("click", (event) => (event.detail < 2 || mayRepeat) && act(button.dataset.do));
}
// A click leaves the focus where it is, so that Enter still saves.
byId("grading-screen").addEventListener("mousedown", (event) => {
  if (event.target.closest("button")) {
    event.preventDefault();
    note.blur();
  }
});

export function closeGrading() {
  open = null;
  byId("count").textContent = "";
}

export async function openGrading(screen, grader, targets) {
  const questions = new Questions(targets, () => {
    keepDraft();
    if (questions.isOneKey) act("save");
  });
  const own = (open = { screen, grader, questions });
  more.disabled = screen !== "grade";
  byId("last").textContent = "";
  setBusy(own, true);
  try {
    await present(own, await ask("open", { grader, screen }));
  } finally {
    setBusy(own, false);
  }
}
