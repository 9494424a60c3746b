// The alerts beside every page: those that need an answer, then those still open, then the latest.

import { acknowledge, current, keyOf, version } from "../alerts.js";
import { Resource } from "../api.js";
import { server } from "../connection.js";
import { h, redraw } from "../dom.js";
import { levelTag, outcome, placeOf, thumbnail } from "../parts/alert.js";
import { icon } from "../parts/icons.js";
import { link } from "../route.js";
import { count, kindOf, sentence, span } from "../words.js";
import { hushButton } from "./alarm.js";

const MOST = 30;
const SETTLE_MS = 700;
const latest = new Resource(4);
let order = [];
let settledAt = 0;

const pageOf = ({ id, box }) => (box === undefined ? link("alert", { id }) : link("boxes"));
const ago = ({ time }) => `${span(server.now - time)} ago`;

/** A tap meant for one alert must not answer another that has just slid under the finger. */
function isSettling(waiting) {
  const keys = waiting.map(keyOf);
  if (keys.some((key) => !order.includes(key))) {
    for (const list of document.querySelectorAll(".tray, .calls")) list.scrollTo(0, 0);
  }

  if (keys.join() !== order.join()) {
    [order, settledAt] = [keys, performance.now() + SETTLE_MS];
    setTimeout(redraw, SETTLE_MS + 10);
  }
  return performance.now() < settledAt;
}

const call = (alert, disabled) =>
  h(
    "article.call",
    { key: keyOf(alert), class: alert.level },
    h("header", levelTag(alert.level), h("time", ago(alert))),
    h(
      "a.summary",
      { href: pageOf(alert) },
      h("div", h("h3", kindOf(alert.kind)), h("p", placeOf(alert))),
      alert.media?.snapshot && thumbnail(alert),
    ),
    h(
      "p.reason",
      sentence(alert.reason),
      alert.ending && `. Ended: ${alert.ending}`,
      ".",
      alert.silent && " Its box has since gone silent, and cannot be answered.",
    ),
    h(
      "div.actions",
      h(
        "button.answer",
        { disabled, onclick: () => acknowledge(alert) },
        icon("tick"),
        alert.silent ? "Dismiss here" : "Acknowledge",
      ),
      h("a.button", { href: pageOf(alert) }, "View"),
    ),
  );

const line = (alert) =>
  h(
    "a.line",
    { key: keyOf(alert), href: pageOf(alert), class: alert.level },
    thumbnail(alert),
    h(
      "div",
      h("header", h("b", kindOf(alert.kind)), h("time", ago(alert))),
      h("p", placeOf(alert)),
      h("p", outcome(alert)),
    ),
  );

const list = (name, alerts) =>
  alerts.length > 0 && h("section.answered", { key: name }, h("h2", name), alerts.map(line));

function calm() {
  const isSure = !server.isLost;
  return h(
    "div.calm",
    { key: "calm" },
    icon(isSure ? "tick" : "S2"),
    isSure ? "No alert needs an answer" : "Alerts are not known",
  );
}

export function tray() {
  // A new alert's snapshot follows it by a moment.
  latest.seconds = current().some(({ time }) => server.now - time < 5) ? 0.5 : 5;
  const stored = latest.read(`history?limit=${MOST}`, version()).data ?? [];
  const media = new Map(stored.map((alert) => [keyOf(alert), alert.media]));
  const alerts = current().map((alert) => ({ ...alert, media: media.get(keyOf(alert)) }));
  const waiting = alerts.filter((alert) => alert.awaits_answer);
  const shown = new Set(alerts.map(keyOf));
  const disabled = isSettling(waiting);
  const calls = waiting.slice(0, MOST).map((alert) => call(alert, disabled));
  const onclick = () => acknowledge(...waiting);
  const answerAll = h("button", { disabled, onclick }, `Acknowledge all ${waiting.length}`);
  return h(
    "aside.tray",
    { "aria-label": "Alerts", class: waiting.length > 0 && "calling" },
    h(
      "section.waiting",
      waiting.length > 0 &&
        h(
          "header",
          h(
            "h2",
            { role: "alert" },
            count(waiting.length, "alert needs", "alerts need"),
            " an answer",
          ),
          hushButton(),
        ),
      waiting.length ? h("div.calls", calls, waiting.length > 1 && answerAll) : calm(),
    ),
    list("Still open", alerts.filter((alert) => !alert.awaits_answer).slice(0, MOST)),
    list("Latest", stored.filter((alert) => !shown.has(keyOf(alert))).slice(0, 6)),
  );
}
