// The controls above the flame graph, and their keys.

import { button, el, onKeys, picker, setIdle } from "./dom.js";
import { themeButton } from "./theme.js";

/** @import { Model } from "../state/model.js" */
/** @import { Update } from "../state/view.js" */

// A menu of all would take seconds to build, where each request has had a thread of its own.
const MOST_THREADS_IN_MENU = 10_000;

/**
 * Heaviest first, in the first series.
 * @param {Model} model
 */
function threadOrder({ data, tree }) {
  if (data.threads.length < 2) return [];
  const sums = data.threads.map((_, thread) => tree.samples[0].weigh(thread, null));
  const heaviestFirst = [...sums.keys()].sort((a, b) => sums[b] - sums[a]);
  return [-1, ...heaviestFirst.slice(0, MOST_THREADS_IN_MENU)];
}

/**
 * A thread that is not in the menu can be picked in its lane. It is listed while it is picked.
 * @param {Model} model
 * @param {Update} update
 */
function threadMenu(model, update) {
  /** @param {number} thread */
  const nameOf = (thread) => model.data.threads[thread]?.label ?? "All threads";
  const order = threadOrder(model);
  const element = picker("Thread", order.map(nameOf), (index) =>
    update({ thread: order[index], host: 0 }),
  );
  const render = () => {
    const { thread } = model.view;
    element.options.item(order.length)?.remove();
    if (order.includes(thread)) element.selectedIndex = order.indexOf(thread);
    else element.append(el("option", { selected: "" }, nameOf(thread)));
  };
  return { element, render };
}

/**
 * @param {Model} model
 * @param {Update} update
 * @param {{redraw: () => void, nextMatch: (step: 1 | -1) => void}} page
 */
export function toolbar(model, update, { redraw, nextMatch }) {
  const { title, series, groups, comparison } = model.data;
  const names = series.map(({ name }) => (comparison ? `Widths: ${name}` : name));
  const event = picker(comparison ? "Side" : "Event", names, (event) => update({ event }));
  const thread = threadMenu(model, update);
  const colorings = groups.length > 0 ? ["Colour by kind", "Colour by group"] : [];
  const colors = picker("Colours", colorings, (index) => update({ groupColors: index === 1 }));
  const flip = () => update({ reverse: !model.view.reverse, zoom: [], skip: 0 });
  const reverse = button(
    { title: "Start from the functions that were running (r)" },
    flip,
    "Reverse",
  );
  const unzoom = () => update({ zoom: [], skip: 0 });
  const reset = button({ title: "Or press Esc" }, unzoom, "Reset zoom");
  const search = el("input", {
    type: "search",
    placeholder: "Search: text or regex",
    title: "Press / to search, and Enter for the next match",
    spellcheck: "false",
    "aria-label": "Search",
  });
  search.addEventListener("input", () => update({ search: search.value }));
  search.addEventListener("keydown", ({ key, shiftKey }) => {
    if (key === "Enter" && search.value) nextMatch(shiftKey ? -1 : 1);
  });
  onKeys({ "/": () => search.select(), r: flip, Escape: unzoom });

  const render = () => {
    const { view } = model;
    event.selectedIndex = view.event;
    thread.render();
    colors.selectedIndex = Number(view.groupColors);
    reverse.setAttribute("aria-pressed", `${view.reverse}`);
    setIdle(reset, view.zoom.length === 0 && view.skip === 0);
    if (search.value !== view.search) search.value = view.search;
  };
  const controls = [search, event, thread.element, colors, reverse, reset, themeButton(redraw)];
  return {
    element: el("header", { id: "toolbar" }, el("h1", { title }, title), ...controls),
    render,
  };
}
