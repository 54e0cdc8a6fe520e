// The Calls tab: a tree of the chosen function's callers, and one of its callees.

import { formatPercent, formatWeight } from "../state/format.js";
import { AT_LEAST } from "../state/wording.js";
import { el, remark, withBar } from "./dom.js";
import { nameElement } from "./name.js";

/** @import { Toward } from "../state/branches.js" */
/** @import { Call } from "../state/calls.js" */
/** @import { Model } from "../state/model.js" */
/** @import { Update } from "../state/view.js" */

/**
 * @typedef {object} Item a row: a call, or else those that are not listed yet
 * @property {number} level
 * @property {Call} [call]
 * @property {Call[]} [rest]
 */

const CALLS_AT_ONCE = 20;
// Looking ahead from a call in more places would be slow, and it nearly always has children.
const PLACES_TO_LOOK_AHEAD = 400;

/** Rows lie side by side in the document, and know their levels. */
class CallTree {
  /**
   * @param {Model} model
   * @param {Update} update
   * @param {Toward} toward
   * @param {Call[]} calls
   */
  constructor(model, update, toward, calls) {
    this.model = model;
    this.update = update;
    this.toward = toward;
    /** @type {WeakMap<Element, Item>} */
    this.items = new WeakMap();
    // Few at first, so that callers and callees are both in sight.
    const rows = this.rowsOf(calls, 1, Math.max(3, Math.floor(innerHeight / 170)));
    rows[0].tabIndex = 0;
    this.element = el("div", { id: toward, role: "tree", "aria-label": toward }, ...rows);
    this.element.addEventListener("keydown", (event) => this.press(event));
    this.element.addEventListener("click", (event) => {
      const target = /** @type {Element} */ (event.target);
      const row = target.closest("[role=treeitem]");
      if (!row) return;
      this.focus(row);
      if (target.matches(".toggle")) this.toggle(row);
      else if (event.detail <= 1) this.activate(row);
    });
  }

  /**
   * @param {Call[]} calls
   * @param {number} level
   * @param {number} most
   */
  rowsOf(calls, level, most = CALLS_AT_ONCE) {
    const count = calls.length <= most + 1 ? calls.length : most;
    const rows = calls.slice(0, count).map((call) => this.callRow(call, level));
    const rest = calls.slice(count);
    if (rest.length === 0) return rows;
    const more = el("span", { class: "others" }, `${rest.length} more`);
    return [
      ...rows,
      this.row(
        { level, rest },
        ["", ""].map(() => el("span", { class: "number" })),
        more,
      ),
    ];
  }

  /**
   * @param {Call} call
   * @param {number} level
   */
  callRow(call, level) {
    const { model } = this;
    const bound = model.data.pruned ? AT_LEAST : "";
    /** @param {number} weight */
    const amount = (weight) =>
      el("span", { class: "number" }, bound + formatWeight(weight, model.weights().unit));
    const percent = model.percent(call.weight);
    const { before, after } = model.sides(call);
    const figures = model.changes
      ? [amount(before), amount(after)]
      : [
          withBar(el("span", { class: "number" }, bound + formatPercent(percent)), percent),
          amount(call.weight),
        ];
    const name = nameElement(model.data.routines[call.routine], model.namesakes);
    const row = this.row({ level, call }, figures, name);
    if (call.places.length > PLACES_TO_LOOK_AHEAD || this.below(call).length > 0) {
      row.setAttribute("aria-expanded", "false");
    }
    return row;
  }

  /**
   * @param {Item} item
   * @param {HTMLElement[]} figures
   * @param {HTMLElement} name
   */
  row(item, figures, name) {
    const attributes = { role: "treeitem", tabindex: "-1", "aria-level": `${item.level}` };
    const toggle = el("span", { class: "toggle", "aria-hidden": "true" });
    const row = el("div", attributes, ...figures, el("span", { class: "call" }, toggle, name));
    row.style.setProperty("--level", `${item.level - 1}`);
    this.items.set(row, item);
    return row;
  }

  /** @param {Call} call */
  below(call) {
    return this.model.calls().next(call, this.toward);
  }

  /** @param {Element | null} row */
  levelOf(row) {
    return (row && this.items.get(row)?.level) ?? 0;
  }

  /** @param {Element | null | undefined} row */
  focus(row) {
    if (!(row instanceof HTMLElement)) return;
    this.element.querySelector('[tabindex="0"]')?.setAttribute("tabindex", "-1");
    row.tabIndex = 0;
    row.focus();
  }

  /** @param {Element} row */
  toggle(row) {
    const { call, level = 0 } = this.items.get(row) ?? {};
    const state = row.getAttribute("aria-expanded");
    if (!call || state === null) return;
    row.setAttribute("aria-expanded", `${state === "false"}`);
    while (this.levelOf(row.nextElementSibling) > level) row.nextElementSibling?.remove();
    if (state === "false") row.after(...this.rowsOf(this.below(call), level + 1));
    if (this.below(call).length === 0) row.removeAttribute("aria-expanded");
  }

  /** @param {Element} row */
  activate(row) {
    const { call, rest = [], level = 0 } = this.items.get(row) ?? {};
    if (call) return this.update({ routine: call.routine, host: 0 });
    const rows = this.rowsOf(rest, level);
    row.replaceWith(...rows);
    this.focus(rows[0]);
  }

  /** @param {Element} row */
  parentOf(row) {
    let above = row.previousElementSibling;
    while (above && this.levelOf(above) >= this.levelOf(row)) above = above.previousElementSibling;
    return above;
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    const row = /** @type {Element} */ (event.target);
    const isOpen = row.getAttribute("aria-expanded") === "true";
    /** @type {Record<string, () => void>} */
    const actions = {
      ArrowDown: () => this.focus(row.nextElementSibling),
      ArrowUp: () => this.focus(row.previousElementSibling),
      ArrowRight: () => (isOpen ? this.focus(row.nextElementSibling) : this.toggle(row)),
      ArrowLeft: () => (isOpen ? this.toggle(row) : this.focus(this.parentOf(row))),
      Home: () => this.focus(this.element.firstElementChild),
      End: () => this.focus(this.element.lastElementChild),
      Enter: () => this.activate(row),
    };
    if (event.altKey || !(event.key in actions)) return;
    event.preventDefault();
    actions[event.key]();
  }
}

/**
 * @param {Model} model
 * @param {Update} update
 */
export function callsPanel(model, update) {
  if (model.chosen() === 0) return remark("Choose a function, or click a box of the graph.");
  const { unit, total } = model.weights();
  const of = unit.dimension === "share" ? "% " : "";
  const units = model.changes ? [`${of}before`, `${of}after`] : ["% of total", "weight"];
  /** @type {(toward: Toward, heading: string) => HTMLElement} */
  const side = (toward, heading) => {
    const calls = model.calls().first(toward);
    const head = el(
      "header",
      {},
      ...units.map((text) => el("small", { class: "number" }, text)),
      el("h3", {}, heading),
    );
    const tree =
      calls.length > 0 ? new CallTree(model, update, toward, calls).element : remark("None");
    return el("div", {}, head, tree);
  };
  const panel = el(
    "div",
    { id: "calls", class: "scroller" },
    side("callers", "Callers"),
    side("callees", "Callees"),
  );
  const digits = Math.max(8, formatWeight(total, unit).length) + (model.data.pruned ? 2 : 0);
  panel.style.setProperty("--digits", `${digits}`);
  return panel;
}
