// The table of a profile's functions.

import { derived } from "../state/derived.js";
import { formatWeight } from "../state/format.js";
import { AT_LEAST } from "../state/wording.js";
import { el } from "./dom.js";
import { nameElement } from "./name.js";
import { RoutineTable } from "./routine_table.js";
import { numberCell, percentCell, textCell } from "./table.js";

/** @import { Model } from "../state/model.js" */
/** @typedef {import("./table.js").Column<number>} Column */

/**
 * @param {Model} model
 * @param {"self" | "inclusive"} key
 * @param {string} heading
 * @returns {Column[]}
 */
function weightColumns(model, key, heading) {
  /** @param {number} routine */
  const value = (routine) => model.byRoutine()[key][routine];
  const bound = () =>
    key === "inclusive" && model.data.pruned && !model.weights().isWhole ? AT_LEAST : "";
  /** @param {number} routine */
  const amountCell = (routine) => {
    const cell = numberCell(
      bound() + formatWeight(value(routine), model.weights().unit),
      value(routine),
    );
    cell.classList.add("amount");
    return cell;
  };
  /** @param {number} routine */
  const shareCell = (routine) => {
    const cell = percentCell(model.percent(value(routine)), bound());
    cell.classList.add(key);
    return cell;
  };
  return [
    { key, heading, unit: "% of total", type: "number", value, cell: shareCell },
    { key: `${key}Amount`, heading, unit: "weight", type: "number", value, cell: amountCell },
  ];
}

/**
 * @param {Model} model
 * @param {import("../state/view.js").Update} update
 */
export function functionTable(model, update) {
  const { routines, callers, self } = model.data;
  /** @param {number} routine */
  const moduleOf = (routine) => routines[routine].module ?? "";
  /** @type {Column} */
  const modules = {
    key: "module",
    heading: "Module",
    type: "text",
    value: moduleOf,
    cell: (id) => textCell(moduleOf(id)),
  };
  const rows = derived(
    () => [model.weights()],
    () => {
      const { self, inclusive } = model.byRoutine();
      return [...routines.keys()].filter((id) => id > 0 && (self[id] || inclusive[id]));
    },
  );
  const list = new RoutineTable(model, update, {
    title: "Functions",
    columns: (nameCell) => [
      ...(self ? weightColumns(model, "self", "Self") : []),
      ...(callers ? weightColumns(model, "inclusive", "Inclusive") : []),
      {
        key: "name",
        heading: "Function",
        type: "text",
        value: (id) => routines[id].name,
        cell: (id) => nameCell(id, nameElement(routines[id], model.namesakes)),
      },
      ...(routines.some(({ module }) => module) ? [modules] : []),
    ],
    rows,
    defaultSort: () => (self ? "self" : "inclusive"),
    passes: (id) => model.matches()?.[id] !== 0,
    routineOf: (id) => id,
  });
  const element = el("section", { id: "list", "aria-label": "Functions" }, list.table.element);
  return { element, list, render: () => list.render() };
}
