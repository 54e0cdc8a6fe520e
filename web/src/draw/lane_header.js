// Above the lanes: their controls and colours, the scale, and the episodes.

import { derived } from "../state/derived.js";
import { episodeLines, episodeTitle, selecting } from "../state/episodes.js";
import { counted } from "../state/format.js";
import { LANE_ORDERS } from "../state/lane_rows.js";
import { labelOf } from "../state/names.js";
import { scaled, scaleMarks, shareOf, timeText, windowOn } from "../state/time_axis.js";
import { button, el, picker, setIdle, swatch } from "./dom.js";
import { Surface } from "./surface.js";
import { windowKeys } from "./time_gestures.js";

/** @import { Episode } from "../state/episodes.js" */
/** @import { Lanes } from "../state/lanes.js" */
/** @import { Update } from "../state/view.js" */

/**
 * @param {Lanes} lanes
 * @param {Episode} episode
 */
function isSelected({ model }, { range }) {
  return `${range}` === `${model.view.range}`;
}

/** @param {Lanes} lanes */
function laneLegend({ hasWaits }) {
  const waits = { preempted: "preempted", lock: "lock", waiting: "other wait" };
  const names = { running: "running", ...(hasWaits ? waits : {}), found: "match", ink: "chosen" };
  const entries = Object.entries(names).map(([color, name]) =>
    el("span", { class: color }, swatch(`var(--${color})`), name),
  );
  return el("span", { id: "lane-legend" }, ...entries);
}

/**
 * @param {Lanes} lanes
 * @param {Update} update
 */
export function laneControls(lanes, update) {
  const { model, episodes, clock } = lanes;
  const keys = windowKeys(lanes, update);
  const orders = model.data.threads.length > 1 ? LANE_ORDERS.map((name) => `Sort: ${name}`) : [];
  const order = picker("Order of lanes", orders, (laneOrder) => update({ laneOrder }));
  const unhide = button({ id: "unhide" }, () => update({ hidden: [] }));
  const titles = [counted(episodes.length, "episode"), ...episodes.map(episodeTitle)];
  const episode = picker("Episode", titles, (index) =>
    update(index > 0 ? selecting(episodes[index - 1], model.data) : { range: null, host: 0 }),
  );
  const zoomIn = button(
    { "aria-label": "Zoom in", title: "Or Ctrl and the wheel" },
    keys["+"],
    "+",
  );
  const zoomOut = button({ "aria-label": "Zoom out" }, keys["-"], "−");
  const fitRange = () => {
    if (model.view.range) update({ window: windowOn(clock, scaled(model.view.range, 1.1)) });
  };
  const fit = button({}, fitRange, "Zoom to range");
  const whole = button({}, keys[0], "Whole run");
  const flipCompare = () => {
    if (model.view.range)
      update({ compare: !model.view.compare || model.view.chart, chart: false });
  };
  const compare = button(
    { title: "Colour the flame graph by how the range differs from the rest of the run" },
    flipCompare,
    "Compare with rest",
  );
  const chart = button(
    { title: "The picked lane's stacks in order of time" },
    () => update({ chart: !model.view.chart }),
    "Stack chart",
  );

  const render = () => {
    const { view } = model;
    order.selectedIndex = view.laneOrder;
    episode.selectedIndex = 1 + episodes.findIndex((each) => isSelected(lanes, each));
    unhide.textContent = `Show ${view.hidden.length} hidden`;
    if (view.hidden.length === 0 && unhide === document.activeElement) zoomIn.focus();
    unhide.hidden = view.hidden.length === 0;
    for (const control of [zoomOut, whole]) setIdle(control, !view.window);
    for (const control of [fit, compare]) setIdle(control, !view.range);
    compare.setAttribute("aria-pressed", `${Boolean(model.rest()) && !view.chart}`);
    chart.setAttribute("aria-pressed", `${view.chart}`);
  };
  const controls = [order, unhide, zoomIn, zoomOut, fit, whole, episode, compare, chart];
  return { element: el("div", { id: "lane-controls" }, ...controls, laneLegend(lanes)), render };
}

/**
 * The menu of episodes does for the keyboard what their marks do for the mouse.
 * @param {Lanes} lanes
 * @param {Update} update
 */
export function laneScale(lanes, update) {
  const surface = new Surface({ id: "scale", role: "img", "aria-label": "Scale" }, () => render());
  const marks = el("div", { id: "episodes" });
  marks.hidden = lanes.episodes.length === 0;

  /** @param {Episode} episode */
  const markOf = (episode) => {
    const [left, right] = episode.range.map((time) => shareOf(lanes.window(), time));
    if (right <= 0 || left >= 1) return [];
    const title = episodeLines(episode).join("\n");
    const mark = el("span", { title }, labelOf(episode.row.function));
    mark.classList.toggle("picked", isSelected(lanes, episode));
    mark.style.left = `${100 * Math.max(0, left)}%`;
    mark.style.width = `${100 * (Math.min(1, right) - Math.max(0, left))}%`;
    mark.addEventListener("click", () => update(selecting(episode, lanes.model.data)));
    return [mark];
  };
  // Short ones go on top of long ones.
  const longestFirst = [...lanes.episodes].sort(
    ({ range: a }, { range: b }) => b[1] - b[0] - (a[1] - a[0]),
  );
  const render = derived(
    () => [
      `${lanes.window()}`,
      `${lanes.model.view.range}`,
      surface.width,
      surface.width && surface.theme(),
    ],
    () => {
      if (surface.width === 0) return;
      marks.replaceChildren(...longestFirst.flatMap(markOf));
      const context = surface.blank(10);
      context.fillStyle = surface.theme().faint;
      for (const time of scaleMarks(lanes.window(), surface.width)) {
        const x = Math.round(surface.width * shareOf(lanes.window(), time));
        context.fillRect(x, 2, 1, surface.height);
        context.fillText(timeText(time), x + 4, surface.height / 2);
      }
    },
  );
  return { element: el("div", { id: "lane-scale" }, surface.canvas, marks), render };
}
