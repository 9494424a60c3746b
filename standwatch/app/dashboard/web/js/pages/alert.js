// One alert: its clip, why it was raised, and what became of it.

import { acknowledge, judge, version } from "../alerts.js";
import { Resource } from "../api.js";
import { server } from "../connection.js";
import { h } from "../dom.js";
import { VERDICTS, levelTag, placeOf } from "../parts/alert.js";
import { empty, failure, heading } from "../parts/common.js";
import { icon } from "../parts/icons.js";
import { snapshotOf } from "../parts/stills.js";
import { link } from "../route.js";
import { kindOf, moment, sentence } from "../words.js";

const RECORDING_S = 20;
const found = new Resource(2);

// One player for all alerts: one left in the background could hold on to a connection.
const player = document.createElement("video");
Object.assign(player, {
  controls: true,
  muted: true,
  loop: true,
  playsInline: true,
  autoplay: true,
});
player.setAttribute("controlslist", "nofullscreen"); // which would escape the night palette
let playing = {};

function play(id, clip) {
  if (playing.id === id && playing.clip === clip) return;
  // The whole clip replaces its first half while that is being watched.
  const from = playing.id === id ? player.currentTime : 0;
  player.autoplay = playing.id !== id || !player.paused || Boolean(player.error);
  player.src = `api/alerts/${id}/clip?v=${clip}#t=${from.toFixed(2)}`;
  playing = { id, clip };
}

addEventListener("hashchange", () => {
  playing = {};
  player.removeAttribute("src");
  player.load();
});

function evidence(alert) {
  const { id, media, time } = alert;
  const snapshot = snapshotOf(alert);
  const isRecording = server.now - time < RECORDING_S && alert.kind !== "system_fault";
  if (media.clip) play(id, media.clip);
  const canPlay = media.clip && !player.error;
  const save = (piece, name) =>
    media[piece] &&
    h("a", { href: `api/alerts/${id}/${piece}`, download: true }, icon("download"), name);
  return h(
    "figure.card.evidence",
    canPlay || snapshot
      ? h("div.picture", canPlay ? player : h("img", { src: snapshot, alt: "Snapshot" }))
      : empty(isRecording ? "The clip is being saved…" : "This alert has no pictures."),
    Object.keys(media).length > 0 &&
      h(
        "figcaption",
        h(
          "span.muted",
          media.clip && !canPlay
            ? "The clip cannot be played here; save it instead."
            : isRecording && "The seconds after the alert are added once they are recorded.",
        ),
        save("clip", "Clip"),
        save("snapshot", "Snapshot"),
        save("skeletons", "Skeletons"),
      ),
  );
}

function facts(alert) {
  const answer = alert.acknowledged_at;
  const rows = [
    ["Why", sentence(alert.reason)],
    ["Where", placeOf(alert)],
    ["When", moment(alert.time)],
    ["Now", alert.open ? "Still open" : `Ended: ${alert.ending}`],
    ["Answer", answer === null ? "None yet" : `${alert.acknowledged_by}, ${moment(answer)}`],
  ];
  return h(
    "dl.facts",
    rows.map(([name, text]) => [h("dt", name), h("dd", text)]),
  );
}

function answers(alert) {
  const verdictButton = ([verdict, name]) => {
    const isChosen = alert.verdict === verdict;
    const onclick = () => judge(alert, isChosen ? null : verdict);
    return h("button", { "aria-pressed": `${isChosen}`, onclick }, isChosen && icon("tick"), name);
  };
  const isLive = server.status.cameras.some(({ name }) => name === alert.camera);
  return h(
    "div.actions",
    { class: alert.level },
    alert.acknowledged_at === null &&
      h("button.answer", { onclick: () => acknowledge(alert) }, icon("tick"), "Acknowledge"),
    h(
      "div.segments",
      { role: "group", "aria-label": "Was it real?" },
      Object.entries(VERDICTS).map(verdictButton),
    ),
    isLive &&
      h("a.button", { href: link("live", { camera: alert.camera }) }, icon("live"), "Watch live"),
  );
}

export function alertPage({ id }) {
  const { data: alert, error } = found.read(`alerts/${encodeURIComponent(id)}`, version());
  if (!alert || alert.id !== id) return [heading("Alert"), failure(error)];
  const snapshot = alert.media.clip && snapshotOf(alert);
  return [
    heading(
      [kindOf(alert.kind), levelTag(alert.level)],
      h("a.button", { href: link("history") }, icon("back"), "History"),
    ),
    h(
      "div.incident",
      evidence(alert),
      h(
        "section.card.account",
        h("div", facts(alert), answers(alert)),
        snapshot &&
          h("div.picture", h("img", { src: snapshot, alt: "At the moment of the alert" })),
      ),
    ),
  ];
}
