// The pieces from which an alert is shown.

import { h } from "../dom.js";
import { LEVELS } from "../words.js";
import { icon } from "./icons.js";
import { snapshotOf } from "./stills.js";

export const VERDICTS = { true: "Real", false: "False alert" };

export const levelTag = (level) =>
  h("span.tag.level", { class: level }, icon(level), LEVELS[level]);

export const placeOf = ({ box, camera, track }) =>
  [box !== camera && box, camera, track !== null && `person ${track}`].filter(Boolean).join(" · ");

export function outcome(alert) {
  if (alert.isDismissed) return "Dismissed; its box is silent";
  if (alert.verdict) return VERDICTS[alert.verdict];
  if (alert.acknowledged_at !== null) return `Acknowledged by ${alert.acknowledged_by}`;
  return alert.awaits_answer ? "Needs an answer" : "Ended unanswered";
}

export function thumbnail(alert) {
  const src = snapshotOf(alert);
  return src
    ? h("div.thumbnail.picture", h("img", { src, alt: "" }))
    : h("div.thumbnail", icon(alert.level));
}
