// Which screen is shown: the one that the address names, once there are targets and a grader.

import { byId, showOnly, showProblem } from "./dom.js";
import { closeGrading, openGrading } from "./grading.js";
import { openProgress } from "./progress.js";
import { ask } from "./server.js";
import { openTargets, sendTargets } from "./targets.js";

const GRADING_SCREENS = ["grade", "adjudicate", "review"];
// A tab keeps its own grader, but not into a later start of the server.
const GRADER_KEY = `grader at ${location.pathname}`;
let visit = 0;

async function showScreen() {
  const own = ++visit;
  const wanted = location.hash.slice(1);
  closeGrading();
  showOnly(null);
  showProblem(null);
  const study = await ask("study");
  if (own !== visit) return;
  const grader = sessionStorage.getItem(GRADER_KEY) ?? study.grader;
  const screen = [...GRADING_SCREENS, "progress", "targets", "name"].includes(wanted) ? wanted : "grade";
  byId("grader").textContent = grader ?? "";
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === `#${screen}` ? "page" : null;
  document.querySelector("main").focus();

  if (screen === "progress") return openProgress();
  if (screen === "targets" || !study.has_targets) return openTargets(study.targets);
  if (screen !== "name" && grader) return openGrading(screen, grader, study.targets);
  showOnly("name-screen");
  byId("name").value = grader ?? "";
  byId("name").select();
}

const reporting = (work) => async (event) => {
  event?.preventDefault();
  try {
    await work();
  } catch (error) {
    showProblem(error.message);
  }
};

function goOn() {
  if (["#name", "#targets"].includes(location.hash)) history.replaceState(null, "", "#grade");
  return showScreen();
}

byId("name-screen").addEventListener(
  "submit",
  reporting(async () => {
    const { grader } = await ask("grader", { grader: byId("name").value });
    sessionStorage.setItem(GRADER_KEY, grader);
    await goOn();
  }),
);
byId("targets-screen").addEventListener("submit", reporting(() => sendTargets().then(goOn)));
window.addEventListener("hashchange", reporting(showScreen));
reporting(showScreen)();
