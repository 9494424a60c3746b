// The zone editor.

import { server } from "../connection.js";
import { h } from "../dom.js";
import { empty, failure, heading, select, state } from "../parts/common.js";
import { screenOf } from "../parts/feed.js";
import { icon } from "../parts/icons.js";
import { link } from "../route.js";
import { sentence } from "../words.js";
import { outlines } from "./zone-canvas.js";
import { draftOf, fewestCorners } from "./zone-draft.js";

const KINDS = {
  controls: "The floor at the helm or console. A phone or a cigarette there is a warning.",
  manned: "The floor where someone must be.",
  edge: "A drop or an opening. Two corners along its lip will do.",
  rest: "A bed or sofa. Lying there raises no alert, but a fall does.",
  ignore: "A poster, screen or public path. Nobody there raises any alert.",
};
const RECTANGLE = [
  [0.3, 0.4],
  [0.7, 0.4],
  [0.7, 0.8],
  [0.3, 0.8],
];

function zoneRow(draft, zone) {
  const kinds = Object.keys(KINDS).map((kind) => [kind, sentence(kind)]);
  const isIdle = !draft.isDrawing || zone === draft.chosen;
  const onfocus = () => draft.choose(zone);
  return h(
    "fieldset.zone",
    { class: `${zone.kind} ${zone === draft.chosen ? "chosen" : ""}`, disabled: !isIdle },
    h("input", {
      "aria-label": "Zone name",
      value: zone.name,
      maxlength: 200,
      onfocus,
      oninput: ({ target }) => draft.change(zone, { name: target.value }),
    }),
    select("Zone kind", zone.kind, kinds, (kind) => draft.change(zone, { kind })),
    h("p.muted", KINDS[zone.kind]),
    h(
      "button.plain",
      { "aria-label": `Delete ${zone.name}`, title: "Delete", onclick: () => draft.remove(zone) },
      icon("remove"),
    ),
  );
}

function whileDrawing(draft) {
  const zone = draft.chosen;
  const rectangle = () => {
    draft.change(zone, { points: RECTANGLE });
    draft.finish();
  };
  const isShort = zone.points.length < fewestCorners(zone);
  return [
    zone.points.length
      ? h("button.primary", { disabled: isShort, onclick: () => draft.finish() }, "Finish")
      : h("button", { onclick: rectangle }, "Use a rectangle"),
    h("button", { onclick: () => draft.remove(zone) }, "Cancel"),
    h("p.muted", "Click or tap each corner in turn. People are where their feet are."),
  ];
}

function otherwise(draft) {
  const disabled = !draft.isChanged;
  const hint = draft.chosen
    ? "Drag the zone or a corner, or use the arrow keys. Double-click a corner to remove it."
    : !disabled && "Not saved yet.";
  return [
    h("button", { onclick: () => draft.begin() }, icon("add"), "Add a zone"),
    h("button.primary", { disabled, onclick: () => draft.save() }, "Save"),
    h("button", { disabled, onclick: () => draft.load() }, "Discard"),
    disabled && draft.wasSaved ? state(true, "Saved, and in effect") : h("p.muted", hint),
  ];
}

export function zonesPage(values) {
  const { cameras } = server.status;
  const camera = cameras.find(({ name }) => name === values.camera) ?? cameras[0];
  if (!camera) return [heading("Zones"), empty("This box has no cameras.")];
  const draft = draftOf(camera.name);
  const options = cameras.map(({ name }) => [name, name]);
  const screen = screenOf(camera, false);
  const choose = (name) => location.replace(link("zones", { camera: name }));
  return [
    heading("Zones", select("Camera", camera.name, options, choose)),
    h("div.easel", { style: screen.props.style }, screen, draft.zones && outlines(draft)),
    h(
      "div.actions.tools",
      draft.zones
        ? (draft.isDrawing ? whileDrawing : otherwise)(draft)
        : draft.error && h("button", { onclick: () => draft.load() }, "Try again"),
    ),
    failure(draft.error),
    draft.zones?.length > 0 &&
      h(
        "div.card.rows",
        { key: "zones" },
        draft.zones.map((zone) => zoneRow(draft, zone)),
      ),
  ];
}
