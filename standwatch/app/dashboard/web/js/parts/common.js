// Small pieces that several pages use.

import { h } from "../dom.js";
import { SIGHTS, sentence } from "../words.js";
import { icon } from "./icons.js";

export const heading = (name, ...rest) => h("header.heading", h("h1", name), rest);
export const empty = (text) => h("p.empty", text);

export const failure = (error) =>
  error && h("p.failure", { key: "failure", role: "alert" }, icon("S2"), sentence(error.message));

export const state = (isGood, text) =>
  h("span.state", { class: isGood ? "good" : "S2" }, icon(isGood ? "tick" : "S2"), text);

export const sightOf = ({ sight }) => state(sight === "ok", SIGHTS[sight]);

/** `options` are pairs of a value and its words. */
export const select = (label, value, options, choose, key = label) =>
  h(
    "select",
    { key, "aria-label": label, value, onchange: (event) => choose(event.target.value) },
    options.map(([each, text]) => h("option", { key: each, value: each }, text)),
  );
