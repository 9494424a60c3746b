// Zones over the picture, to be shaped by mouse, touch or keyboard.

import { h } from "../dom.js";
import { fewestCorners } from "./zone-draft.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const at = ([x, y]) => `left: ${100 * x}%; top: ${100 * y}%`;
const mean = (points) =>
  [0, 1].map((axis) => points.reduce((sum, p) => sum + p[axis], 0) / points.length);
let drag = null;

function pointOf(event) {
  const { left, top, width, height } = event.target.closest(".outlines").getBoundingClientRect();
  return [(event.clientX - left) / width, (event.clientY - top) / height];
}

/** One corner moved, or with none given the whole zone, which keeps its shape at the border. */
function moved(points, corner, step) {
  const moving = corner === undefined ? points : [points[corner]];
  const [dx, dy] = step.map((distance, axis) => {
    const places = moving.map((point) => point[axis]);
    return Math.min(Math.max(distance, -Math.min(...places)), 1 - Math.max(...places));
  });
  return points.map((point) => (moving.includes(point) ? [point[0] + dx, point[1] + dy] : point));
}

function grab(event, draft, zone, corner) {
  if (draft.isDrawing || event.button) return;
  event.currentTarget.setPointerCapture(event.pointerId);
  drag = { zone, corner, points: zone.points, from: pointOf(event) };
  draft.choose(zone);
}

function follow(event, draft) {
  if (!drag || !event.buttons) return;
  const step = pointOf(event).map((place, axis) => place - drag.from[axis]);
  draft.change(drag.zone, { points: moved(drag.points, drag.corner, step) });
}

function removeCorner(draft, zone, corner) {
  if (zone.points.length <= fewestCorners(zone)) return;
  draft.change(zone, { points: zone.points.toSpliced(corner, 1) });
}

function press(event, draft, zone, corner) {
  if (event.key in ARROWS) {
    const step = ARROWS[event.key].map((sign) => sign * (event.shiftKey ? 0.05 : 0.005));
    draft.change(zone, { points: moved(zone.points, corner, step) });
    event.preventDefault();
  } else if (["Delete", "Backspace"].includes(event.key) && corner !== undefined) {
    removeCorner(draft, zone, corner);
  }
}

function handles(draft, zone) {
  const { points } = zone;
  return points.map((point, corner) => {
    const middle = mean([point, points[(corner + 1) % points.length]]);
    const split = () => draft.change(zone, { points: points.toSpliced(corner + 1, 0, middle) });
    const closes = draft.isDrawing && corner === 0 && points.length >= fewestCorners(zone);
    return [
      h("button.corner", {
        style: at(point),
        "aria-label": `Corner ${corner + 1}`,
        onpointerdown: (event) => grab(event, draft, zone, corner),
        onkeydown: (event) => press(event, draft, zone, corner),
        ondblclick: () => removeCorner(draft, zone, corner),
        onclick: () => closes && draft.finish(),
      }),
      !draft.isDrawing &&
        (points.length > 2 || corner === 0) &&
        h("button.corner.between", {
          style: at(middle),
          "aria-label": `Add a corner after ${corner + 1}`,
          onclick: split,
        }),
    ];
  });
}

export function outlines(draft) {
  const { chosen, isDrawing } = draft;
  const look = (zone) => `${zone.kind} ${zone === chosen ? "chosen" : ""}`;
  const shape = (zone) =>
    h("polygon", {
      class: look(zone),
      points: zone.points.join(" "),
      onpointerdown: (event) => grab(event, draft, zone),
    });
  const label = (zone) =>
    zone.points.length > 0 &&
    !(isDrawing && zone === chosen) &&
    h(
      "button.zone-name",
      {
        class: look(zone),
        style: at(mean(zone.points)),
        "aria-label": `Move ${zone.name}`,
        onfocus: () => isDrawing || draft.choose(zone),
        onpointerdown: (event) => grab(event, draft, zone),
        onkeydown: (event) => press(event, draft, zone),
      },
      zone.name,
    );
  function onclick(event) {
    if (isDrawing) draft.change(chosen, { points: [...chosen.points, pointOf(event)] });
    else if (event.target === event.currentTarget) draft.choose(null);
  }
  return h(
    "div.outlines",
    {
      class: isDrawing && "drawing",
      onpointermove: (event) => follow(event, draft),
      onpointerup: () => (drag = null),
      onpointercancel: () => (drag = null),
    },
    h("svg", { viewBox: "0 0 1 1", preserveAspectRatio: "none", onclick }, draft.zones.map(shape)),
    draft.zones.map(label),
    chosen && h("div", { class: chosen.kind }, handles(draft, chosen)),
  );
}
