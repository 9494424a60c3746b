// Whether the box can do its job, and what is armed.

import { Resource } from "../api.js";
import { act, server } from "../connection.js";
import { h } from "../dom.js";
import { failure, heading, sightOf, state } from "../parts/common.js";
import { icon } from "../parts/icons.js";
import { attempt } from "../shell/notice.js";
import { play } from "../shell/tones.js";
import { bytes, count, kindOf, moment, problemOf, sentence, span } from "../words.js";

const journal = new Resource(5);

const panel = (name, ...content) => h("section.card.panel", { key: name }, h("h2", name), content);

const entry = (name, detail, end) =>
  h("div.entry", { key: name }, h("div", h("b", name), h("p.muted", detail)), end);

function summary({ problems, uptime_s, restarts }) {
  const isGood = !problems.length && !server.isLost;
  const headline = isGood ? "Everything is working" : count(problems.length, "problem");
  return h(
    "section.card.verdict",
    { class: isGood ? "good" : "S2" },
    icon(isGood ? "tick" : "S2"),
    h(
      "div",
      h("h2", server.isLost ? "Not known: the server does not answer" : headline),
      h(
        "ul",
        problems.map((problem) => h("li", problemOf(problem))),
      ),
      h(
        "p.muted",
        `Running for ${span(uptime_s)}.`,
        restarts > 0 && ` The analysis was restarted ${count(restarts, "time")}.`,
      ),
    ),
  );
}

function cameraEntry(camera) {
  const rate = `${camera.fps.toFixed(1)} frames a second, ${Math.round(camera.delay_s * 1000)} ms behind`;
  const isBusy = camera.overloaded && camera.sight === "ok";
  const end = isBusy ? state(false, "Overloaded") : sightOf(camera);
  return entry(camera.name, camera.fps > 0 ? rate : "No frames", end);
}

function armingEntry({ name, armed, why, kinds, cameras, switch: isSwitch }) {
  const onclick = () => attempt("Not changed", () => act("arming", { name, armed: !armed }));
  const scope = `${kinds.map(kindOf).join(", ") || "All alerts"} on ${cameras.join(", ") || "all cameras"}`;
  return entry(
    name,
    [scope, h("br"), sentence(why)],
    [
      state(armed, armed ? "Armed" : "Disarmed"),
      isSwitch &&
        h("button.switch", {
          role: "switch",
          "aria-checked": `${armed}`,
          "aria-label": name,
          onclick,
        }),
    ],
  );
}

function destinationEntry({ name, problem, queued, delivered, given_up }) {
  const counts = `${delivered} delivered, ${queued} waiting, ${given_up} given up`;
  const detail = [counts, problem && [h("br"), sentence(problem)]];
  return entry(name, detail, state(!problem, problem ? "Failing" : "Working"));
}

function storeEntry({ used_bytes, free_bytes, problem }) {
  const room = `${bytes(used_bytes)} used, ${bytes(free_bytes)} free on its disk`;
  const detail = problem ? sentence(problem) : room;
  return entry("Alerts and clips", detail, state(!problem, problem ? "Failing" : "Working"));
}

function journalPanel() {
  const { data, error } = journal.read("journal", `${server.deeds}`);
  const notes = data?.map(({ time, text }) => [h("dt", moment(time)), h("dd", text)]);
  return panel("Journal", failure(error), h("dl.facts.journal", notes));
}

export function healthPage() {
  const { cameras, arming, destinations, store } = server.status;
  const nowhere = h("p.muted", "None is set up, so alerts show only on this dashboard.");
  return [
    heading("Health", h("button", { onclick: () => play("S2") }, "Test the sound")),
    summary(server.status),
    h(
      "div.panels",
      cameras.length > 0 && panel("Cameras", cameras.map(cameraEntry)),
      arming.length > 0 && panel("Arming", arming.map(armingEntry)),
      panel("Destinations", destinations.length ? destinations.map(destinationEntry) : nowhere),
      panel("Store", storeEntry(store)),
    ),
    journalPanel(),
  ];
}
