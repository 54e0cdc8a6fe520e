// The tabs beside the table of functions.

import { Explorer } from "./branches.js";
import { button, el, swatch, withBar } from "./dom.js";
import { formatPercent, formatWeight, percentOf } from "./format.js";
import { routineButton } from "./functions.js";
import { numberCell, percentCell, plainTable, textCell } from "./table.js";
import { derived } from "./view.js";

/** @import { Branch, Toward } from "./branches.js" */
/** @import { Model } from "./model.js" */
/** @import { CodeLine } from "./types.js" */
/** @typedef {(change: Partial<import("./view.js").View>) => void} Update */

const BRANCHES_AT_ONCE = 16;

/** @param {string} text */
function remark(text) {
  return el("p", { class: "remark" }, text);
}

/**
 * @param {Model} model
 * @param {Explorer} explorer
 * @param {Branch[]} branches
 * @param {Update} update
 * @returns {HTMLElement}
 */
function branchList(model, explorer, branches, update) {
  const items = branches.slice(0, BRANCHES_AT_ONCE).map((branch) => {
    const percent = model.percent(branch.weight);
    const share = el(
      "span",
      { class: "number", title: `${branch.weight}` },
      formatPercent(percent),
    );
    const label = `${explorer.toward} of ${model.label(branch.routine)}`;
    const toggle = button(
      { class: "toggle", "aria-expanded": "false", "aria-label": label },
      () => {
        const below = item.querySelector("ul");
        toggle.ariaExpanded = `${!below}`;
        if (below) below.remove();
        else item.append(branchList(model, explorer, explorer.children(branch), update));
      },
    );
    // Looking ahead from a branch of many paths would be slow, and it nearly always has children.
    toggle.disabled = branch.members.length < 400 && explorer.children(branch).length === 0;
    const name = routineButton(model, branch.routine, update);
    const item = el("li", {}, el("div", {}, toggle, withBar(share, percent), name));
    return item;
  });
  const rest = branches.slice(BRANCHES_AT_ONCE);
  if (rest.length > 0) {
    const showRest = () => more.replaceWith(...branchList(model, explorer, rest, update).children);
    const more = el("li", {}, button({}, showRest, `${rest.length} more`));
    items.push(more);
  }
  return el("ul", {}, ...items);
}

/**
 * @param {Model} model
 * @param {Update} update
 */
function callsPanel(model, update) {
  const routine = model.chosen();
  const stacks = new Explorer(model.weights(), null, "callees").stacksWith(routine);
  /** @type {(toward: Toward, heading: string) => HTMLElement} */
  const side = (toward, heading) => {
    const explorer = new Explorer(model.weights(), null, toward);
    const top = model.data.listing ? explorer.listed(routine) : stacks.twin();
    const branches = routine === 0 ? [] : explorer.children(top);
    const list = branches.length ? branchList(model, explorer, branches, update) : remark("None");
    return el("div", { id: toward, class: "scroller" }, el("h3", {}, heading), list);
  };
  return el("div", { class: "pair" }, side("callers", "Callers"), side("callees", "Callees"));
}

/** @param {CodeLine[]} lines */
function codeTable(lines) {
  const instructions = lines.filter((line) => !line.source);
  const counted = instructions.length > 0 ? instructions : lines;
  const total = counted.reduce((sum, line) => sum + line.weight, 0);
  const peak = counted.reduce((best, line) => (line.weight > best.weight ? line : best));
  const rows = lines.map((line) => {
    const share = line.weight ? percentCell(percentOf(line.weight, total)) : numberCell("");
    const row = el("tr", {}, share, textCell(line.place), el("td", {}, line.text));
    row.classList.toggle("source", line.source && counted !== lines);
    row.classList.toggle("peak", line === peak);
    return row;
  });
  return el("table", { class: "code" }, el("tbody", {}, ...rows));
}

/**
 * @param {Model} model
 * @param {boolean} source
 */
