// The Groups tab.

import { formatPercent, formatWeight } from "../state/format.js";
import { AT_LEAST } from "../state/wording.js";
import { el, remark, swatch } from "./dom.js";
import { headingParts, numberCell } from "./table.js";

/** @param {import("../state/model.js").Model} model */
export function groupsPanel(model) {
  const { groups, callers, listing, pruned, inlines } = model.data;
  const { self, inclusive } = model.weights().byGroup();
  const hasInclusive = callers && !listing;
  const bound = pruned && !model.weights().isWhole ? AT_LEAST : "";
  const order = [...groups.keys()].filter((id) => inclusive[id]).sort((a, b) => self[b] - self[a]);
  const rows = order.map((id) => {
    const { name, shades } = groups[id];
    const bar = swatch(shades[0]);
    bar.style.width = `${model.percent(self[id])}%`;
    return el(
      "tr",
      {},
      el("td", { class: "chart" }, name, el("div", {}, bar)),
      numberCell(formatPercent(model.percent(self[id]))),
      numberCell(formatWeight(self[id], model.weights().unit), self[id]),
      hasInclusive ? numberCell(bound + formatPercent(model.percent(inclusive[id]))) : "",
    );
  });
  const headings = [
    ["Self", "% of total"],
    ["Self", "weight"],
    ...(hasInclusive ? [["Inclusive", "% of total"]] : []),
  ].map(([heading, unit]) => el("th", { class: "number" }, ...headingParts(heading, unit)));
  const head = el("thead", {}, el("tr", {}, el("th", {}, "Group"), ...headings));
  const table = el("table", {}, head, el("tbody", {}, ...rows));
  const attributes = {
    id: "groups",
    class: "scroller",
    tabindex: "0",
    role: "group",
    "aria-label": "Groups",
  };
  const caveat = inlines
    ? remark("Inlined functions count by their own names, as in `groups --inline`.")
    : "";
  return el("div", { id: "listing" }, el("header", {}, caveat), el("div", attributes, table));
}
