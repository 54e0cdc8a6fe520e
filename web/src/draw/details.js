// The tabs beside the table of functions.

import { derived } from "../state/derived.js";
import { callsPanel } from "./calls.js";
import { codePanel } from "./code.js";
import { button, el, keepingFocus, onKeys } from "./dom.js";
import { groupsPanel } from "./groups.js";
import { nameElement } from "./name.js";

/** @import { Model } from "../state/model.js" */
/** @import { Update } from "../state/view.js" */

/**
 * @typedef {object} Panel
 * @property {HTMLElement} element
 * @property {() => void} [step] goes to its next hot line
 *
 * @typedef {{name: string, ofFunction: boolean, make: () => Panel}} Tab
 */

/**
 * @param {Model} model
 * @param {Update} update
 * @returns {Tab[]}
 */
function tabsOf(model, update) {
  const { code, groups, callers, self, series } = model.data;
  const hasCode = code.length > 0;
  return [
    (callers || series[0].calls.length > 0) && {
      name: "Calls",
      ofFunction: true,
      make: () => ({ element: callsPanel(model, update) }),
    },
    hasCode && { name: "Source", ofFunction: true, make: () => codePanel(model, update, "source") },
    hasCode && {
      name: "Instructions",
      ofFunction: true,
      make: () => codePanel(model, update, "instructions"),
    },
    groups.length > 0 &&
      self && { name: "Groups", ofFunction: false, make: () => ({ element: groupsPanel(model) }) },
  ].filter((tab) => tab !== false);
}

/**
 * @param {Model} model
 * @param {Update} update
 */
export function detailTabs(model, update) {
  const tabs = tabsOf(model, update);
  const shownTab = () =>
    Math.max(
      0,
      tabs.findIndex(({ name }) => name === model.view.tab),
    );
  /** @type {(index: number, series?: string) => void} */
  const choose = (index, series) => update({ tab: index === 0 ? "" : tabs[index].name }, series);
  const buttons = tabs.map(({ name }, index) =>
    button({ role: "tab", "aria-controls": "panel" }, () => choose(index), name),
  );
  const list = el("div", { role: "tablist" }, ...buttons);
  list.addEventListener("keydown", ({ key, altKey }) => {
    const step = { ArrowRight: 1, ArrowLeft: tabs.length - 1 }[key];
    if (!step || altKey) return;
    choose((shownTab() + step) % tabs.length, "tabs");
    buttons[shownTab()].focus();
  });
  const subject = el("h2", { id: "chosen" });
  const holder = el("div", { id: "panel", role: "tabpanel" });
  const element = el(
    "section",
    { id: "details", "aria-label": "Details" },
    el("header", {}, list, subject),
    holder,
  );
  element.hidden = tabs.length === 0;
  /** @type {Panel | null} */
  let panel = null;
  onKeys({ n: () => panel?.step?.() });

  const render = derived(
    () => [
      model.weights(),
      tabs[shownTab()]?.ofFunction && model.chosen(),
      shownTab(),
      model.view.host,
    ],
    () => {
      if (tabs.length === 0) return;
      const { name, ofFunction, make } = tabs[shownTab()];
      buttons.forEach((each, index) => {
        each.setAttribute("aria-selected", `${index === shownTab()}`);
        each.tabIndex = index === shownTab() ? 0 : -1;
      });
      element.dataset.tab = name;
      holder.setAttribute("aria-label", name);
      const named = model.data.routines[model.chosen()];
      subject.replaceChildren(
        ofFunction && model.chosen() > 0 ? nameElement(named, model.namesakes) : "All functions",
      );
      const made = (panel = make());
      keepingFocus(holder, () => holder.replaceChildren(made.element), buttons[shownTab()]);
      made.step?.();
    },
  );
  return { element, render };
}
