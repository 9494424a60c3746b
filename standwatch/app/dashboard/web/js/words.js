// How things are said.

export const LEVELS = { S3: "Emergency", S2: "Warning", S1: "Caution" };

export const SIGHTS = {
  starting: "Starting",
  ok: "Watching",
  lost: "Camera lost",
  frozen: "Picture frozen",
  covered: "Lens covered",
  dark: "Too dark",
  slow: "Too slow",
  stalled: "Analysis stalled",
};

export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);
/** "hall: lost" starts with a name, which keeps its own case. */
export const problemOf = (text) => (text.includes(": ") ? text : sentence(text));
export const kindOf = (kind) => sentence(kind.replaceAll("_", " "));
export const count = (n, one, many = `${one}s`) => `${n.toLocaleString()} ${n === 1 ? one : many}`;

export function span(seconds) {
  const whole = Math.max(0, Math.floor(seconds));
  if (whole < 60) return `${whole} s`;
  if (whole < 3600) return `${Math.floor(whole / 60)} min`;
  if (whole < 2 * 86400) return `${Math.floor(whole / 3600)} h`;
  return `${Math.floor(whole / 86400)} days`;
}

export const bytes = (n) =>
  n >= 1e9 ? `${(n / 1e9).toFixed(1)} GB` : `${(n / 1e6).toFixed(n < 1e7 ? 1 : 0)} MB`;

const formatter = (options) => {
  const { format } = new Intl.DateTimeFormat(undefined, { hourCycle: "h23", ...options });
  return (time) => (Math.abs(time) < 1e12 ? format(time * 1000) : "?");
};
const HOUR = { hour: "2-digit", minute: "2-digit" };
const DAY = { day: "numeric", month: "short" };

export const clock = formatter({ ...HOUR, second: "2-digit" });
export const minute = formatter(HOUR);
export const day = formatter({ weekday: "long", ...DAY, year: "numeric" });
export const date = formatter(DAY);
export const moment = formatter({ ...DAY, ...HOUR, second: "2-digit" });

export function disarmed({ name, why, kinds, cameras }) {
  const what = kinds.length
    ? `No ${kinds.map(kindOf).join(", ").toLowerCase()} alerts`
    : "No alerts";
  return `“${name}” is disarmed: ${why}. ${what}${cameras.length ? ` on ${cameras.join(", ")}` : ""}.`;
}
