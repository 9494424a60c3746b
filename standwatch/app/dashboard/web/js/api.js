// Requests to the server. Addresses are relative, so that a proxy may add a prefix.

import { redraw } from "./dom.js";

class Refusal extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/** A query string without what is empty. */
export function query(values) {
  const given = Object.entries(values).filter(([, value]) => value != null && value !== "");
  return given.length ? `?${new URLSearchParams(given)}` : "";
}

export async function request(path, { body, method = "POST", seconds = 10, priority } = {}) {
  const sent = body && {
    method,
    body: JSON.stringify(body),
    headers: { "Content-Type": "application/json" },
  };
  const signal = AbortSignal.timeout(seconds * 1000);
  const response = await fetch(`api/${path}`, { ...sent, signal, priority }).catch(() => {
    throw new Refusal("the server does not answer");
  });
  if (response.ok) return response;
  const { detail } = await response.json().catch(() => ({}));
  throw new Refusal(detail ?? `the server answered ${response.status}`, response.status);
}

export const json = async (path, options) => (await request(path, options)).json();

/** Something from the server that stays up to date for as long as a view keeps reading it. */
export class Resource {
  data = null;
  error = null;
  #path = null;
  #due = 0;
  #isBusy = false;

  constructor(seconds) {
    this.seconds = seconds;
  }

  /** A new `version` asks again at once. */
  read(path, version = "") {
    if (version !== this.version) this.#due = 0;
    const isDue = path !== this.#path || performance.now() >= this.#due;
    if (isDue && !this.#isBusy && !document.hidden) this.#load(path, version);
    return this;
  }

  async #load(path, version) {
    const kept = path === this.#path ? this.data : null; // if this try fails
    [this.#path, this.version, this.#isBusy] = [path, version, true];
    try {
      [this.data, this.error] = [await json(path, { priority: "low" }), null];
    } catch (error) {
      [this.data, this.error] = [kept, error];
    }
    this.#due = performance.now() + (this.error ? 3 : this.seconds) * 1000;
    this.#isBusy = false;
    redraw();
  }
}
