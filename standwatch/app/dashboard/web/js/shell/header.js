// The box's name, the palette, and the way to each page.

import { unanswered } from "../alerts.js";
import { server, signOut } from "../connection.js";
import { h, redraw } from "../dom.js";
import { icon } from "../parts/icons.js";
import { link } from "../route.js";
import { clock, kindOf, sentence } from "../words.js";
import { attempt } from "./notice.js";

const PALETTES = ["day", "dusk", "night"];

export function title() {
  const alerts = unanswered();
  const name = `${server.status ? `${server.status.box} · ` : ""}standwatch`;
  if (server.isLost) return `NO CONTACT · ${name}`;
  if (server.loginEnded) return `SIGNED OUT · ${name}`;
  return alerts.length ? `(${alerts.length}) ${kindOf(alerts[0].kind)} · ${name}` : name;
}

// Three buttons and not one that cycles, which would pass through white on the way back from night.
function paletteButton(name) {
  const { dataset } = document.documentElement;
  const onclick = () => {
    localStorage.setItem("palette", (dataset.palette = name));
    redraw();
  };
  const label = `${sentence(name)} palette`;
  const state = { "aria-pressed": `${dataset.palette === name}`, "aria-label": label };
  return h("button", { ...state, title: label, onclick }, icon(name));
}

export function header() {
  const { status } = server;
  return h(
    "header.top",
    h(
      "a.brand",
      { href: link("live"), "aria-label": "standwatch" },
      icon("eye"),
      h("b", "standwatch"),
    ),
    h("span.box-name", status?.box),
    status?.privacy && h("span.tag.wide-only", { key: "privacy" }, "Privacy mode"),
    status && !server.isLost && h("time.wide-only", clock(server.now)),
    h("div.segments", { role: "group", "aria-label": "Palette" }, PALETTES.map(paletteButton)),
    status?.user &&
      h(
        "button.plain",
        {
          "aria-label": "Sign out",
          title: "Sign out",
          onclick: () => attempt("Not signed out", signOut),
        },
        h("span.user.wide-only", status.user),
        icon("leave"),
      ),
  );
}

export function navigation(current) {
  const { problems, boxes, cameras } = server.status;
  const troubled = boxes.filter((box) => box.silent || box.problems.length);
  const item = (page, badge) =>
    h(
      "a",
      {
        key: page,
        href: link(page),
        "aria-current": page === (current === "alert" ? "history" : current) && "page",
      },
      icon(page),
      sentence(page),
      badge > 0 && h("span.badge", badge),
    );
  return h(
    "nav",
    item("live"),
    item("history"),
    cameras.length > 0 && item("zones"),
    item("health", problems.length),
    boxes.length > 0 && item("boxes", troubled.length),
  );
}
