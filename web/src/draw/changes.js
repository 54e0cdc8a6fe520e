// The table of a comparison: all of `diff`'s rows.

import { deltaOf } from "../state/changes.js";
import { counted, formatPercent, formatWeight, percentOf, signed } from "../state/format.js";
import { baseName, Namesakes } from "../state/names.js";
import { el, picker, withBar } from "./dom.js";
import { nameElement } from "./name.js";
import { RoutineTable } from "./routine_table.js";
import { numberCell } from "./table.js";

/** @import { Changes } from "../state/changes.js" */
/** @import { Model } from "../state/model.js" */
/** @import { Change, ChangeRow } from "../state/types.js" */
/** @typedef {import("./table.js").Column<ChangeRow>} Column */

const SHORT_FIGURE_LETTERS = 8; // as in "123.45ms"; counts of cycles leave room for fewer columns

/**
 * @param {Changes} changes
 * @returns {Column[]}
 */
function figureColumns(changes) {
  const { unit, weight } = changes.comparison;
  const byShare = unit.dimension === "share";
  const other = weight === "self" ? "inclusive" : "self";
  /** @param {number} value */
  const amount = (value) => formatWeight(value, unit);
  /** @param {number} value */
  const distance = (value) => (byShare ? amount(value).slice(0, -1) : amount(value));
  /** @param {number} value */
  const delta = (value) => signed(distance(value));
  /** @param {number} value */
  const percent = (value) => signed(formatPercent(value));
  /**
   * @param {string[]} names its key, heading and unit
   * @param {(change: Change) => number | null} figure
   * @param {(value: number) => string} text
   * @returns {Column}
   */
  const column = ([key, heading, unit], figure, text, kind = weight) => {
    /** @param {ChangeRow} row */
    const value = ({ [kind]: change }) => change && figure(change);
    /** @param {ChangeRow} row */
    const cell = (row) => {
      const number = value(row);
      const element =
        number === null
          ? numberCell(key === "ofItself" ? "" : "?")
          : numberCell(text(number), number);
      element.classList.add(key);
      if (number === null || key !== "change") return element;
      element.classList.toggle("more", number > 0);
      return withBar(element, percentOf(number, changes.comparison.total.before));
    };
    return { key, heading, unit, type: "number", value, cell };
  };
  const [side, step] = byShare ? ["% of its total", "points"] : [weight, weight];
  /** @param {Change} change */
  const ofItself = (change) =>
    change.before === 0 ? null : percentOf(deltaOf(change), change.before);
  const ofTotal = column(
    ["ofTotal", "% of total", "before"],
    (c) => changes.percentOfTotal(c),
    percent,
  );
  return [
    column(["before", "Before", side], (change) => change.before, amount),
    column(["after", "After", side], (change) => change.after, amount),
    column(["change", "Change", step], deltaOf, delta),
    column(["margin", "Margin", byShare ? "± points" : "±"], (change) => change.margin, distance),
    ...(byShare ? [] : [ofTotal]),
    column(["ofItself", "% of itself", "before"], ofItself, percent),
    ...(changes.rows.some((row) => row[other])
      ? [column(["otherChange", "Change", other], deltaOf, delta, other)]
      : []),
  ];
}

/**
 * @param {ChangeRow} row
 * @param {Namesakes} namesakes
 */
function rowName(row, namesakes) {
  const marks = row.marks.map((mark) =>
    el("span", { class: `mark ${mark}` }, mark === "fails" ? "fails the gate" : mark),
  );
  if (row.line)
    marks.unshift(el("span", { class: "mark" }, `${baseName(row.file ?? "")}:${row.line}`));
  const name = nameElement(row, row.line ? undefined : namesakes);
  return marks.length > 0 ? [name, el("span", { class: "marks" }, ...marks)] : [name];
}

/**
 * @param {Model} model
 * @param {Changes} changes
 * @param {import("../state/view.js").Update} update
 */
export function changeTable(model, changes, update) {
  const { by, weight, total, unit } = changes.comparison;
  const namesakes = new Namesakes(changes.rows);
  const list = new RoutineTable(model, update, {
    title: "Changes",
    columns: (nameCell) => [
      {
        key: "name",
        heading: by[0].toUpperCase() + by.slice(1),
        type: "text",
        value: (row) => row.name,
        cell: (row) => nameCell(row, ...rowName(row, namesakes)),
      },
      ...figureColumns(changes),
    ],
    rows: () => changes.rows,
    defaultSort: () => changes.defaultSort,
    passes: (row) =>
      (changes.filters.get(model.view.only)?.(row) ?? true) && (model.search()?.finds(row) ?? true),
    routineOf: (row) => changes.routineOf(row),
  });
  const widest = formatWeight(Math.max(total.before, total.after), unit);
  list.table.element.classList.toggle("long-figures", widest.length > SHORT_FIGURE_LETTERS);
  const kinds = ["", ...changes.filters.keys()];
  const choices = [...changes.filters].map(
    ([kind, test]) => `${kind} (${changes.rows.filter(test).length})`,
  );
  const filter = picker("Rows", ["all", ...choices], (index) => update({ only: kinds[index] }));
  const count = el("span", { id: "row-count" });
  const header = el("header", {}, el("h2", {}, `Changes in ${weight} weight`), filter, count);
  const render = () => {
    list.render();
    filter.selectedIndex = Math.max(0, kinds.indexOf(model.view.only));
    count.textContent = `${list.table.rows.length} of ${counted(changes.rows.length, "row")}`;
  };
  const element = el(
    "section",
    { id: "list", "aria-label": "Changes" },
    header,
    list.table.element,
  );
  return { element, list, render };
}
