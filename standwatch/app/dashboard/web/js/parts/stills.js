// Snapshots, fetched one at a time so that a long list never takes all the connections.

import { request } from "../api.js";
import { redraw } from "../dom.js";

const KEPT = 300;
const RETRY_MS = 10_000;
const stills = new Map(); // the one used last is last
let isBusy = false;

async function load(path) {
  isBusy = true;
  try {
    const response = await request(path, { priority: "low", seconds: 30 });
    stills.set(path, { url: URL.createObjectURL(await response.blob()) });
  } catch {
    stills.set(path, { retryAt: performance.now() + RETRY_MS });
  }
  if (stills.size > KEPT) {
    const [[oldest, { url }]] = stills;
    URL.revokeObjectURL(url);
    stills.delete(oldest);
  }
  isBusy = false;
  redraw();
}

/** An address for an `img`, once there is one. */
export function snapshotOf({ id, media }) {
  if (!media?.snapshot) return null;
  const path = `alerts/${id}/snapshot?v=${media.snapshot}`;
  const still = stills.get(path);
  if (stills.delete(path)) stills.set(path, still);
  const isWanted = !still || still.retryAt < performance.now();
  if (isWanted && !isBusy && !document.hidden) load(path);
  return still?.url;
}
