// The page for whoever leads the study.

import { drawCurve } from "./curve.js";
import { byId, element, showOnly, showProblem } from "./dom.js";
import { ask } from "./server.js";

const POLL_MS = 1500;
// The figures cost a few fits of the model, so they follow the answers less closely.
const REFRESH_MS = 15000;
const TOTALS = {
  training: "training labels",
  test: "test labels",
  ungradable: "ungradable",
  disputed: "to adjudicate",
  photographs: "photographs in all",
};

let isWaitingForReport = false;
const isOpen = () => !byId("progress-screen").hidden;

function fill(id, headers, rows, otherwise) {
  const line = (tag, cells) => element("tr", {}, ...cells.map((cell) => element(tag, {}, cell)));
  const table = element("table", {}, line("th", headers), ...rows.map((row) => line("td", row)));
  byId(id).replaceChildren(rows.length ? table : element("p", { class: "quiet" }, otherwise));
}

function withInterval(row, name) {
  const [value, low, high] = ["", "_low", "_high"].map((end) => row[name + end]?.toFixed(2));
  if (value === undefined) return "no cases";
  return low === undefined ? value : `${value} (${low}\u00a0to\u00a0${high})`;
}

// A row for each target: the graders on all images, then they and the model on the training images.
function agreementRows(rows) {
  const onAll = rows.filter((row) => row.images === "all");
  return onAll.map((all) => {
    const [graders, model] = rows.filter((row) => row.target === all.target && row !== all);
    const beside = model ? [model.cases, withInterval(graders, "kappa"), withInterval(model, "kappa")] : ["", "", ""];
    return [all.target, all.cases, withInterval(all, "agreement"), withInterval(all, "kappa"), ...beside];
  });
}

function drawFigures(found) {
  byId("advice").textContent = found.advice;
  const total = ([name, text]) =>
    element("div", {}, element("dt", {}, text), element("dd", { id: `total-${name}` }, found[name].toLocaleString("en")));
  byId("totals").replaceChildren(...Object.entries(TOTALS).map(total));
  byId("curve").replaceChildren(found.curve.length ? drawCurve(found.curve) : element("p", {}, "None yet."));

  const most = Math.max(1, ...found.cases.map((row) => row.cases));
  const bar = (row) => element("meter", { value: row.cases, max: most });
  const cases = found.cases.map((row) => [row.label, `${row.cases} of ${row.known}`, bar(row)]);
  fill("cases", ["Label", "Cases", ""], cases, "There are no targets yet.");

  const pace = ({ seconds }) => (seconds ? [seconds.toFixed(1), Math.round(3600 / seconds)] : ["", ""]);
  const graders = found.graders.map((row) => [row.grader, row.images, ...pace(row)]);
  fill("graders", ["Grader", "Images", "Median seconds", "Per hour"], graders, "Nobody has graded yet.");

  const headers = ["Target", "Images", "Share that agree", "Kappa", "Training images", "Graders' kappa", "Model's kappa"];
  fill("agreement", headers, agreementRows(found.agreement), "No photograph has two graders yet.");

  const notes = found.notes.map((row) => [row.grader, row.note]);
  fill("notes", ["Grader", "Note"], notes, "There are none. The export has each note with its photograph.");
}

function drawStatus({ model, run }) {
  const pass = `The model has seen ${model.encoded} of ${model.wanted} photographs. You can grade meanwhile.`;
  byId("model-status").textContent = model.problem ?? (model.encoded < model.wanted ? pass : "");
  byId("run").disabled = run.state === "running";
  byId("report").hidden = !run.has_report || run.state === "running";
  const running = `The study is running: ${run.text}. Grading can go on.`;
  byId("run-status").textContent = run.state === "running" ? running : run.text;
  if (isWaitingForReport && run.state === "done" && isOpen()) location.assign("report");
  isWaitingForReport &&= run.state === "running";
}

byId("run").addEventListener("click", async () => {
  try {
    const status = await ask("run", {});
    isWaitingForReport = true;
    drawStatus(status);
  } catch (error) {
    showProblem(error.message);
  }
});

let visit = 0;

export async function openProgress() {
  const own = ++visit;
  showOnly("progress-screen");
  byId("advice").textContent ||= "Measuring…";
  let [drawnFor, drawnAt] = [null, -Infinity];
  while (own === visit && isOpen()) {
    const status = await ask("status");
    drawStatus(status);
    const state = `${status.answers} ${status.model.held}`;
    if (state !== drawnFor && performance.now() - drawnAt > REFRESH_MS) {
      drawFigures(await ask("progress"));
      [drawnFor, drawnAt] = [state, performance.now()];
    }
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  }
}
