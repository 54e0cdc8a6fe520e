// The chart of a coverage: overlap against the number of benchmarks.

import { formatPercent, roundStep } from "../state/format.js";
import { svg } from "./dom.js";

/** @import { TableData } from "../state/types.js" */

const PLOT = { left: 48, right: 585, top: 14, bottom: 250 };

/**
 * @param {TableData} curve
 * @param {TableData} selection
 */
export function curveChart({ rows }, selection) {
  /** @param {unknown} count */
  const x = (count) => PLOT.left + ((PLOT.right - PLOT.left) * Number(count)) / rows.length;
  const step = Math.min(25, roundStep(Math.max(1, Number(rows.at(-1)?.overlap_percent) / 4)));
  /** @param {unknown} percent */
  const y = (percent) => PLOT.bottom - ((PLOT.bottom - PLOT.top) * Number(percent)) / (4 * step);
  const chart = svg("svg", { id: "curve", viewBox: "0 0 600 292", role: "img" });
  chart.setAttribute("aria-label", "The curve of the table beside it");
  for (let percent = 0; percent <= 4 * step; percent += step) {
    chart.append(
      svg("path", { class: "grid", d: `M${PLOT.left} ${y(percent)}H${PLOT.right}` }),
      svg("text", { x: PLOT.left - 6, y: y(percent) + 4, "text-anchor": "end" }, `${percent}%`),
    );
  }
  for (let count = 0; count <= rows.length; count += roundStep(Math.max(1, rows.length / 10))) {
    chart.append(svg("text", { x: x(count), y: PLOT.bottom + 17 }, `${count}`));
  }
  const points = rows.map((row) => `${x(row.rank)},${y(row.overlap_percent)}`);
  const chosen = selection.rows.at(-1);
  const axis = `benchmarks, in greedy order${chosen ? "; the square is the selection" : ""}`;
  chart.append(
    svg("text", { x: x(rows.length / 2), y: PLOT.bottom + 36 }, axis),
    svg("polyline", { points: `${x(0)},${y(0)} ${points.join(" ")}` }),
  );
  if (chosen) {
    const corner = { x: x(chosen.rank) - 7, y: y(chosen.overlap_percent) - 7 };
    chart.append(svg("rect", { ...corner, width: 14, height: 14 }));
  }
  for (const { rank, benchmark, overlap_percent: percent } of rows) {
    const title = svg("title", {}, `${rank}: ${formatPercent(Number(percent))}, with ${benchmark}`);
    chart.append(
      svg("circle", { cx: x(rank), cy: y(percent), r: rows.length > 50 ? 2 : 4 }, title),
    );
  }
  return chart;
}
