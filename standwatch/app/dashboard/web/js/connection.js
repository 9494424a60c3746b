// The server's latest word, and whether it can still be trusted.

import { json, request } from "./api.js";
import { redraw } from "./dom.js";

const LOST_MS = 5000;
const RENEW_MS = 3600_000;
const SIGNED_IN = `signed in at ${location.pathname}`;

let heardAt = performance.now();
let renewAt = 0;
let asked = 0;
let answered = 0;
let waiting = 0;

export const server = {
  status: null,
  wantsLogin: false,
  /** Counts what was done from this page, so that lists know to look again. */
  deeds: 0,
  get silentSeconds() {
    return (performance.now() - heardAt) / 1000;
  },
  /** Judged by silence, since a server that hangs closes nothing. */
  get isLost() {
    return performance.now() - heardAt > LOST_MS;
  },
  get loginEnded() {
    return this.wantsLogin && localStorage.getItem(SIGNED_IN) !== null;
  },
  /** By the box's clock, which dates the alerts. */
  get now() {
    return this.status.now + this.silentSeconds;
  },
};

async function refresh() {
  const turn = ++asked;
  waiting++;
  const answer = await json("status", { seconds: 4, priority: "high" }).catch((error) => error);
  waiting--;
  if (turn < answered || (answer instanceof Error && answer.status !== 401)) return;
  [answered, heardAt] = [turn, performance.now()];
  server.wantsLogin = answer instanceof Error;
  server.status = server.wantsLogin ? null : answer;
  if (server.status?.user && heardAt >= renewAt) {
    renewAt = heardAt + RENEW_MS;
    localStorage.setItem(SIGNED_IN, "");
    request("renew", { body: {} }).catch(() => (renewAt = 0));
  }
  redraw();
}

/** Ask the server to do something, and show the outcome. */
export async function act(path, body) {
  await request(path, { body, priority: "high" });
  server.deeds++;
  await refresh();
}

export async function signOut() {
  await act("logout", {});
  localStorage.removeItem(SIGNED_IN);
  renewAt = 0;
  redraw();
}

export function connect() {
  const tick = () => {
    if (!waiting) refresh();
    redraw();
  };
  new Worker(new URL("ticker.js", import.meta.url)).onmessage = tick;
  setInterval(redraw, 1000); // so that a worker that failed to load shows as a lost server
  document.addEventListener("visibilitychange", tick);
  // Browsers do not put a tab to sleep while it holds a lock.
  navigator.locks?.request("standwatch", { mode: "shared" }, () => new Promise(() => {}));
  tick();
}
