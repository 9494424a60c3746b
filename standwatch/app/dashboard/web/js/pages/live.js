// The cameras, and how each person in them is.

import { server } from "../connection.js";
import { h } from "../dom.js";
import { empty, heading, sightOf, state } from "../parts/common.js";
import { screenOf } from "../parts/feed.js";
import { icon } from "../parts/icons.js";
import { link } from "../route.js";
import { LEVELS, count } from "../words.js";
import { boxesPage } from "./boxes.js";

const STATES = { ...LEVELS, S0: "OK", unknown: "Not clearly seen" };

const person = ({ track, state, doing }) =>
  h(
    "li.tag.person",
    { key: track, class: state in LEVELS && `level ${state}` },
    state in LEVELS && icon(state),
    h("b", `Person ${track}`),
    [STATES[state], doing.replaceAll("_", " ")].filter(Boolean).join(" · "),
  );

/** An alert arrives a moment before its person's state, who must not read "OK" beside it. */
function alerted(someone, calls) {
  const call = calls.findLast(({ track }) => track === someone.track);
  return call ? { ...someone, state: call.level, doing: call.kind } : someone;
}

function people({ persons, sight, fps }, calls) {
  const canSee = !server.isLost && (sight === "ok" || (sight === "slow" && fps >= 1));
  if (!canSee) return h("li.muted", "Who is there is not known");
  if (!persons.length) return h("li.muted", "Nobody in view");
  return persons.toSorted((a, b) => a.track - b.track).map((each) => person(alerted(each, calls)));
}

function tile(camera, isAlone) {
  const { name, fps, overloaded, sight } = camera;
  const calls = server.status.incidents
    .filter((each) => each.camera === name && each.open)
    .sort((a, b) => a.level.localeCompare(b.level));
  const gravest = calls.at(-1)?.level;
  return h(
    "article.card.tile",
    { key: name, class: gravest && `raised ${gravest}` },
    h(
      "a",
      { href: link("live", isAlone ? {} : { camera: name }), "aria-label": `Picture of ${name}` },
      screenOf(camera, true),
    ),
    h(
      "header",
      h("h2", name),
      !server.isLost && [
        sight !== "ok" && sightOf(camera),
        overloaded && state(false, "Overloaded"),
        h("span.muted", { title: "Frames analysed a second" }, `${fps.toFixed(0)} fps`),
      ],
    ),
    h("ul.people", people(camera, calls)),
  );
}

export function livePage(values) {
  const { cameras, boxes } = server.status;
  if (!cameras.length) {
    return boxes.length ? boxesPage() : [heading("Live"), empty("This box has no cameras.")];
  }
  const chosen = cameras.find(({ name }) => name === values.camera);
  const shown = chosen ? [chosen] : cameras;
  const columns = Math.min(Math.ceil(Math.sqrt(shown.length)), 4);
  return [
    heading(
      "Live",
      chosen
        ? h("a.button", { href: link("live") }, icon("back"), "All cameras")
        : h("span.muted", count(cameras.length, "camera")),
    ),
    h(
      "div.wall",
      { style: `--columns: ${columns}`, class: shown.length === 1 && "single" },
      shown.map((camera) => tile(camera, chosen)),
    ),
  ];
}
