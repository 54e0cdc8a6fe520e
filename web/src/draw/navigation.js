// Keeps the view in the URL, with one entry in the browser's history for each step.

import { fragmentOf, isStep, parseView, revisited } from "../state/view.js";
import { el } from "./dom.js";

/** @import { Model } from "../state/model.js" */
/** @import { Update } from "../state/view.js" */

// Browsers ignore a page that rewrites its URL as fast as keys repeat.
const REWRITE_DELAY_MS = 120;
const MISFIT =
  "This link does not fit this page: it was made for another profile, or is damaged. " +
  "What does not fit is left out of the view.";

export class Navigation {
  /**
   * @param {Model} model
   * @param {() => void} render
   * @param {{top: () => number, scrollTo: (top: number) => void}} graph whose scrolling a step keeps
   */
  constructor(model, render, graph) {
    this.model = model;
    this.render = render;
    this.graph = graph;
    this.notice = el("p", { id: "misfit", class: "warning", role: "alert" });
    /** That of the last step, which another of the same series joins. */
    this.series = "";
    this.timer = 0;
    addEventListener("popstate", ({ state }) => this.arrive(state, state !== null));
  }

  /** Shows the view of the URL that the page was opened with. */
  open() {
    this.arrive(history.state, false);
  }

  /** @type {Update} */
  update = (change, series = "") => {
    const from = this.model.view;
    const to = { ...from, ...change };
    const isNewStep = isStep(from, to) && !(series && series === this.series);
    clearTimeout(this.timer);
    if (isNewStep) {
      this.rewrite();
      history.pushState({ top: 0 }, "", fragmentOf(to, this.model.data));
      this.series = series;
    }
    this.model.view = to;
    this.notice.textContent = "";
    this.render();
    this.timer = window.setTimeout(() => this.rewrite(), REWRITE_DELAY_MS);
  };

  rewrite() {
    history.replaceState(
      { top: this.graph.top() },
      "",
      fragmentOf(this.model.view, this.model.data),
    );
  }

  /**
   * @param {{top: number} | null} entry null if the URL was typed or pasted
   * @param {boolean} isRevisit by Back or Forward
   */
  arrive(entry, isRevisit) {
    const { model } = this;
    const { view, fits } = parseView(location.hash, model.data);
    clearTimeout(this.timer);
    this.series = "";
    model.view = isRevisit ? revisited(view, model.view) : view;
    const hasZoom = model.zoomed().isReached || !model.weights().isWhole || view.event > 0;
    this.notice.textContent = fits && hasZoom ? "" : MISFIT;
    this.render();
    if (entry) this.graph.scrollTo(entry.top);
    if (fits && hasZoom && isRevisit) this.rewrite();
  }
}
