// A camera's zones while they are being edited.

import { json, query } from "../api.js";
import { redraw } from "../dom.js";

// Drafts outlive the page, so that answering an alert loses no work.
const drafts = new Map();

addEventListener("beforeunload", (event) => {
  if ([...drafts.values()].some((draft) => draft.isChanged)) event.preventDefault();
});
addEventListener("hashchange", () => {
  for (const [camera, draft] of drafts) if (!draft.isChanged) drafts.delete(camera);
});

export function draftOf(camera) {
  if (!drafts.has(camera)) drafts.set(camera, new Draft(camera));
  return drafts.get(camera);
}

const share = (value) => Math.round(Math.min(1, Math.max(0, value)) * 1e4) / 1e4;
export const fewestCorners = (zone) => (zone.kind === "edge" ? 2 : 3);

class Draft {
  zones = null;
  chosen = null;
  isDrawing = false; // the chosen zone's corners are being placed
  error = null;
  wasSaved = false;
  #stored = "null";

  constructor(camera) {
    this.path = `zones${query({ camera })}`;
    this.load();
  }

  get isChanged() {
    return JSON.stringify(this.zones) !== this.#stored;
  }

  load() {
    return this.#exchange({});
  }

  save() {
    return this.#exchange({ method: "PUT", body: { zones: this.zones, revision: this.revision } });
  }

  async #exchange(options) {
    try {
      const { zones, revision } = await json(this.path, options);
      this.#stored = JSON.stringify(zones);
      Object.assign(this, { zones, revision, chosen: null, isDrawing: false, error: null });
      this.wasSaved = Boolean(options.body);
    } catch (error) {
      this.error = error;
    }
    redraw();
  }

  change(zone, changes) {
    Object.assign(zone, changes);
    zone.points = zone.points.map((point) => point.map(share));
    redraw();
  }

  choose(zone) {
    this.chosen = zone;
    redraw();
  }

  begin() {
    let number = this.zones.length + 1;
    while (this.zones.some(({ name }) => name === `Zone ${number}`)) number++;
    // Of all kinds, this one silences no alert if it is left unchanged.
    this.zones.push({ name: `Zone ${number}`, kind: "controls", points: [] });
    this.isDrawing = true;
    this.choose(this.zones.at(-1));
  }

  finish() {
    this.isDrawing = false;
    redraw();
  }

  remove(zone) {
    this.zones = this.zones.filter((each) => each !== zone);
    this.isDrawing = false;
    this.choose(null);
  }
}
