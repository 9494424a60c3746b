// Live pictures. One request at a time serves every camera in view, which leaves the browser's
// other connections free, and the next is sent only when the last is drawn, so none piles up.

import { request } from "../api.js";
import { server } from "../connection.js";
import { h, redraw } from "../dom.js";
import { SIGHTS, span } from "../words.js";
import { icon } from "./icons.js";

const STALE_MS = 3500;
const MOST_A_SECOND = 12; // of one camera
const ALL_A_SECOND = 60;
const screens = new Map();

const isFresh = (screen) => performance.now() - screen.takenAt < STALE_MS;

function isInView({ canvas }) {
  const { top, bottom } = canvas.getBoundingClientRect();
  return canvas.isConnected && !document.hidden && bottom > 0 && top < innerHeight;
}

async function show(screen, file, askedAt) {
  const [picture, { canvas }] = [await createImageBitmap(file), screen];
  const isNews = !isFresh(screen) || canvas.width !== picture.width;
  Object.assign(canvas, { width: picture.width, height: picture.height });
  canvas.getContext("bitmaprenderer").transferFromImageBitmap(picture);
  // Dated by the request, so that a picture held up on the way counts as old.
  const [tag, age] = file.name.split(" ");
  Object.assign(screen, { tag, takenAt: askedAt - 1000 * age });
  if (isNews) redraw();
}

async function fetchPictures(wanted) {
  const askedAt = performance.now();
  const cameras = wanted.map(({ camera, tag }) => [camera, tag]);
  const body = { cameras, overlay: wanted[0].overlay };
  const response = await request("pictures", { body, seconds: 5, priority: "low" });
  if (response.status === 204) return;
  const files = [...(await response.formData())];
  await Promise.all(files.map(([place, file]) => show(wanted[place], file, askedAt)));
}

async function turn() {
  const [began, wanted] = [performance.now(), [...screens.values()].filter(isInView)];
  let pause = Math.max(1000 / MOST_A_SECOND, (1000 * wanted.length) / ALL_A_SECOND);
  if (wanted.length) await fetchPictures(wanted).catch(() => (pause = 1000));
  setTimeout(turn, began + pause - performance.now());
}
turn();

function trouble(screen, sight) {
  if (server.isLost) return "No contact";
  if (["lost", "frozen", "stalled"].includes(sight)) return SIGHTS[sight];
  if (isFresh(screen)) return null;
  return screen.tag ? "Not live" : "Waiting for a picture";
}

/** A camera's picture, veiled whenever it is not live. A page has overlays on all or on none. */
export function screenOf({ name, sight }, overlay) {
  const key = `${overlay} ${name}`;
  if (!screens.has(key)) {
    const canvas = Object.assign(document.createElement("canvas"), { width: 640, height: 360 });
    screens.set(key, { camera: name, overlay, canvas, tag: "", takenAt: -Infinity });
  }
  const screen = screens.get(key);
  const why = trouble(screen, sight);
  const age = screen.tag && !isFresh(screen) && span((performance.now() - screen.takenAt) / 1000);
  return h(
    "div.screen",
    {
      class: why ? "stale" : "live",
      style: `--shape: ${screen.canvas.width / screen.canvas.height}`,
    },
    h("div.picture", screen.canvas),
    why && h("div.veil", icon("blind"), h("b", why), age && `This picture is ${age} old`),
  );
}
