// The line above the flame graph: what percentages are of, what the search matched, and the flags
// that make a command select the same.

import { flagsText, selectingFlags } from "../state/flags.js";
import { matchText, totalText } from "../state/wording.js";
import { el } from "./dom.js";

/** @param {import("../state/model.js").Model} model */
export function selectionLine(model) {
  const total = el("span", { id: "total" });
  const flags = el("code", { id: "flags", title: "The same selection, for the command line" });
  const matched = el("output", { id: "matched" });
  const place = el("span", { id: "match-place" });

  /**
   * @param {boolean} hasRows whether the table has a match
   * @param {{at: number, order: number[]} | null} places of the chosen function among the matches
   */
  const render = (hasRows, places) => {
    const { data, view } = model;
    const weights = model.weights();
    total.textContent = totalText(model);
    if (!model.zoomed().isReached)
      total.append(". The box that was zoomed to has none of these samples");
    const isChosen = !model.changes && (!weights.isWhole || view.event > 0);
    flags.textContent = isChosen ? flagsText(selectingFlags(data, view)) : "";
    matched.value = matchText(model, hasRows);
    matched.classList.toggle(
      "warning",
      Boolean(view.search) && !hasRows && !model.matches()?.includes(1),
    );
    const { at = -1, order = [] } = places ?? {};
    place.textContent =
      order.length === 0
        ? ""
        : at < 0
          ? `Enter: first of ${order.length}`
          : `${at + 1} of ${order.length}`;
  };
  const element = el(
    "div",
    { id: "selection" },
    total,
    flags,
    el("span", { id: "found" }, matched, place),
  );
  return { element, render };
}
