// Past alerts. The filters are in the address, so that a search can be kept or passed on.

import { version } from "../alerts.js";
import { Resource, query } from "../api.js";
import { server } from "../connection.js";
import { h } from "../dom.js";
import { levelTag, outcome, placeOf, thumbnail } from "../parts/alert.js";
import { empty, failure, heading, select } from "../parts/common.js";
import { icon } from "../parts/icons.js";
import { link } from "../route.js";
import { LEVELS, clock, day, kindOf, sentence } from "../words.js";
import { timeline } from "./timeline.js";

const PAGE = 30;
const BARS = 48;
const PERIODS = [
  ["1", "Last hour"],
  ["24", "Last 24 hours"],
  ["168", "Last 7 days"],
  ["720", "Last 30 days"],
  ["custom", "Between…"],
];
const STATES = [
  ["", "Any state"],
  ["unacknowledged", "Not acknowledged"],
  ["open", "Still open"],
  ["true", "Marked real"],
  ["false", "Marked false"],
];
const [alerts, tallies, names] = [new Resource(10), new Resource(30), new Resource(60)];

function periodOf({ hours = "24", since, until }) {
  if (since && until) return { since: Number(since), until: Number(until), hours: "custom" };
  // It ends on a whole bar, so that bars stay put while time passes.
  const length = (Number(hours) || 24) * 3600;
  const end = Math.ceil(server.now / (length / BARS)) * (length / BARS);
  return { since: end - length, until: end, hours };
}

function timeField(label, time, choose) {
  const local = new Date((time - new Date(time * 1000).getTimezoneOffset() * 60) * 1000);
  const onchange = ({ target }) => target.value && choose(new Date(target.value) / 1000);
  const value = local.toJSON()?.slice(0, 16) ?? "";
  return h("input", { type: "datetime-local", "aria-label": label, value, onchange });
}

function filters(values, { since, until, hours }) {
  const change = (changes) =>
    location.replace(link("history", { ...values, after: "", ...changes }));
  const known = names.read("names", version()).data ?? { cameras: [], kinds: [] };
  const choice = (label, name, any, all, say) => {
    const options = [...new Set([...all, values[name] ?? ""])].filter(Boolean);
    const pairs = [["", any], ...options.map((each) => [each, say(each)])];
    return select(label, values[name] ?? "", pairs, (value) => change({ [name]: value }));
  };
  return h(
    "div.filters",
    select("Period", hours, PERIODS, (value) =>
      change(value === "custom" ? { since, until } : { hours: value, since: "", until: "" }),
    ),
    hours === "custom" && [
      timeField("From", since, (time) => change({ since: time })),
      timeField("To", until, (time) => change({ until: time })),
    ],
    choice("Camera", "camera", "All cameras", known.cameras, String),
    choice("Kind", "kind", "All kinds", known.kinds, kindOf),
    choice("Level", "level", "All levels", Object.keys(LEVELS), (level) => LEVELS[level]),
    select("State", values.state ?? "", STATES, (state) => change({ state })),
  );
}

const row = (alert) =>
  h(
    "a.row",
    { key: alert.id, href: link("alert", { id: alert.id }), class: alert.level },
    thumbnail(alert),
    h(
      "div.what",
      h("h3", kindOf(alert.kind), levelTag(alert.level)),
      h("p", placeOf(alert)),
      h("p.muted.wide-only", sentence(alert.reason)),
    ),
    h(
      "div.when",
      h("time", clock(alert.time)),
      h("span", { class: alert.awaits_answer ? "state" : "muted" }, outcome(alert)),
    ),
  );

function list(found, values) {
  if (!found.length) return empty("No alerts match.");
  const shown = found.slice(0, PAGE);
  const page = (name, after) =>
    h("a.button", { href: link("history", { ...values, after }) }, name);
  return [
    [...Map.groupBy(shown, (alert) => day(alert.time))].map(([name, those]) =>
      h("section", { key: name }, h("h2.label", name), h("div.card.rows", those.map(row))),
    ),
    h(
      "div.actions",
      {
        key: values.after ?? "",
        onclick: (event) => event.currentTarget.parentNode.scrollTo(0, 0),
      },
      values.after && page("Newest", ""),
      found.length > PAGE && page("Older", shown.at(-1).id),
    ),
  ];
}

export function historyPage(values) {
  const period = periodOf(values);
  const { camera, kind, level, state, after } = values;
  const asked = ["true", "false"].includes(state) ? { verdict: state } : { only: state };
  const wanted = { camera, kind, level, ...asked, since: period.since, until: period.until };
  alerts.read(`history${query({ ...wanted, after, limit: PAGE + 1 })}`, version());
  tallies.read(`timeline${query({ ...wanted, buckets: BARS })}`, version());
  const zoom = (since, until) => link("history", { ...values, after: "", since, until });
  const exported = (form, name) =>
    h(
      "a.button",
      { href: `api/export.${form}${query(wanted)}`, download: true },
      icon("download"),
      name,
    );
  return [
    heading("History", exported("csv", "CSV"), exported("jsonl", "JSON")),
    filters(values, period),
    failure(alerts.error ?? tallies.error),
    tallies.data && timeline(tallies.data, period, zoom),
    alerts.data && list(alerts.data, values),
  ];
}
