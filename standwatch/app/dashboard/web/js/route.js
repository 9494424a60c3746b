// The place in the dashboard, kept after the # so that moving about never reloads the page.

import { query } from "./api.js";

export const link = (page, values = {}) => `#/${page}${query(values)}`;

export function route() {
  const [page, values] = location.hash.slice(2).split("?");
  return { page: page || "live", values: Object.fromEntries(new URLSearchParams(values)) };
}