function codePanel(model, source) {
  const code = model.data.code.find(
    ({ series, routine }) => series === model.view.event && routine === model.chosen(),
  );
  if (!code) return remark("The page has the code of the hottest functions only.");
  const lines = source ? code.source : code.instructions;
  if (lines.length === 0) return remark(code.problem || "No source lines are known for it.");
  const scope = model.weights().isWhole ? "" : "For all threads and the whole time.";
  const remarks = [code.problem, scope].filter(Boolean).map(remark);
  const attributes = { id: "code", class: "scroller", tabindex: "0" };
  return el("div", attributes, ...remarks, codeTable(lines));
}

/** @param {Model} model */
function groupsPanel(model) {
  const { groups, routines, callers, listing } = model.data;
  const groupOf = Int32Array.from(routines, ({ group }) => group);
  const { self, inclusive } = model.weights().byClass(groupOf, groups.length);
  const hasTotals = callers && !listing;
  const order = [...groups.keys()].filter((id) => inclusive[id]).sort((a, b) => self[b] - self[a]);
  const rows = order.map((id) => {
    const { name, shades } = groups[id];
    const bar = swatch(shades[0]);
    bar.style.width = `${model.percent(self[id])}%`;
    const amount = formatWeight(self[id], model.weights().series);
    const cells = [
      el("td", {}, name),
      numberCell(formatPercent(model.percent(self[id]))),
      numberCell(amount, `${self[id]}`),
      numberCell(hasTotals ? formatPercent(model.percent(inclusive[id])) : ""),
    ];
    return el("tr", {}, ...cells, el("td", { class: "chart" }, bar));
  });
  const headings = ["Self", "Weight", hasTotals ? "Total" : "", ""].map((heading) =>
    el("th", { class: "number" }, heading),
  );
  const head = el("thead", {}, el("tr", {}, el("th", {}, "Group"), ...headings));
  const table = el("table", {}, head, el("tbody", {}, ...rows));
  return el("div", { id: "groups", class: "scroller", tabindex: "0" }, table);
}

/**
 * @param {Model} model
 * @param {Update} update
 */
export function detailTabs(model, update) {
  const { tables, code, groups, callers } = model.data;
  const tabs = [
    ...tables.map((table) => ({ name: table.title, make: () => plainTable(table) })),
    callers && { name: "Calls", ofFunction: true, make: () => callsPanel(model, update) },
    code.length > 0 && { name: "Source", ofFunction: true, make: () => codePanel(model, true) },
    code.length > 0 && {
      name: "Instructions",
      ofFunction: true,
      make: () => codePanel(model, false),
    },
    groups.length > 0 && model.data.self && { name: "Groups", make: () => groupsPanel(model) },
  ].filter((tab) => tab !== false);
  const buttons = tabs.map(({ name }, tab) => button({ role: "tab" }, () => update({ tab }), name));
  const subject = el("h2", { id: "chosen" });
  const panel = el("div", { role: "tabpanel" });
  const list = el("nav", { role: "tablist" }, ...buttons);

  const render = derived(
    () => [model.weights(), model.chosen(), model.view.tab],
    () => {
      const shown = Math.min(model.view.tab, tabs.length - 1);
      const tab = tabs[shown];
      const hadFocus = panel.contains(document.activeElement);
      buttons.forEach((each, index) => (each.ariaSelected = `${index === shown}`));
      subject.title = "ofFunction" in tab ? model.data.routines[model.chosen()].name : "";
      subject.textContent = subject.title;
      const content = tab.make();
      panel.replaceChildren(content);
      if (hadFocus) buttons[shown].focus();
      const peak = /** @type {HTMLElement | null} */ (content.querySelector(".peak"));
      if (peak) content.scrollTop = peak.offsetTop - content.clientHeight / 2;
    },
  );
  return {
    element: el("section", { id: "details" }, el("header", {}, list, subject), panel),
    render,
  };
}
