// The screen that asks what each photograph is graded for.

import { byId, element, showOnly } from "./dom.js";
import { ask } from "./server.js";

const EXAMPLES = {
  finding: ["such as glaucoma"],
  grade: ["such as DR", "from the mildest up, with commas"],
  class: ["such as type", "such as normal, cataract"],
};

function addRow(kind, knownName) {
  const [nameHint, valuesHint] = EXAMPLES[kind];
  const input = (label, placeholder) =>
    element("input", { name: label, "aria-label": `${label} of the ${kind}`, placeholder, autocomplete: "off" });
  const name = input("Name", `Name, ${nameHint}`);
  const values = valuesHint ? input("Values", `Values, ${valuesHint}`) : null;
  const remove = element("button", { type: "button", "aria-label": `Remove this ${kind}` }, "✕");
  const title = element("span", {}, kind[0].toUpperCase() + kind.slice(1));
  const row = element("div", { class: `target ${kind}`, "data-kind": kind }, title, name, values, remove);
  remove.addEventListener("click", () => row.remove());
  if (kind === "grade") values.value = "0, 1, 2, 3, 4";
  if (knownName) [name.value, name.readOnly, remove.disabled] = [knownName, true, true];
  byId("new-targets").append(row);
  (knownName ? values : name).focus();
}

for (const button of document.querySelectorAll("[data-add]")) {
  button.addEventListener("click", () => addRow(button.dataset.add));
}

export function openTargets(targets) {
  showOnly("targets-screen");
  const isOpen = (target) => target.kind !== "finding" && target.choices.length < 2;
  const names = targets.filter((target) => !isOpen(target)).map((target) => target.name);
  byId("known-targets").textContent = names.length ? `The study has: ${names.join(", ")}.` : "";
  byId("new-targets").replaceChildren();
  for (const target of targets.filter(isOpen)) addRow(target.kind, target.name);
  if (!targets.some(isOpen)) addRow("finding");
}

export function sendTargets() {
  const rows = [...byId("new-targets").children].map((row) => {
    const [name, values] = [...row.querySelectorAll("input")].map((input) => input.value.trim());
    const listed = (values ?? "").split(/[,;]/).map((value) => value.trim());
    return { kind: row.dataset.kind, name, values: listed.filter(Boolean) };
  });
  const targets = rows.filter((row) => row.name || row.kind !== "finding");
  if (!targets.length) throw new Error("Name at least one target.");
  return ask("targets", { targets });
}
