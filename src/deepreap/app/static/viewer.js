// The photograph: its views, zoom and pan, and the other photographs of its eye.

import { byId, element } from "./dom.js";

const MOST_ZOOM = 24;
const stage = byId("stage");

// Decoded pictures by address, so that the next one is ready before it is asked for.
const loaded = new Map();
let card = null;
let shownId = null;
let view = "colour";
let place = { zoom: 1, x: 0, y: 0 };

const addressOf = (id, full = false, own = view) => `pictures/${id}?view=${own}&full=${full}`;

function load(address) {
  if (!loaded.has(address)) {
    const picture = element("img", { src: address, alt: "The photograph to grade" });
    const ready = picture.decode().then(() => picture);
    ready.catch(() => loaded.delete(address));
    loaded.set(address, ready);
  }
  return loaded.get(address);
}

function applyPlace() {
  const picture = stage.firstElementChild;
  if (picture) picture.style.transform = `translate(${place.x}px, ${place.y}px) scale(${place.zoom})`;
}

function setNote(text) {
  byId("stage-note").textContent = text;
  byId("stage-note").hidden = !text;
}

// Shows the screen's size first, and every pixel once it is zoomed. Resolves to whether it could.
async function draw() {
  const [id, ownView] = [shownId, view];
  const isCurrent = () => id === shownId && ownView === view;
  try {
    for (const full of place.zoom > 1 ? [false, true] : [false]) {
      const picture = await load(addressOf(id, full));
      if (!isCurrent()) return true;
      const isSharper = stage.firstElementChild?.getAttribute("src") === addressOf(id, true);
      if (!isSharper) stage.replaceChildren(picture);
      stage.dataset.id = id;
      applyPlace();
      setNote(id === card.id ? "" : "Another photograph of this eye. Your answer is for the first.");
    }
    return true;
  } catch {
    if (isCurrent()) {
      stage.replaceChildren();
      setNote("This photograph can't be shown. Skip it, or reload the page.");
    }
    return false;
  }
}

function moveTo(zoom, x, y) {
  const wasFitted = place.zoom === 1;
  const within = (shift, side) => Math.max(-((zoom - 1) * side) / 2, Math.min(((zoom - 1) * side) / 2, shift));
  place = { zoom, x: within(x, stage.clientWidth), y: within(y, stage.clientHeight) };
  applyPlace();
  if (wasFitted && zoom > 1) draw();
}

export const pan = (right, down) => moveTo(place.zoom, place.x + right, place.y + down);
export const fit = () => moveTo(1, 0, 0);

// `around` is the point of the window that stays where it is. Without it, the middle does.
export function zoomBy(factor, around) {
  const zoom = Math.max(1, Math.min(MOST_ZOOM, place.zoom * factor));
  const box = stage.getBoundingClientRect();
  const x = around ? around.x - box.left - box.width / 2 : 0;
  const y = around ? around.y - box.top - box.height / 2 : 0;
  moveTo(zoom, x - ((x - place.x) * zoom) / place.zoom, y - ((y - place.y) * zoom) / place.zoom);
}

function choose(id) {
  shownId = id;
  for (const button of byId("others").children) button.ariaPressed = button.dataset.id === id;
  fit();
  return draw();
}

export function showOther() {
  const ids = [card.id, ...card.others];
  choose(ids[(ids.indexOf(shownId) + 1) % ids.length]);
}

export function toggleView(name) {
  view = view === name ? "colour" : name;
  for (const each of ["red-free", "contrast"]) {
    document.querySelector(`[data-do="${each}"]`).ariaPressed = view === each;
  }
  draw();
}

function thumbnail(id, number) {
  const label = number ? `Other photograph ${number}` : "The photograph to grade";
  const picture = element("img", { src: addressOf(id, false, "colour"), alt: label });
  const button = element("button", { "data-id": id, "aria-pressed": id === shownId }, picture);
  button.addEventListener("click", () => choose(id));
  return button;
}

function loadRest(next) {
  if (next) load(addressOf(next.id));
  if (card.others.length) byId("others").replaceChildren(...[card.id, ...card.others].map(thumbnail));
}

// Shows the first card, and loads the second. Resolves to whether the first is on the screen.
export async function show([first, next]) {
  card = first;
  const wanted = [first, next].filter(Boolean).map((each) => `pictures/${each.id}?`);
  for (const address of loaded.keys()) {
    if (!wanted.some((start) => address.startsWith(start))) loaded.delete(address);
  }
  // The last photograph must not stay while answers would go to this one.
  stage.replaceChildren();
  byId("others").replaceChildren();
  document.querySelector('[data-do="other"]').disabled = !card.others.length;
  const isShown = await choose(card.id);
  // All else waits until this photograph has been painted.
  requestAnimationFrame(() => setTimeout(() => card === first && loadRest(next)));
  return isShown;
}

const pointers = new Map();

function grip() {
  const [first, second = first] = pointers.values();
  const middle = { x: (first.x + second.x) / 2, y: (first.y + second.y) / 2 };
  return { ...middle, spread: Math.hypot(first.x - second.x, first.y - second.y) };
}

stage.addEventListener("pointerdown", (event) => {
  stage.setPointerCapture(event.pointerId);
  pointers.set(event.pointerId, { x: event.clientX, y: event.clientY });
});
stage.addEventListener("pointermove", (event) => {
  if (!pointers.has(event.pointerId)) return;
  const before = grip();
  pointers.set(event.pointerId, { x: event.clientX, y: event.clientY });
  const after = grip();
  pan(after.x - before.x, after.y - before.y);
  if (before.spread && after.spread) zoomBy(after.spread / before.spread, after);
});
for (const end of ["pointerup", "pointercancel"]) {
  stage.addEventListener(end, (event) => pointers.delete(event.pointerId));
}
stage.addEventListener("dblclick", (event) => (place.zoom > 1 ? fit() : zoomBy(3, event)));
stage.addEventListener(
  "wheel",
  (event) => {
    event.preventDefault();
    zoomBy(Math.exp(-event.deltaY / 300), event);
  },
  { passive: false },
);
