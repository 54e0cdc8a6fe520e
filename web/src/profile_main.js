// The page of `proflens html` and `proflens diff --html`.

import { flameColors, legendOf } from "./colors.js";
import { detailTabs } from "./details.js";
import { button, el, noteList, picker, themeButton } from "./dom.js";
import { Flame, lineage } from "./flame.js";
import { formatWeight } from "./format.js";
import { functionTable } from "./functions.js";
import { Model } from "./model.js";
import { start } from "./payload.js";
import { Timeline } from "./timeline.js";
import { Tree } from "./tree.js";
import { fragmentOf, parseView } from "./view.js";

/** @import { ProfileData } from "./types.js" */
/** @import { View } from "./view.js" */

const KEYS = "Click or Enter zooms · Esc resets · / searches · r reverses";

/**
 * @param {Model} model
 * @param {(change: Partial<View>) => void} update
 * @param {() => void} redraw
 */
function toolbar(model, update, redraw) {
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
    total.textContent = `${formatWeight(weights.total, weights.series)} · ${weights.series.name}`;
    total.title = `${weights.total}`;
  };
  const heading = el("h1", { title }, title);
  const controls = [matched, search, event, thread, colors, reverse, reset, themeButton(redraw)];
  return { element: el("header", { id: "toolbar" }, heading, total, ...controls), render };
}

/** @param {Model} model */
function buildProfilePage(model) {
  /** @param {Partial<View>} change */
  const update = (change) => {
    model.view = { ...model.view, ...change };
    render();
    // Back undoes a zoom or a selection, but not each letter of a search.
    const isStep = "zoom" in change || "range" in change;
    history[isStep ? "pushState" : "replaceState"](null, "", fragmentOf(model.view, model.data));
  };
  const render = () => {
    bar.render();
    timeline?.show(model.activity(), model.view.range);
    functions.render();
    details.render();
    legend.replaceChildren(...legendOf(model));
    flame.show({
      explorer: model.flame().explorer,
      zoomed: model.zoomed(),
      matches: model.matches(),
      chosen: model.view.routine || -1,
      color: flameColors(model),
    });
  };

  const { time, notes } = model.data;
  const bar = toolbar(model, update, render);
  const timeline = time && new Timeline(time, (range) => update({ range }));
  const functions = functionTable(model, update);
  const details = detailTabs(model, update);
  const legend = el("span", { id: "legend" });
  const flame = new Flame({
    label: (branch) => model.label(branch.routine),
    describe: (branch) => model.describe(branch),
    zoom: (branch) => {
      const zoom = lineage(branch).map(({ routine }) => routine);
      update({ zoom: zoom.slice(1), routine: branch.routine });
    },
  });
  document.body.replaceChildren(
    bar.element,
    timeline?.element ?? "",
    flame.element,
    el("div", { id: "caption" }, flame.status, el("span", { id: "keys" }, KEYS), legend),
    el("main", {}, functions.element, details.element),
    noteList(notes),
    flame.tooltip,
  );
  document.body.className = "profile";
  addEventListener("popstate", () => {
    model.view = parseView(location.hash, model.data);
    render();
  });
  render();
}

start(({ data, numbers }) => {
  buildProfilePage(new Model(new Tree(/** @type {ProfileData} */ (data), numbers)));
});
