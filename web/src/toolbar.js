// The controls above the flame graph, and their keys.

import { button, el, picker, themeButton } from "./dom.js";
import { formatWeight } from "./format.js";

/** @import { Model } from "./model.js" */
/** @import { View } from "./view.js" */

/**
 * @param {Model} model
 * @param {(change: Partial<View>) => void} update
 * @param {() => void} redraw
 */
export function toolbar(model, update, redraw) {
  const { title, series, threads, groups } = model.data;
  const names = series.map(({ name }) => name);
  const event = picker(model.compared ? "Side" : "Event", names, (event) => update({ event }));
  const threadNames = threads.length > 1 ? ["All threads", ...threads] : [];
  const thread = picker("Thread", threadNames, (index) => update({ thread: index - 1 }));
  const colorings = model.compared || !groups.length ? [] : ["Colour by module", "Colour by group"];
  const colors = picker("Colours", colorings, (index) => update({ groupColors: index === 1 }));
  const flip = () => update({ reverse: !model.view.reverse, zoom: [] });
  const reverse = button({ title: "Start from the functions that were running" }, flip, "Reverse");
  const reset = button({}, () => update({ zoom: [] }), "Reset zoom");
  const search = el("input", {
    type: "search",
    placeholder: "Search (regex)",
    "aria-label": "Search",
  });
  search.addEventListener("input", () => update({ search: search.value }));
  const matched = el("output", { id: "matched" });
  const total = el("span", { id: "total" });

  addEventListener("keydown", (press) => {
    const typing =
      press.target instanceof HTMLInputElement || press.target instanceof HTMLSelectElement;
    if (typing || press.ctrlKey || press.metaKey || press.altKey) return;
    const actions = { "/": () => search.select(), r: flip, Escape: () => update({ zoom: [] }) };
    if (!(press.key in actions)) return;
    press.preventDefault();
    actions[/** @type {keyof actions} */ (press.key)]();
  });

  const render = () => {
    const { view } = model;
    const weights = model.weights();
    event.selectedIndex = view.event;
    thread.selectedIndex = view.thread + 1;
    colors.selectedIndex = Number(view.groupColors);
    reverse.ariaPressed = `${view.reverse}`;
    reset.disabled = view.zoom.length === 0;
    if (search.value !== view.search) search.value = view.search;
    matched.value = view.search ? `Matched ${model.amount(model.matchedWeight())}` : "";
    total.textContent = `${weights.series.name}: ${formatWeight(weights.total, weights.series)}`;
    total.title = `${weights.total}`;
  };
  const heading = el("h1", { title }, title);
  const controls = [matched, search, event, thread, colors, reverse, reset, themeButton(redraw)];
  return { element: el("header", { id: "toolbar" }, heading, total, ...controls), render };
}
