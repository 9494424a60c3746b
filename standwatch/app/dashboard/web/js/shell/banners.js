// What nobody may miss, whichever page they are on.

import { server } from "../connection.js";
import { h } from "../dom.js";
import { icon } from "../parts/icons.js";
import { link } from "../route.js";
import { count, disarmed, problemOf, sentence, span } from "../words.js";
import { hushButton } from "./alarm.js";
import { isMuted } from "./tones.js";

const loud = (key, headline, text) =>
  h(
    "div.banner.loud",
    { key },
    icon("S3"),
    h("p", h("strong", { role: "alert" }, headline), text),
    hushButton(),
  );

const quiet = (key, symbol, text, action) =>
  h("div.banner", { key }, icon(symbol), h("p", text), action);

const more = (page) => h("a", { href: link(page) }, sentence(page));

export function banners() {
  const { arming = [], problems = [] } = server.status ?? {};
  const others = problems.length > 1 ? ` (and ${count(problems.length - 1, "other problem")})` : "";
  return h(
    "div.banners",
    { key: "banners" },
    server.isLost &&
      loud(
        "lost",
        "No contact with the server",
        `Nothing heard for ${span(server.silentSeconds)}. Alerts cannot reach this screen, and what it shows is old. It keeps trying.`,
      ),
    server.loginEnded &&
      !server.isLost &&
      loud(
        "login",
        "You have been signed out",
        "Alerts cannot reach this screen until you sign in.",
      ),
    isMuted() &&
      (server.status || server.isLost || server.loginEnded) &&
      // Any click or key wakes the sound; the button is something to aim at.
      quiet(
        "muted",
        "muted",
        "Alerts are silent: the browser has muted this page until you click it.",
        h("button", "Turn sound on"),
      ),
    problems.length > 0 &&
      !server.isLost &&
      quiet("problems", "S2", problemOf(problems[0]) + others, more("health")),
    arming
      .filter((rule) => !rule.armed)
      .map((rule) => quiet(`arming ${rule.name}`, "disarmed", disarmed(rule), more("health"))),
  );
}
