// Every box on the broker, with those in trouble first.

import { server } from "../connection.js";
import { h } from "../dom.js";
import { levelTag, placeOf } from "../parts/alert.js";
import { heading, sightOf, state } from "../parts/common.js";
import { icon } from "../parts/icons.js";
import { link } from "../route.js";
import { count, disarmed, kindOf, problemOf, span } from "../words.js";

const MOST_ALERTS = 5;

const concern = ({ incidents, silent, problems }) =>
  4 * incidents.some((each) => each.awaits_answer) +
  2 * Boolean(silent) +
  Math.sign(problems.length);

function standing({ silent, problems }) {
  if (server.isLost) return state(false, "Not known");
  if (silent) return h("span.tag.level.S3", icon("S3"), "Silent");
  return state(!problems.length, problems.length ? count(problems.length, "problem") : "Healthy");
}

function lastWord({ isHere, silent, heard_s_ago }) {
  if (isHere) return "This box";
  const heard = heard_s_ago === null ? "Not heard from" : `Heard ${span(heard_s_ago)} ago`;
  return silent ? `${heard}. Its alerts cannot reach you.` : heard;
}

function card(box) {
  const { incidents, cameras, problems, arming, silent, url, isHere } = box;
  const away = { href: url, target: "_blank", rel: "noreferrer" };
  return h(
    "article.card.box",
    { key: `${isHere} ${box.box}`, class: silent && "raised S3" },
    h("header", h("h2", box.box), standing(box)),
    h("p.muted", lastWord(box)),
    h(
      "ul",
      incidents
        .toSorted((a, b) => b.level.localeCompare(a.level) || b.time - a.time)
        .slice(0, MOST_ALERTS)
        .map((each) =>
          h(
            "li",
            h("div", h("b", kindOf(each.kind)), h("p.muted", placeOf(each))),
            levelTag(each.level),
          ),
        ),
      incidents.length > MOST_ALERTS && h("li.muted", `and ${incidents.length - MOST_ALERTS} more`),
      !silent && problems.map((problem) => h("li.state.S2", problemOf(problem))),
      arming.map((rule) => !rule.armed && h("li.state.S2", disarmed(rule))),
      cameras.map((camera) =>
        h("li", h("span", camera.name), silent ? h("span.muted", "Not known") : sightOf(camera)),
      ),
    ),
    isHere
      ? h("a.button", { href: link("health") }, "Health")
      : url && h("a.button", away, "Open its dashboard"),
  );
}

export function boxesPage() {
  const boxes = [{ ...server.status, isHere: true }, ...server.status.boxes];
  return [
    heading("Boxes", h("span.muted", count(boxes.length, "box", "boxes"))),
    h("div.boxes", boxes.sort((a, b) => concern(b) - concern(a)).map(card)),
  ];
}
