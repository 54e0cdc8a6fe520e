// The controls above the flame graph, and their keys.

import { button, el, onKeys, picker, setIdle } from "./dom.js";
import { themeButton } from "./theme.js";

/** @import { Model } from "../state/model.js" */
/** @import { Update } from "../state/view.js" */

/**
 * Heaviest first, in the first series.
 * @param {Model} model
 */
function threadOrder({ data, tree }) {
  if (data.threads.length < 2) return [];
  const sums = data.threads.map((_, thread) => tree.samples[0].weigh(thread, null));
  return [-1, ...[...sums.keys()].sort((a, b) => sums[b] - sums[a])];
}

/**
 * @param {Model} model
 * @param {Update} update
 * @param {{redraw: () => void, nextMatch: (step: 1 | -1) => void}} page
 */
export function toolbar(model, update, { redraw, nextMatch }) {
  const { title, series, threads, groups, comparison } = model.data;
  const names = series.map(({ name }) => (comparison ? `Widths: ${name}` : name));
  const event = picker(comparison ? "Side" : "Event", names, (event) => update({ event }));
  const order = threadOrder(model);
  const threadNames = order.map((id) => threads[id]?.label ?? "All threads");
  const thread = picker("Thread", threadNames, (index) =>
    update({ thread: order[index], host: 0 }),
  );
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
    thread.selectedIndex = order.indexOf(view.thread);
    colors.selectedIndex = Number(view.groupColors);
    reverse.setAttribute("aria-pressed", `${view.reverse}`);
    setIdle(reset, view.zoom.length === 0 && view.skip === 0);
    if (search.value !== view.search) search.value = view.search;
  };
  const controls = [search, event, thread, colors, reverse, reset, themeButton(redraw)];
  return {
    element: el("header", { id: "toolbar" }, el("h1", { title }, title), ...controls),
    render,
  };
}
