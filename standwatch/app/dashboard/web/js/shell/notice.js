// Says that something asked for was not done.

import { h, redraw } from "../dom.js";
import { icon } from "../parts/icons.js";

let message = null;

function show(text) {
  message = text;
  redraw();
}

export async function attempt(failure, work) {
  try {
    await work();
  } catch (error) {
    show(`${failure}: ${error.message}.`);
  }
}

export const notice = () =>
  message &&
  h(
    "div.notice",
    { key: "notice", role: "alert" },
    icon("S2"),
    h("span", message),
    h("button", { onclick: () => show(null) }, "Close"),
  );
