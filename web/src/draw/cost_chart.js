// Costs by day, as stacked bars or as lines, with a table that is also the legend.

import { dayText, meanOf } from "../state/fleet.js";
import { formatWeight, roundStep } from "../state/format.js";
import { el, remark, svg, swatch } from "./dom.js";

/** @import { CostSeries } from "../state/fleet.js" */
/** @import { Unit } from "../state/types.js" */

const PLOT = { left: 84, right: 712, top: 12, bottom: 216 };
// Paul Tol's "muted" scheme, which stays distinct with colour blindness. Grey is for the rest.
const COLORS = [
  "#4477aa",
  "#cc6677",
  "#ddcc77",
  "#117733",
  "#88ccee",
  "#aa4499",
  "#44aa99",
  "#999933",
  "#999999",
];
const MOST_DAY_LABELS = 7;

/** @param {CostSeries[]} all */
function withRestJoined(all) {
  if (all.length <= COLORS.length) return all;
  const rest = all.slice(COLORS.length - 1);
  const costs = rest[0].costs.map((_, day) =>
    rest.reduce((sum, each) => sum + (each.costs[day] ?? 0), 0),
  );
  return [...all.slice(0, COLORS.length - 1), { name: `${rest.length} more`, costs }];
}

/**
 * @param {number[]} days
 * @param {CostSeries[]} all
 * @param {Unit} unit
 * @param {string} noun
 */
function legendTable(days, all, unit, noun) {
  /** @param {number | null | undefined} cost */
  const cell = (cost) =>
    el("td", { class: "number" }, typeof cost === "number" ? formatWeight(cost, unit) : "");
  const headings = ["average", dayText(days[0]), dayText(days[days.length - 1])];
  const rows = all.map((series, at) =>
    el(
      "tr",
      {},
      el(
        "td",
        { class: "text", title: series.name },
        swatch(COLORS[Math.min(at, COLORS.length - 1)]),
        ` ${series.name}`,
      ),
      ...[meanOf(series), series.costs[0], series.costs.at(-1)].map(cell),
    ),
  );
  const head = el(
    "tr",
    {},
    el("th", {}, noun),
    ...headings.map((text) => el("th", { class: "number" }, text)),
  );
  return el(
    "div",
    { class: "scroller", tabindex: "0" },
    el("table", {}, el("thead", {}, head), el("tbody", {}, ...rows)),
  );
}

/**
 * @param {number[]} days
 * @param {CostSeries[]} all
 * @param {{unit: Unit, noun: string, stacked: boolean}} style
 */
export function costChart(days, all, { unit, noun, stacked }) {
  if (all.length === 0) return remark("It has no cost of this kind.");
  const drawn = withRestJoined(all);
  const heights = days.map((_, at) => {
    const costs = drawn.map((series) => series.costs[at] ?? 0);
    return stacked ? costs.reduce((sum, cost) => sum + cost) : Math.max(...costs);
  });
  const step = roundStep(Math.max(...heights) / 5);
  const steps = Math.ceil(Math.max(...heights) / step);
  const slot = (PLOT.right - PLOT.left) / (days[days.length - 1] - days[0] + 1);
  /** @param {number} at */
  const x = (at) => PLOT.left + slot * (days[at] - days[0] + 0.5);
  /** @param {number} cost */
  const y = (cost) => PLOT.bottom - ((PLOT.bottom - PLOT.top) * cost) / (steps * step);
  const chart = svg("svg", { class: "chart", viewBox: "0 0 750 240", role: "img" });
  chart.setAttribute("aria-label", `Cost by ${noun} and day; the table beside it has figures`);
  for (let line = 0; line <= steps; line++) {
    chart.append(
      svg("path", { class: "grid", d: `M${PLOT.left} ${y(line * step)}H${PLOT.right}` }),
      svg(
        "text",
        { x: PLOT.left - 6, y: y(line * step) + 4, "text-anchor": "end" },
        formatWeight(line * step, unit),
      ),
    );
  }
  let labelled = -Infinity;
  days.forEach((day, at) => {
    if (x(at) - labelled < (PLOT.right - PLOT.left) / MOST_DAY_LABELS - 1) return;
    labelled = x(at);
    chart.append(
      svg("text", { x: x(at), y: PLOT.bottom + 17, "text-anchor": "middle" }, dayText(day)),
    );
  });
  const below = days.map(() => 0);
  drawn.forEach(({ name, costs }, place) => {
    const known = costs.flatMap((cost, at) => (cost === null ? [] : [{ cost, at }]));
    const fill = COLORS[place];
    if (!stacked) {
      chart.append(
        svg("polyline", {
          points: known.map(({ cost, at }) => `${x(at)},${y(cost)}`).join(" "),
          stroke: fill,
        }),
      );
    }
    for (const { cost, at } of known) {
      const title = svg("title", {}, `${name}, ${dayText(days[at])}: ${formatWeight(cost, unit)}`);
      below[at] += cost;
      const bar = {
        x: x(at) - 0.42 * slot,
        y: y(below[at]),
        width: 0.84 * slot,
        height: y(0) - y(cost),
        fill,
      };
      const dot = { cx: x(at), cy: y(cost), r: Math.min(4, 1 + slot / 4), fill };
      chart.append(stacked ? svg("rect", bar, title) : svg("circle", dot, title));
    }
  });
  return el("div", { class: "costs" }, chart, legendTable(days, all, unit, noun));
}
