// Drawing zones and masks on the live picture. Points are shares of its width and height.

import { call, toast } from "./page.js";

const MOST_CORNERS = 64, MERGE_PX = 12, KEY_STEP = 0.01;
const editor = document.querySelector("#editor"), svg = editor.querySelector("svg");
const [save, remove] = ["#save", "#remove"].map((id) => editor.querySelector(id));
const shapes = Object.entries(JSON.parse(editor.dataset.areas)).flatMap(([kind, all]) => all.map((points) => ({ kind, points })));
let chosen = null, drag = null, saved = JSON.stringify(areas());

function areas() {
  const of = (kind) => shapes.filter((shape) => shape.kind === kind).map((shape) => shape.points);
  return { zones: of("zones"), masks: of("masks") };
}

const pixels = ([x, y]) => [x * svg.clientWidth, y * svg.clientHeight];

function pointer(event) {
  const box = svg.getBoundingClientRect();
  return [(event.clientX - box.left) / box.width, (event.clientY - box.top) / box.height];
}

function add(tag, attributes, handlers = {}) {
  const element = Object.assign(document.createElementNS(svg.namespaceURI, tag), handlers);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  svg.append(element);
}

// Moves the points together, and only as far as keeps all of them in the picture.
function shift(points, by) {
  for (const axis of [0, 1]) {
    const along = points.map((point) => point[axis]);
    const step = Math.min(Math.max(by[axis], -Math.min(...along)), 1 - Math.max(...along));
    for (const point of points) point[axis] = Math.abs(Math.round((point[axis] + step) * 1e4) / 1e4);
  }
}

function grab(event, shape, points) {
  event.stopPropagation();
  svg.setPointerCapture(event.pointerId);
  chosen = shape;
  drag = { points, offset: pointer(event).map((each, axis) => each - points[0][axis]) };
  draw();
}

function nudge(event, shape, points) {
  const by = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1], Enter: [0, 0] }[event.key];
  if (!by) return;
  event.preventDefault();
  chosen = shape;
  shift(points, by.map((each) => each * KEY_STEP));
  draw();
}

function handle(point, radius, attributes, handlers) {
  const [cx, cy] = pixels(point);
  add("circle", { cx, cy, r: radius, class: chosen.kind });
  add("circle", { cx, cy, r: 2.6 * radius, class: "grip", ...attributes }, handlers);
}

function draw() {
  const focused = document.activeElement?.id;
  svg.replaceChildren();
  const movable = (shape, points) => ({ onpointerdown: (e) => grab(e, shape, points), onkeydown: (e) => nudge(e, shape, points) });
  shapes.forEach((shape, index) => {
    const looks = { points: shape.points.map(pixels).join(" "), class: `${shape.kind} ${shape === chosen ? "chosen" : ""}` };
    add("polygon", { ...looks, id: `shape-${index}`, tabindex: 0, "aria-label": shape.kind.slice(0, -1) }, movable(shape, shape.points));
  });
  const corners = chosen?.points ?? [];
  corners.forEach((corner, index) => {
    const middle = corner.map((each, axis) => (each + corners[(index + 1) % corners.length][axis]) / 2);
    const split = (event) => {
      corners.splice(index + 1, 0, middle);
      grab(event, chosen, [middle]);
    };
    if (corners.length < MOST_CORNERS) handle(middle, 4.5, {}, { onpointerdown: split });
  });
  corners.forEach((corner, index) => handle(corner, 8, { id: `corner-${index}`, tabindex: 0, "aria-label": "corner" }, movable(chosen, [corner])));
  if (!drag) svg.getElementById(focused)?.focus();
  remove.disabled = !chosen;
  save.disabled = JSON.stringify(areas()) === saved;
}

svg.onpointerdown = () => {
  chosen = null;
  draw();
};

svg.onpointermove = (event) => {
  if (!drag) return;
  shift(drag.points, pointer(event).map((each, axis) => each - drag.offset[axis] - drag.points[0][axis]));
  draw();
};

svg.onpointerup = svg.onpointercancel = () => {
  if (drag?.points.length === 1 && chosen.points.length > 3) {
    const corners = chosen.points, index = corners.indexOf(drag.points[0]), [x, y] = pixels(corners[index]);
    const neighbours = [corners.at(index - 1), corners[(index + 1) % corners.length]].map(pixels);
    if (neighbours.some(([nx, ny]) => Math.hypot(nx - x, ny - y) < MERGE_PX)) corners.splice(index, 1);
  }
  drag = null;
  draw();
};

for (const button of editor.querySelectorAll("[data-add]")) {
  button.onclick = () => {
    const kind = button.dataset.add, [x0, y0, x1, y1] = kind === "zones" ? [0.25, 0.45, 0.75, 0.9] : [0.3, 0.08, 0.7, 0.35];
    shapes.push((chosen = { kind, points: [[x0, y0], [x1, y0], [x1, y1], [x0, y1]] }));
    draw();
  };
}

remove.onclick = () => {
  shapes.splice(shapes.indexOf(chosen), 1);
  chosen = null;
  draw();
};

save.onclick = async () => {
  const drawn = JSON.stringify(areas());
  try {
    await call("PUT", `cameras/${editor.dataset.camera}/areas`, areas());
    saved = drawn;
    toast("Saved. It applies from the next visit.");
  } catch (error) {
    toast(error.message);
  }
  draw();
};

addEventListener("beforeunload", (event) => save.disabled || event.preventDefault());
new ResizeObserver(draw).observe(svg.parentElement);
