// The table from which a function is chosen: that of a profile's functions, or of the changes.

import { derived } from "../state/derived.js";
import { button, el, remark } from "./dom.js";
import { Table } from "./table.js";

/** @import { Model } from "../state/model.js" */
/** @import { Update } from "../state/view.js" */

/**
 * @template Row
 * @typedef {object} RowSource
 * @property {string} title
 * @property {(nameCell: (row: Row, ...content: Node[]) => HTMLTableCellElement) => import("./table.js").Column<Row>[]} columns
 * @property {() => Row[]} rows the same array until they change
 * @property {() => string} defaultSort
 * @property {(row: Row) => boolean} passes the view's search and filter
 * @property {(row: Row) => number} routineOf 0 if it has none
 */

/** @template Row */
export class RoutineTable {
  /**
   * @param {Model} model
   * @param {Update} update
   * @param {RowSource<Row>} source
   */
  constructor(model, update, source) {
    this.model = model;
    this.update = update;
    this.source = source;
    const columns = source.columns((row, ...content) => this.nameCell(row, content));
    this.table = new Table(source.title, columns, (sort) => update({ sort }));
    this.table.element.id = "functions";
    this.none = remark("");
    this.table.element.append(this.none);
    this.table.body.addEventListener("keydown", (event) => this.press(event));

    const sort = () => {
      const isKnown = columns.some(({ key }) => key === model.view.sort.replace(/^-/, ""));
      return isKnown ? model.view.sort : source.defaultSort();
    };
    const order = derived(
      () => [source.rows(), sort()],
      () => this.table.order(source.rows(), sort()),
    );
    const listing = () => [model.view.sort, model.view.search, model.view.only];
    let listed = "";
    this.fill = derived(
      () => [source.rows(), ...listing()],
      () => {
        order();
        const previous = listed;
        listed = JSON.stringify(listing());
        this.table.show(source.passes, listed === previous);
        const hasAny = source.rows().length > 0;
        this.none.textContent = this.hasRows()
          ? ""
          : hasAny
            ? "No row matches."
            : "Nothing is selected.";
      },
    );
  }

  hasRows() {
    return this.table.rows.length > 0;
  }

  /**
   * @param {Row} row
   * @param {Node[]} content
   */
  nameCell(row, content) {
    const routine = this.source.routineOf(row);
    if (routine === 0) return el("td", { class: "function" }, el("div", {}, ...content));
    const choose = () => this.update({ routine, host: 0 });
    const name = button({ "data-routine": `${routine}` }, choose, ...content);
    this.mark(name);
    return el("td", { class: "function" }, name);
  }

  /**
   * Tab stops only at the chosen row, and at the first.
   * @param {HTMLElement} name
   */
  mark(name) {
    const isChosen = Number(name.dataset.routine) === this.model.chosen();
    if (name.getAttribute("aria-pressed") === `${isChosen}`) return;
    name.setAttribute("aria-pressed", `${isChosen}`);
    name.tabIndex = isChosen ? 0 : -1;
  }

  render() {
    this.fill();
    for (const name of this.table.body.querySelectorAll("button")) this.mark(name);
    this.table.body.querySelector("button")?.setAttribute("tabindex", "0");
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const row = /** @type {Element} */ (event.target).closest("tr");
    if (!step || !row) return;
    event.preventDefault();
    const index = row.sectionRowIndex + step;
    if (index in this.table.rows) this.choose(index)?.focus();
  }

  /**
   * Going from row to row is one step, however far.
   * @param {number} index
   */
  choose(index) {
    const routine = this.source.routineOf(this.table.rows[index]);
    if (routine > 0) this.update({ routine, host: 0 }, "rows");
    return this.table.reveal(index).querySelector("button");
  }

  /** The place of the chosen function among those that are listed, from 0 or else -1. */
  places() {
    const routines = this.table.rows.map(this.source.routineOf);
    const order = [...new Set(routines)].filter((routine) => routine > 0);
    return { routines, order, at: order.indexOf(this.model.view.routine) };
  }

  /**
   * Chooses the next or the previous function that is listed, and starts over after the last.
   * @param {1 | -1} step
   */
  chooseNext(step) {
    const { routines, order, at } = this.places();
    const next = order.at(at < 0 ? Math.min(step, 0) : (at + step) % order.length);
    if (next !== undefined) this.choose(routines.indexOf(next));
  }

  revealChosen() {
    const index = this.table.rows.findIndex(
      (row) => this.source.routineOf(row) === this.model.chosen(),
    );
    if (index > 0 && this.model.chosen() > 0) this.table.reveal(index);
  }
}
