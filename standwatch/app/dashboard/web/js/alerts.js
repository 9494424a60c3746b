// The alerts of this box and the others, and answering them.

import { act, server } from "./connection.js";
import { redraw } from "./dom.js";
import { attempt } from "./shell/notice.js";

// A silent box cannot be told of an answer. Its alert is put aside here until the box is back.
const dismissed = new Set();

export const keyOf = (alert) => JSON.stringify([alert.box, alert.id]);

/** Those that are open or await an answer: the gravest first, then the newest. */
export function current() {
  if (!server.status) return [];
  const theirs = server.status.boxes.flatMap(({ box, silent, incidents }) =>
    incidents.map((each) => {
      const alert = { ...each, box, silent };
      const isDismissed = silent && each.awaits_answer && dismissed.has(keyOf(alert));
      return isDismissed ? { ...alert, awaits_answer: false, isDismissed } : alert;
    }),
  );
  return [...server.status.incidents, ...theirs].sort(
    (a, b) => b.level.localeCompare(a.level) || b.time - a.time,
  );
}

export const unanswered = () => current().filter((alert) => alert.awaits_answer);

/** It changes when a list of stored alerts may have. */
export const version = () =>
  `${server.deeds} ${server.status.incidents.map((a) => [a.id, a.open, a.awaits_answer])}`;

export async function acknowledge(...alerts) {
  for (const alert of alerts) {
    if (alert.silent) dismissed.add(keyOf(alert));
    else
      await attempt("Not acknowledged", () => act("acknowledge", { id: alert.id, box: alert.box }));
  }
  redraw();
}

export const judge = ({ id }, verdict) =>
  attempt("Not marked", () => act("verdict", { id, verdict }));
