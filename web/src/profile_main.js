// The page of `proflens html` and `proflens diff --html`. Its parts never talk to each other: each
// changes the view, and then all are drawn from the model.

import { changeTable } from "./draw/changes.js";
import { flameColors, legendOf } from "./draw/colors.js";
import { detailTabs } from "./draw/details.js";
import { el } from "./draw/dom.js";
import { Flame } from "./draw/flame.js";
import { functionTable } from "./draw/functions.js";
import { Navigation } from "./draw/navigation.js";
import { notesPanel } from "./draw/notes.js";
import { selectionLine } from "./draw/selection.js";
import { start } from "./draw/start.js";
import { timePanel } from "./draw/time_panel.js";
import { toolbar } from "./draw/toolbar.js";
import { derived } from "./state/derived.js";
import { Model, zoomTo } from "./state/model.js";
import { Tree } from "./state/tree.js";
import { emptinessText, figuresOfBox, nameOfBox, totalChangeText } from "./state/wording.js";

/** @import { ProfileData } from "./state/types.js" */

/**
 * @param {Model} model
 * @returns {import("./draw/flame.js").Scene}
 */
function sceneOf(model) {
  return {
    explorer: model.flame().explorer,
    zoomed: model.zoomed().branch,
    matches: model.matches(),
    outlinesMatches: Boolean(model.changes ?? model.rest()),
    chosen: model.chosen(),
    color: flameColors(model),
    emptiness: emptinessText(model),
  };
}

/** @param {Model} model */
function buildProfilePage(model) {
  const render = () => {
    flame.element.hidden = flame.status.hidden = model.view.chart;
    // First, since scrolling it lays out whatever has changed by then.
    flame.show(sceneOf(model));
    bar.render();
    table.render();
    selection.render(table.list.hasRows(), model.search() && table.list.places());
    details.render();
    renderLegend();
    times?.render();
  };
  const navigation = new Navigation(model, render, {
    top: () => flame.top,
    scrollTo: (top) => {
      flame.scrollTo(top);
      flame.draw();
    },
  });
  const update = navigation.update;
  /** @param {1 | -1} step */
  const nextMatch = (step) => {
    table.list.chooseNext(step);
    flame.reveal(model.view.routine);
  };

  const { time, notes, depth, comparison } = model.data;
  const bar = toolbar(model, update, { redraw: render, nextMatch });
  const times = time && timePanel(model, time, update);
  const selection = selectionLine(model);
  const table = model.changes
    ? changeTable(model, model.changes, update)
    : functionTable(model, update);
  const details = detailTabs(model, update);
  const legend = el("span", { id: "legend" });
  const renderLegend = derived(
    () => [model.view.groupColors, model.view.chart, model.rest()],
    () => legend.replaceChildren(...legendOf(model)),
  );
  const flame = new Flame(
    {
      name: (branch) => nameOfBox(model, branch),
      figures: (branch) => figuresOfBox(model, branch),
      zoom: (branch) => update(zoomTo(branch)),
    },
    depth,
  );
  const headline = [notes.headline, comparison && totalChangeText(comparison)]
    .filter(Boolean)
    .join(" ");
  const banner = notesPanel({ ...notes, headline });
  banner.prepend(navigation.notice);
  const main = el(
    "main",
    {},
    ...(times?.above ?? []),
    selection.element,
    flame.element,
    times?.chart ?? "",
    el("div", { id: "caption" }, flame.status, legend),
    el("div", { id: "panes" }, table.element, details.element),
    flame.tooltip.element,
    ...(times?.tooltips ?? []),
  );
  // A comparison's figures need the whole caption.
  if (comparison) selection.element.firstElementChild?.after(legend);
  document.body.className = model.changes ? "profile compared" : "profile";
  document.body.replaceChildren(bar.element, banner, main);
  navigation.open();
  if (model.changes || model.view.routine) table.list.revealChosen();
  if (model.changes && location.hash.length < 2) flame.reveal(model.chosen());
}

start(({ data, numbers }) => {
  buildProfilePage(new Model(new Tree(/** @type {ProfileData} */ (data), numbers)));
});
