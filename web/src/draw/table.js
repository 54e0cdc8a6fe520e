// Sortable tables that add rows as they scroll, so that a long one costs no more than a short one.

import { formatPercent } from "../state/format.js";
import { button, el, keepingFocus, withBar } from "./dom.js";

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} key
 * @property {string} heading
 * @property {string} [unit] below the heading: what a percentage is of
 * @property {"number" | "text"} type numbers sort with the largest first
 * @property {(row: Row) => string | number | null} value null is last in either order
 * @property {(row: Row) => HTMLTableCellElement} cell
 */

const FEWEST_ROWS = 18;
const LEAST_ROW_PIXELS = 20;

/**
 * @param {string} heading
 * @param {string} [unit]
 */
export function headingParts(heading, unit) {
  return [el("span", {}, heading), ...(unit ? [" ", el("small", {}, unit)] : [])];
}

/** @template Row */
export class Table {
  /**
   * @param {string} label
   * @param {Column<Row>[]} columns
   * @param {(sort: string) => void} resort gets a column's key, after "-" to flip it
   */
  constructor(label, columns, resort) {
    this.columns = columns;
    this.sort = "";
    /** @type {Row[]} */
    this.sorted = [];
    /** @type {Row[]} those that pass the filter */
    this.rows = [];
    this.buttons = columns.map(({ key, heading, unit }) =>
      button({}, () => resort(this.sort === key ? `-${key}` : key), ...headingParts(heading, unit)),
    );
    this.headings = columns.map(({ key, type }, index) =>
      el("th", { class: type, "data-key": key }, this.buttons[index]),
    );
    this.body = el("tbody");
    const head = el("thead", {}, el("tr", {}, ...this.headings));
    const table = el("table", { "aria-label": label }, head, this.body);
    this.element = el("div", { class: "scroller" }, table);
    /** Where the reader has scrolled to. It outlasts a list that is too short for it. */
    this.wanted = { top: 0, rows: 0 };
    /** Where show() left it. */
    this.top = 0;
    this.element.addEventListener("scroll", () => {
      const { scrollTop, scrollHeight, clientHeight } = this.element;
      if (scrollTop + 2 * clientHeight > scrollHeight)
        this.extendTo(this.body.rows.length + this.rowsAtOnce);
      if (scrollTop !== this.top) this.wanted = { top: scrollTop, rows: this.body.rows.length };
      this.top = scrollTop;
    });
    this.rowsAtOnce = FEWEST_ROWS;
    new ResizeObserver(([{ contentRect }]) => {
      this.rowsAtOnce = Math.max(FEWEST_ROWS, Math.ceil(contentRect.height / LEAST_ROW_PIXELS));
      requestAnimationFrame(() => this.extendTo(this.rowsAtOnce));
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
      const keyed = rows.map((row) => ({ row, key: column.value(row) }));
      keyed.sort(({ key: a }, { key: b }) => {
        if (a === null || b === null) return Number(a === null) - Number(b === null);
        return a === b ? 0 : a < b === ascending ? -1 : 1;
      });
      this.sorted = keyed.map(({ row }) => row);
    }
    this.headings.forEach((heading, index) => {
      const order = ascending ? "ascending" : "descending";
      heading.setAttribute("aria-sort", this.columns[index] === column ? order : "none");
    });
  }

  /**
   * @param {(row: Row) => boolean} passes
   * @param {boolean} keepsScroll
   */
  show(passes = () => true, keepsScroll = false) {
    this.rows = this.sorted.filter(passes);
    if (!keepsScroll) this.wanted = { top: 0, rows: 0 };
    const refill = () => {
      this.body.replaceChildren();
      this.extendTo(Math.max(this.rowsAtOnce, this.wanted.rows));
    };
    keepingFocus(this.body, refill, this.buttons[0]);
    if (this.top === 0 && this.wanted.top === 0) return; // which spares a layout
    this.element.scrollTop = this.wanted.top;
    this.top = this.element.scrollTop;
  }

  /**
   * Scrolls to one of the rows that pass the filter.
   * @param {number} index
   */
  reveal(index) {
    this.extendTo(index + 1);
    this.body.rows[index].scrollIntoView({ block: "nearest" });
    return this.body.rows[index];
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
 * @param {number} [exact]
 */
export function numberCell(text, exact) {
  return el(
    "td",
    exact === undefined ? { class: "number" } : { class: "number", title: `${exact}` },
    text,
  );
}

/**
 * @param {number} percent
 * @param {string} bound a sign to put before it
 */
export function percentCell(percent, bound = "") {
  return withBar(numberCell(bound + formatPercent(percent)), percent);
}
