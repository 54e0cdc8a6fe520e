// The page of `proflens cover --html`.

import { curveChart } from "./draw/curve.js";
import { el } from "./draw/dom.js";
import { notesPanel } from "./draw/notes.js";
import { plainTable } from "./draw/plain_table.js";
import { start } from "./draw/start.js";
import { themeButton } from "./draw/theme.js";
import { counted, formatPercent } from "./state/format.js";

/** @import { CoverData, CoverSection, TableData } from "./state/types.js" */

/**
 * One row a benchmark, and one column a group.
 * @param {TableData} pairs
 * @returns {TableData}
 */
function crossed({ rows }) {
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
  return { columns, rows: [...byBenchmark.values()] };
}

/** @param {CoverSection} section */
function extentOf({ name, table, unlisted, unlistedPercent }) {
  const rows = counted(table.rows.length, "row");
  if (unlisted === 0) return `${rows}.`;
  const share = `${name === "gaps" ? "gaps of " : ""}${formatPercent(unlistedPercent)}`;
  return `${rows}. Left out: ${counted(unlisted, "function")}, with ${share} of the fleet's weight; --limit 0 lists all.`;
}

/** @param {CoverData} data */
function buildCoverPage({ title, summary, notes, sections }) {
  const sorts = new URLSearchParams(location.hash.slice(1));
  const byName = Object.fromEntries(sections.map((section) => [section.name, section]));
  byName.benchmark_groups.table = crossed(byName.benchmark_groups.table);
  byName.groups.table.rows.sort((a, b) => `${b.set}`.localeCompare(`${a.set}`));
  const shown = sections.filter(({ table }) => table.rows.length > 0);
  const elements = shown.map((section) => {
    const { name, title, meaning, table } = section;
    const content = plainTable(title, table, sorts.get(name) ?? "", (sort) => {
      sorts.set(name, sort);
      history.replaceState(null, "", `#${sorts}`);
    });
    return el(
      "section",
      { id: `${name}-table` },
      el("h2", {}, title),
      el("p", { class: "extent" }, `${extentOf(section)} ${meaning}`),
      el("div", {}, name === "curve" ? curveChart(table, byName.selection.table) : "", content),
    );
  });
  const figures = el("div", { id: "summary" }, ...summary.map((line) => el("p", {}, line)));
  const main = el("main", {}, ...elements);
  if (shown[0]?.name === "selection") elements[0].firstElementChild?.after(figures);
  else main.prepend(figures);
  const theme = themeButton(() => {});
  document.body.className = "cover";
  document.body.replaceChildren(
    el("header", { id: "toolbar" }, el("h1", { title }, title), theme),
    notesPanel(notes),
    main,
  );
}

start(({ data }) => buildCoverPage(/** @type {CoverData} */ (data)));
