// How many alerts of each level there were, over time. A bar leads to its own stretch.

import { h } from "../dom.js";
import { levelTag } from "../parts/alert.js";
import { LEVELS, count, date, minute } from "../words.js";

const LABELS = 6;
const sum = (numbers) => numbers.reduce((total, each) => total + (each ?? 0), 0);

export function timeline(tallies, { since, until }, linkTo) {
  const totals = tallies.map((tally) => sum(Object.values(tally)));
  const [most, step] = [Math.max(1, ...totals), (until - since) / tallies.length];
  const label = until - since > 3 * 86400 ? date : minute;

  function bar(tally, place) {
    const from = since + place * step;
    if (!totals[place]) return h("span.bar");
    const title = `${date(from)} ${minute(from)}: ${count(totals[place], "alert")}`;
    const parts = Object.keys(LEVELS).filter((level) => tally[level]);
    return h(
      "a.bar",
      { href: linkTo(Math.floor(from), Math.ceil(from + step)), title, "aria-label": title },
      parts.map((level) =>
        h("i", { class: level, style: `height: ${(100 * tally[level]) / most}%` }),
      ),
    );
  }

  return h(
    "section.card.timeline",
    { key: "timeline", "aria-label": "Timeline" },
    h(
      "header",
      h("h2", count(sum(totals), "alert")),
      Object.keys(LEVELS).map((level) => {
        const total = sum(tallies.map((tally) => tally[level]));
        return total > 0 && h("span.legend", levelTag(level), total.toLocaleString());
      }),
    ),
    h("div.bars", tallies.map(bar)),
    h(
      "div.axis",
      Array.from({ length: LABELS }, (_, n) =>
        h("span", label(since + ((until - since) * n) / LABELS)),
      ),
    ),
  );
}
