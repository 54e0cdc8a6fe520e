// The page of `proflens cover --html`.

import { el, noteList, svg, themeButton } from "./dom.js";
import { formatPercent, roundStep } from "./format.js";
import { start } from "./payload.js";
import { plainTable } from "./table.js";

/** @import { TableData } from "./types.js" */

/**
 * @typedef {object} CoverData
 * @property {string} title
 * @property {string} summary
 * @property {string[]} notes
 * @property {Record<string, TableData>} tables by their names in `cover --table`
 */

const PLOT = { left: 48, right: 585, top: 14, bottom: 250 };

/**
 * @param {TableData} curve
 * @param {TableData} selection
 */
function curveChart({ rows }, selection) {
  /** @param {unknown} count */
  const x = (count) => PLOT.left + ((PLOT.right - PLOT.left) * Number(count)) / rows.length;
  const step = Math.min(25, roundStep(Math.max(1, Number(rows.at(-1)?.overlap_percent) / 4)));
  /** @param {unknown} percent */
  const y = (percent) => PLOT.bottom - ((PLOT.bottom - PLOT.top) * Number(percent)) / (4 * step);
  const chart = svg("svg", { id: "curve", viewBox: "0 0 600 292", role: "img" });
  chart.ariaLabel = "The curve of the table beside it";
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

/**
 * One row a benchmark, and one column a group.
 * @param {TableData} pairs
 * @returns {TableData}
 */
function crossed({ title, rows }) {
  const inFleet = rows.filter((row) => Number(row.fleet_functions) > 0);
  const groups = [...new Set(inFleet.map((row) => `${row.group}`))];
  /** @type {Map<unknown, TableData["rows"][number]>} */
  const byBenchmark = new Map(inFleet.map(({ benchmark }) => [benchmark, { benchmark }]));
  for (const { benchmark, group, overlap_percent: percent } of inFleet) {
    Object.assign(byBenchmark.get(benchmark) ?? {}, { [`in ${group}`]: percent });
  }
  const columns = [
    { key: "benchmark", heading: "benchmark", percent: false },
    ...groups.map((group) => ({ key: `in ${group}`, heading: group, percent: true })),
  ];
  return { title, columns, rows: [...byBenchmark.values()], sortable: true };
}

/** @param {CoverData} data */
function buildCoverPage({ title, summary, notes, tables }) {
  const sorts = new URLSearchParams(location.hash.slice(1));
  tables.benchmark_groups = crossed(tables.benchmark_groups);
  tables.groups.rows.sort((a, b) => `${a.set}`.localeCompare(`${b.set}`));
  const sections = Object.entries(tables).flatMap(([name, table]) => {
    if (table.rows.length === 0) return [];
    const content = plainTable(table, sorts.get(name) ?? "", (sort) => {
      sorts.set(name, sort);
      history.replaceState(null, "", `#${sorts}`);
    });
    const chart = name === "curve" ? curveChart(table, tables.selection) : "";
    return el(
      "section",
      { id: `${name}-table` },
      el("h2", {}, table.title),
      el("div", {}, chart, content),
    );
  });
  const theme = themeButton(() => {});
  document.body.className = "cover";
  document.body.replaceChildren(
    el("header", { id: "toolbar" }, el("h1", {}, title), el("span", { id: "total" }), theme),
    el("main", {}, el("p", { id: "summary" }, summary), ...sections),
    noteList(notes),
  );
}

start(({ data }) => buildCoverPage(/** @type {CoverData} */ (data)));
