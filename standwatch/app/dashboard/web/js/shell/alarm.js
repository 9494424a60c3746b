// What sounds, and how often.

import { keyOf, unanswered } from "../alerts.js";
import { server } from "../connection.js";
import { h, redraw } from "../dom.js";
import { icon } from "../parts/icons.js";
import { isMuted, play } from "./tones.js";

const EVERY_S = { lost: 4, S3: 2, S2: 8, S1: 30 };
const HUSH_MINUTES = 5;

const quietUntil = new Map();
let heard = new Set();
let playedAt = -Infinity;

/** The most urgent first. */
function causes() {
  const all = [
    ...(server.isLost ? [{ key: "server", tune: "lost" }] : []),
    ...(server.loginEnded ? [{ key: "login", tune: "lost" }] : []),
    ...unanswered().map((alert) => ({ key: keyOf(alert), tune: alert.level })),
  ];
  // What has ended is forgotten, so that it sounds if it happens again.
  const keys = new Set(all.map(({ key }) => key));
  for (const key of quietUntil.keys()) if (!keys.has(key)) quietUntil.delete(key);
  return all.filter(({ key }) => !(quietUntil.get(key) > performance.now()));
}

export function sound() {
  const loud = causes();
  const [first] = loud;
  if (!first || isMuted()) return;
  const waited = (performance.now() - playedAt) / 1000;
  const isNew = loud.some(({ key }) => !heard.has(key));
  if (waited < (isNew ? 1.5 : EVERY_S[first.tune] - 0.2)) return;
  play(first.tune);
  playedAt = performance.now();
  heard = new Set(loud.map(({ key }) => key));
}

function hush() {
  for (const { key } of causes()) quietUntil.set(key, performance.now() + HUSH_MINUTES * 60_000);
  redraw();
}

/** Quiets what is sounding now. Anything new sounds all the same. */
export function hushButton() {
  const isQuiet = !causes().length;
  const label = isQuiet ? "Hushed" : `Hush ${HUSH_MINUTES} min`;
  return h("button", { key: "hush", onclick: hush, disabled: isQuiet }, icon("muted"), label);
}
