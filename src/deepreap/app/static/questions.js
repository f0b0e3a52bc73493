// The buttons for the targets, and what is marked on them.

import { byId, element } from "./dom.js";

const isFinding = (target) => target.kind === "finding";

export class Questions {
  // `onMark` is called after each change that the grader makes.
  constructor(targets, onMark) {
    this.targets = targets;
    this.onMark = onMark;
    this.marks = new Map();
    this.buttons = [];
    const groups = targets.filter((each) => !isFinding(each)).map((each) => this.group(each.name, [each]));
    const findings = targets.filter(isFinding);
    if (findings.length) groups.push(this.group("Findings that are present", findings));
    byId("questions").replaceChildren(...groups);
  }

  group(title, targets) {
    const buttons = targets.flatMap((target) => target.choices.map((choice) => this.button(target, choice)));
    const kind = isFinding(targets[0]) ? "findings" : "values";
    return element("fieldset", { class: kind }, element("legend", {}, title), ...buttons);
  }

  button(target, choice) {
    const isOwnKey = choice.key === choice.text;
    const key = choice.key && !isOwnKey ? choice.key.replace(/[A-Z]/, "⇧$&") : null;
    const votes = element("small");
    const parts = [key && element("kbd", {}, key), element("span", {}, choice.text), votes];
    const node = element("button", { class: isOwnKey ? "number" : "" }, ...parts);
    node.addEventListener("click", (event) => {
      node.scrollIntoView({ block: "nearest" });
      // The second click of a double click would answer for the next photograph.
      if (event.detail < 2 || !this.isOneKey) this.toggle(target, choice.value);
    });
    this.buttons.push({ target, choice, node, votes });
    return node;
  }

  buttonFor(key) {
    return this.buttons.find(({ choice }) => choice.key === key)?.node;
  }

  // With one grade or class and nothing else, its key is the whole answer.
  get isOneKey() {
    return this.targets.length === 1 && !isFinding(this.targets[0]);
  }

  toggle(target, value) {
    if (this.marks.get(target.name) === value && !this.isOneKey) this.marks.delete(target.name);
    else this.marks.set(target.name, value);
    this.draw();
    this.onMark();
  }

  draw() {
    for (const { target, choice, node } of this.buttons) {
      node.ariaPressed = this.marks.get(target.name) === choice.value;
      if (this.marks.has(target.name)) node.parentElement.classList.remove("lacking");
    }
  }

  // A card to rule on also has `votes` and `doubts`.
  reset({ said = {}, votes = {}, doubts = [] }) {
    const [given, counted] = [said, votes].map((each) => new Map(Object.entries(each)));
    const isMark = (target) => target.choices.some((choice) => choice.value === given.get(target.name));
    this.marks = new Map(this.targets.filter(isMark).map(({ name }) => [name, given.get(name)]));
    for (const { target, choice, node, votes: label } of this.buttons) {
      const own = new Map(Object.entries(counted.get(target.name) ?? {}));
      const all = [...own.values()].reduce((sum, count) => sum + count, 0);
      const count = own.get(choice.value) ?? 0;
      const isInDoubt = doubts.includes(target.name) && (count > 0 || isFinding(target));
      node.classList.toggle("doubt", isInDoubt);
      node.parentElement.classList.remove("lacking");
      label.textContent = isInDoubt && all > 1 ? `${count} of ${all}` : "";
    }
    this.draw();
  }

  markHealthy() {
    for (const { name, healthy } of this.targets) {
      // A class with no healthy value keeps what the grader chose.
      if (healthy !== null) this.marks.set(name, healthy);
    }
    this.draw();
  }

  // Only what is marked. All else stays unknown.
  marked() {
    return Object.fromEntries(this.marks);
  }

  // With every finding that is not marked as absent. Null if a grade or a class lacks its value.
  whole() {
    const lacking = this.buttons.filter(({ target }) => !isFinding(target) && !this.marks.has(target.name));
    for (const { node } of lacking) node.parentElement.classList.add("lacking");
    lacking[0]?.node.scrollIntoView({ block: "nearest" });
    if (lacking.length) return null;
    return Object.fromEntries(this.targets.map(({ name }) => [name, this.marks.get(name) ?? "0"]));
  }

  inWords(said) {
    const given = new Map(Object.entries(said));
    return this.buttons
      .filter(({ target, choice }) => given.get(target.name) === choice.value)
      .map(({ target, choice }) => (isFinding(target) ? choice.text : `${target.name} ${choice.text}`))
      .join(", ");
  }
}
