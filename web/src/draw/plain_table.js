// A table that the program computed.

import { formatNumber } from "../state/format.js";
import { baseName, Namesakes } from "../state/names.js";
import { el } from "./dom.js";
import { nameElement } from "./name.js";
import { numberCell, percentCell, Table, textCell } from "./table.js";

/** @import { Cell, Named, TableData } from "../state/types.js" */
/** @typedef {import("./table.js").Column<Record<string, Cell>>} Column */

/**
 * Names are told apart across the columns too, since a near miss is two that look alike.
 * @param {TableData["columns"]} columns
 * @param {TableData["rows"]} rows
 * @returns {Column[]}
 */
function functionColumns(columns, rows) {
  /** @type {(row: Record<string, Cell>, key: string) => Named} */
  const named = (row, key) => ({
    .../** @type {Named} */ (row[key]),
    file: `${row[key.replace("function", "file")] ?? ""}`,
  });
  const namesakes = new Namesakes(columns.flatMap(({ key }) => rows.map((row) => named(row, key))));
  return columns.map(({ key, heading }) => ({
    key,
    heading,
    type: "text",
    value: (row) => named(row, key).name,
    cell: (row) => el("td", { class: "function" }, nameElement(named(row, key), namesakes)),
  }));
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
      if (key.endsWith("file"))
        return el("td", { class: "text", title: `${value}` }, baseName(`${value}`));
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
    ...functionColumns(functions, rows),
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
