// The page of `proflens html` and `proflens diff --html`.

import { flameColors, legendOf } from "./colors.js";
import { detailTabs } from "./details.js";
import { el, noteList } from "./dom.js";
import { Flame, lineage } from "./flame.js";
import { functionTable } from "./functions.js";
import { Model } from "./model.js";
import { start } from "./payload.js";
import { Timeline } from "./timeline.js";
import { toolbar } from "./toolbar.js";
import { Tree } from "./tree.js";
import { derived, fragmentOf, parseView } from "./view.js";

/** @import { ProfileData } from "./types.js" */
/** @import { View } from "./view.js" */

const KEYS = "Click or Enter zooms · Esc resets · / searches · r reverses";

/** @param {Model} model */
function buildProfilePage(model) {
  /** @param {Partial<View>} change */
  const update = (change) => {
    model.view = { ...model.view, ...change };
    render();
    // Back undoes a zoom or a selection, but not each letter of a search.
    const isStep = "zoom" in change || "range" in change;
    const fragment = fragmentOf(model.view, model.data);
    // The browser's own work on a new URL would delay the picture.
    requestAnimationFrame(() =>
      setTimeout(() => history[isStep ? "pushState" : "replaceState"](null, "", fragment)),
    );
  };
  const render = () => {
    // First, since scrolling it lays out whatever has changed by then.
    flame.show({
      explorer: model.flame().explorer,
      zoomed: model.zoomed(),
      matches: model.matches(),
      chosen: model.view.routine || -1,
      color: flameColors(model),
    });
    bar.render();
    functions.render();
    details.render();
    renderLegend();
    renderTimeline();
  };

  const { time, notes } = model.data;
  const bar = toolbar(model, update, render);
  const timeline = time && new Timeline(time, (range) => update({ range }));
  const functions = functionTable(model, update);
  const details = detailTabs(model, update);
  const legend = el("span", { id: "legend" });
  const renderLegend = derived(
    () => [model.view.groupColors],
    () => legend.replaceChildren(...legendOf(model)),
  );
  const renderTimeline = derived(
    () => [model.weights(), document.documentElement.dataset.theme],
    () => timeline?.show(model.activity(), model.view.range),
  );
  const flame = new Flame(
    {
      label: (branch) => model.label(branch.routine),
      describe: (branch) => model.describe(branch),
      zoom: (branch) => {
        const zoom = lineage(branch).map(({ routine }) => routine);
        update({ zoom: zoom.slice(1), routine: branch.routine });
      },
    },
    model.data.depth,
  );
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
