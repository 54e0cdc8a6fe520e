// The table of functions.

import { button, el, withBar } from "./dom.js";
import { formatChange, formatWeight } from "./format.js";
import { numberCell, percentCell, Table, textCell } from "./table.js";
import { derived } from "./view.js";

/** @import { Model } from "./model.js" */
/** @import { Column } from "./table.js" */
/** @import { View } from "./view.js" */

/**
 * @param {Model} model
 * @param {number} routine
 * @param {(change: Partial<View>) => void} update
 */
export function routineButton(model, routine, update) {
  const title = model.data.routines[routine].name;
  const attributes = { class: "name", title, "data-routine": `${routine}` };
  // The scope is what gives way in a narrow column.
  const [, scope, own] = /^(.*::(?=.))?(.*)$/s.exec(model.label(routine)) ?? [];
  const parts = [el("span", { class: "scope" }, scope ?? ""), el("span", {}, own)];
  return button(attributes, () => update({ routine }), ...parts);
}

/**
 * @param {Model} model
 * @param {"self" | "inclusive"} key
 * @param {string} heading
 * @returns {Column<number>[]}
 */
function weightColumns(model, key, heading) {
  /** @param {number} routine */
  const value = (routine) => model.byRoutine()[key][routine];
  /** @param {number} routine */
  const change = (routine) =>
    model.changeOfTotal(value(routine), model.otherByRoutine()?.[key][routine] ?? 0);
  /** @param {number} routine */
  const changeCell = (routine) => {
    const cell = withBar(
      numberCell(formatChange(change(routine)), "in percent of the total before"),
      change(routine),
    );
    cell.classList.toggle("more", change(routine) > 0);
    return cell;
  };
  /** @param {number} routine */
  const amountCell = (routine) => {
    const cell = numberCell(
      formatWeight(value(routine), model.weights().series),
      `${value(routine)}`,
    );
    cell.classList.add("amount");
    return cell;
  };
  const second = model.compared
    ? { key: `${key}Change`, heading: `Δ ${heading}`, value: change, cell: changeCell }
    : { key: `${key}Amount`, heading: "Weight", value, cell: amountCell };
  return [
    { key, heading, type: "number", value, cell: (id) => percentCell(model.percent(value(id))) },
    { ...second, type: "number" },
  ];
}

/**
 * Tab stops only at the chosen row, and at the first.
 * @param {HTMLElement} name
 * @param {boolean} chosen
 */
function mark(name, chosen) {
  name.ariaPressed = `${chosen}`;
  name.tabIndex = chosen ? 0 : -1;
}

/**
 * @param {Model} model
 * @param {(change: Partial<View>) => void} update
 */
export function functionTable(model, update) {
  const { routines, callers } = model.data;
  /** @param {number} routine */
  const nameCell = (routine) => {
    const name = routineButton(model, routine, update);
    mark(name, routine === model.chosen());
    return el("td", { class: "text" }, name);
  };
  /** @type {Column<number>[]} */
  const columns = [
    ...(model.data.self ? weightColumns(model, "self", "Self") : []),
    ...(callers ? weightColumns(model, "inclusive", "Total") : []),
    {
      key: "name",
      heading: "Function",
      type: "text",
      value: (id) => routines[id].name,
      cell: nameCell,
    },
  ];
  if (routines.some(({ module }) => module !== "")) {
    /** @param {number} routine */
    const value = (routine) => routines[routine].module;
    columns.push({
      key: "module",
      heading: "Module",
      type: "text",
      value,
      cell: (id) => textCell(value(id)),
    });
  }
  const table = new Table("Functions", columns, (sort) => update({ sort }));
  table.element.id = "functions";
  table.body.addEventListener("keydown", (event) => {
    const row = /** @type {Element} */ (event.target).closest("tr");
    const next = { ArrowDown: row?.nextElementSibling, ArrowUp: row?.previousElementSibling };
    const name = next[/** @type {keyof next} */ (event.key)]?.querySelector("button");
    if (!name) return;
    event.preventDefault();
    name.focus();
    name.click();
  });

  const order = derived(
    () => [model.weights(), model.view.sort],
    () => {
      const { self, inclusive } = model.byRoutine();
      const other = model.otherByRoutine()?.inclusive;
      const rows = [...routines.keys()].filter(
        (id) => (self[id] || inclusive[id] || other?.[id]) && id > 0,
      );
      const heaviest = self[model.heaviest()] > 0 ? "self" : "inclusive";
      table.order(rows, model.view.sort || (model.compared ? "selfChange" : heaviest));
      return rows;
    },
  );
  const fill = derived(
    () => [order(), model.matches()],
    () => {
      const matches = model.matches();
      table.show((id) => !matches || matches[id] === 1);
    },
  );
  const render = () => {
    fill();
    for (const name of table.body.querySelectorAll("button")) {
      const pressed = `${Number(name.dataset.routine) === model.chosen()}`;
      if (name.ariaPressed !== pressed) mark(name, pressed === "true");
    }
    table.body.querySelector("button")?.setAttribute("tabindex", "0");
  };
  return { element: table.element, render };
}
