// A table that the program computed.

import { formatNumber } from "../state/format.js";
import { Namesakes } from "../state/names.js";
import { el } from "./dom.js";
import { nameElement } from "./name.js";
import { numberCell, percentCell, Table, textCell } from "./table.js";

/** @import { Cell, Named, TableData } from "../state/types.js" */
/** @typedef {import("./table.js").Column<Record<string, Cell>>} Column */

/**
 * @param {TableData["columns"][number]} column
 * @param {TableData["rows"]} rows
 * @returns {Column}
 */
function functionColumn({ key, heading }, rows) {
  /** @param {Record<string, Cell>} row */
  const named = (row) => /** @type {Named} */ (row[key]);
  for (const row of rows) named(row).file = `${row[key.replace("function", "file")] ?? ""}`;
  const namesakes = new Namesakes(rows.map(named));
  return {
    key,
    heading,
    type: "text",
    value: (row) => named(row).name,
    cell: (row) => el("td", { class: "function" }, nameElement(named(row), namesakes)),
  };
}

/**
 * @param {TableData["columns"][number]} column
 * @param {TableData["rows"]} rows
 * @returns {Column}
 */
function valueColumn({ key, heading, percent }, rows) {
  const isText = rows.some((row) => typeof row[key] === "string");
  return {
    key,
    heading,
    type: isText ? "text" : "number",
    value: (row) => /** @type {string | number | null} */ (row[key] ?? null),
    cell: ({ [key]: value }) => {
      if (typeof value !== "number") return (isText ? textCell : numberCell)(`${value ?? ""}`);
      return percent ? percentCell(value) : numberCell(formatNumber(value), value);
    },
  };
}

/**
 * Functions come first. Columns that have no heading or no content are left out.
 * @param {string} title
 * @param {TableData} data
 * @param {string} sort
 * @param {(sort: string) => void} sorted
 */
export function plainTable(title, { columns, rows }, sort, sorted) {
  const shown = columns.filter(
    ({ key, heading }) => heading && rows.some((row) => (row[key] ?? "") !== ""),
  );
  const functions = shown.filter(({ key }) => rows.some((row) => row[key] instanceof Object));
  const described = [
    ...functions.map((column) => functionColumn(column, rows)),
    ...shown
      .filter((column) => !functions.includes(column))
      .map((column) => valueColumn(column, rows)),
  ];
  /** @param {string} order */
  const resort = (order) => {
    table.order(rows, order);
    table.show();
    sorted(order);
  };
  const table = new Table(title, described, resort);
  table.order(rows, sort);
  table.show();
  return table.element;
}
