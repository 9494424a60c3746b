// Puts the page of the address inside what every page has.

import { connect, server } from "./connection.js";
import { h, mount, redraw } from "./dom.js";
import { alertPage } from "./pages/alert.js";
import { boxesPage } from "./pages/boxes.js";
import { healthPage } from "./pages/health.js";
import { historyPage } from "./pages/history.js";
import { livePage } from "./pages/live.js";
import { signInPage } from "./pages/sign-in.js";
import { zonesPage } from "./pages/zones.js";
import { route } from "./route.js";
import { sound } from "./shell/alarm.js";
import { banners } from "./shell/banners.js";
import { header, navigation, title } from "./shell/header.js";
import { notice } from "./shell/notice.js";
import { tray } from "./shell/tray.js";

const PAGES = new Map([
  ["live", livePage],
  ["history", historyPage],
  ["alert", alertPage],
  ["zones", zonesPage],
  ["health", healthPage],
  ["boxes", boxesPage],
]);

/** A page that fails must not freeze the alerts around it. */
function content(page, values) {
  try {
    return (PAGES.get(page) ?? livePage)(values);
  } catch (error) {
    reportError(error);
    return h("p.empty", "This page cannot be shown.");
  }
}

function body() {
  if (server.wantsLogin) return h("main.alone", { key: "sign-in" }, signInPage());
  if (!server.status) return h("main.alone", h("p.empty", "Connecting…"));
  const { page, values } = route();

  return [h("main", { key: page }, content(page, values)), tray(), navigation(page)];
}

mount(() => {
  sound();
  document.title = title();
  return h("div.shell", { class: server.isLost && "lost" }, header(), banners(), body(), notice());
});
addEventListener("hashchange", redraw);
connect();
