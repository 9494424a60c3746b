// Line drawings on a grid of 24. Levels differ in shape, since at night all is one colour.

import { h } from "../dom.js";

const ring = (x, y, r) => `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;

const PATHS = {
  S3: "M8.3 3h7.4L21 8.3v7.4L15.7 21H8.3L3 15.7V8.3ZM12 7.5v5.5M12 16.5v.1",
  S2: "M12 3.5 22 20H2ZM12 10v4M12 17v.1",
  S1: "M4.5 4.5h15v15h-15ZM12 8v4.5M12 16v.1",
  eye: `M2 12Q12 0 22 12 12 24 2 12Z${ring(12, 12, 2.5)}`,
  live: "M3 6.5h12v11H3ZM15 10.5l6-3v9l-6-3",
  blind: "M9 6.5h6v4l6-3v9M15 17.5H3v-11h2M3 3l18 18",
  history: `${ring(12, 12, 9)}M12 7v5l3.5 2`,
  zones: "M5 8 16 4l4 12-12 4ZM4 7h2v2H4ZM15 3h2v2h-2ZM19 15h2v2h-2ZM7 19h2v2H7Z",
  health: "M2.5 12H7l3-7 4 14 3-7h4.5",
  boxes: "M4 4h16v7H4ZM4 13h16v7H4ZM7.5 7.5h.1M7.5 16.5h.1",
  day: `${ring(12, 12, 3.5)}M12 3v2M12 19v2M3 12h2M19 12h2M5.6 5.6 7 7M17 17l1.4 1.4M5.6 18.4 7 17M17 7l1.4-1.4`,
  dusk: "M7 16a5 5 0 0 1 10 0M3 16h18M7 20h10M12 5v2M4.5 8.5 6 10M19.5 8.5 18 10",
  night: "M20 14.5A8.5 8.5 0 1 1 9.5 4 7 7 0 0 0 20 14.5Z",
  muted: "M3 9.5h4L12 5v14l-5-4.5H3ZM16 9.5l5 5M21 9.5l-5 5",
  disarmed: "M5 11h14v9H5ZM8 11V7a4 4 0 0 1 7.7-1.5",
  tick: "m5 12.5 4.5 4.5L19 7.5",
  leave: "M10 4H5v16h5M10 12h11M17 8l4 4-4 4",
  back: "M14.5 5.5 8 12l6.5 6.5",
  add: "M12 5v14M5 12h14",
  remove: "M4 7h16M9 7V4h6v3M6.5 7l1 13h9l1-13",
  download: "M12 4v11M7.5 10.5 12 15l4.5-4.5M5 19.5h14",
};

export const icon = (name) =>
  h("svg.icon", { viewBox: "0 0 24 24", "aria-hidden": "true" }, h("path", { d: PATHS[name] }));
