// Sortable tables that add rows as they scroll, so that a long one costs no more than a short one.

import { button, el, withBar } from "./dom.js";
import { formatAmount, formatPercent } from "./format.js";

/** @import { Cell, TableData } from "./types.js" */

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} key
 * @property {string} heading
 * @property {"number" | "text"} type numbers sort with the largest first
 * @property {(row: Row) => Cell} value
 * @property {(row: Row) => HTMLTableCellElement} cell
 */

const FEWEST_ROWS = 18;
const LEAST_ROW_PIXELS = 20;

/** @template Row */
export class Table {
  /**
   * @param {string} label
   * @param {Column<Row>[]} columns
   * @param {((sort: string) => void) | null} resort gets a column's key, after "-" to flip it
   */
  constructor(label, columns, resort) {
    this.columns = columns;
    this.sort = "";
    /** @type {Row[]} */
    this.sorted = [];
    /** @type {Row[]} those that pass the filter */
    this.rows = [];
    this.headings = columns.map(({ key, heading, type }) => {
      const press = () => resort?.(this.sort === key ? `-${key}` : key);
      return el(
        "th",
        { class: type, "data-key": key },
        resort ? button({}, press, heading) : heading,
      );
    });
    this.body = el("tbody");
    const head = el("thead", {}, el("tr", {}, ...this.headings));
    const table = el("table", { "aria-label": label }, head, this.body);
    this.element = el("div", { class: "scroller" }, table);
    this.element.addEventListener("scroll", () => {
      const { scrollTop, scrollHeight, clientHeight } = this.element;
      if (scrollTop + 2 * clientHeight > scrollHeight)
        this.extendTo(this.body.rows.length + this.rowsAtOnce);
    });
    this.rowsAtOnce = FEWEST_ROWS;
    new ResizeObserver(([{ contentRect }]) => {
      this.rowsAtOnce = Math.max(FEWEST_ROWS, Math.ceil(contentRect.height / LEAST_ROW_PIXELS));
      this.extendTo(this.rowsAtOnce);
    }).observe(this.element);
  }

  /**
   * @param {Row[]} rows
   * @param {string} sort
   */
  order(rows, sort) {
    const flipped = sort.startsWith("-");
    const column = this.columns.find(({ key }) => key === sort.slice(Number(flipped)));
    const ascending = (column?.type === "text") !== flipped;
    this.sort = sort;
    this.sorted = rows;
    if (column) {
      const keyed = rows.map((row) => ({ row, key: column.value(row) ?? -Infinity }));
      keyed.sort((a, b) => (a.key === b.key ? 0 : a.key < b.key === ascending ? -1 : 1));
      this.sorted = keyed.map(({ row }) => row);
    }
    this.headings.forEach((heading, index) => {
      const order = ascending ? "ascending" : "descending";
      heading.setAttribute("aria-sort", this.columns[index] === column ? order : "none");
    });
  }

  /** @param {(row: Row) => boolean} passes */
  show(passes = () => true) {
    this.rows = this.sorted.filter(passes);
    this.element.scrollTop = 0;
    this.body.replaceChildren();
    this.extendTo(this.rowsAtOnce);
  }

  /** @param {number} count */
  extendTo(count) {
    for (const row of this.rows.slice(this.body.rows.length, count)) {
      this.body.append(el("tr", {}, ...this.columns.map((column) => column.cell(row))));
    }
  }
}

/** @param {string} text */
export function textCell(text) {
  return el("td", { class: "text", title: text }, text);
}

/**
 * @param {string} text
 * @param {string} [exact]
 */
export function numberCell(text, exact = text) {
  return el("td", { class: "number", title: exact }, text);
}

/** @param {number} percent */
export function percentCell(percent) {
  return withBar(numberCell(formatPercent(percent)), percent);
}

/**
 * A table that the program computed, without the columns that have no heading or no content.
 * @param {TableData} data
 * @param {string} sort
 * @param {(sort: string) => void} sorted
 */
export function plainTable({ title, columns, rows, sortable }, sort = "", sorted = () => {}) {
  /** @type {Column<Record<string, Cell>>[]} */
  const described = columns
    .filter(({ key, heading }) => heading && rows.some((row) => (row[key] ?? "") !== ""))
    .map(({ key, heading, percent }) => {
      const isText = rows.some((row) => /^(?![-+]?\d)./.test(`${row[key] ?? ""}`));
      return {
        key,
        heading,
        type: isText ? "text" : "number",
        value: (row) => row[key],
        cell: ({ [key]: value }) => {
          if (typeof value !== "number") return (isText ? textCell : numberCell)(value ?? "");
          return percent ? percentCell(value) : numberCell(formatAmount(value), `${value}`);
        },
      };
    });
  /** @param {string} order */
  const resort = (order) => {
    table.order(rows, order);
    table.show();
    sorted(order);
  };
  const table = new Table(title, described, sortable ? resort : null);
  table.order(rows, sort);
  table.show();
  return table.element;
}
