// All that follows from the data and the view, each part computed when it is first asked for.

import { Explorer, Rest } from "./branches.js";
import { CallChains } from "./calls.js";
import { Changes } from "./changes.js";
import { codeChoices } from "./code.js";
import { derived } from "./derived.js";
import { percentOf } from "./format.js";
import { Namesakes } from "./names.js";
import { Search } from "./search.js";
import { parseView } from "./view.js";
import { Weights } from "./weights.js";

/** @import { Branch } from "./branches.js" */
/** @import { Tree } from "./tree.js" */

export class Model {
  /** @param {Tree} tree */
  constructor(tree) {
    const data = tree.data;
    this.tree = tree;
    this.data = data;
    this.view = parseView("", data).view;
    this.changes = data.comparison && new Changes(data.comparison, data.routines);
    this.namesakes = new Namesakes(data.listing ? data.routines : tree.routinesOnStacks());

    const selection = () => [this.view.event, this.view.thread, `${this.view.range}`];
    this.weights = derived(selection, () => new Weights(tree, this.view.event, this.view));
    /** Those of the other side of a comparison. */
    this.other = derived(selection, () =>
      data.comparison ? new Weights(tree, 1 - this.view.event, this.view) : null,
    );
    /** Those outside the selected range, while it is compared with them. */
    this.rest = derived(
      () => [this.weights(), this.view.compare],
      () =>
        this.view.compare && this.view.range
          ? new Weights(tree, this.view.event, { ...this.view, isOutside: true })
          : null,
    );
    this.byRoutine = derived(selection, () => this.weights().byRoutine());
    this.otherByRoutine = derived(selection, () => this.other()?.byRoutine());
    this.leader = derived(selection, () => {
      if (this.changes)
        return this.changes.leader ? this.changes.routineOf(this.changes.leader) : 0;
      const { self, inclusive } = this.byRoutine();
      const weights = self.some((weight) => weight > 0) ? self : inclusive;
      return weights.reduce((best, weight, index) => (weight > weights[best] ? index : best), 0);
    });
    this.activity = derived(
      () => [this.view.event, this.view.thread],
      () => tree.samples[this.view.event].activity(data.time, this.view.thread, true),
    );
    this.flame = derived(
      () => [this.weights(), this.rest(), this.view.reverse],
      () => {
        const toward = this.view.reverse ? "callers" : "callees";
        const explorer = new Explorer(this.weights(), this.other() ?? this.rest(), toward);
        return { explorer, root: explorer.root() };
      },
    );
    this.zoomed = derived(
      () => [this.flame(), `${this.view.zoom}`, this.view.skip],
      () => this.followZoom(),
    );
    this.search = derived(
      () => [this.view.search],
      () => (this.view.search === "" ? null : new Search(this.view.search)),
    );
    this.matches = derived(
      () => [this.search()],
      () => this.search()?.mark(data.routines) ?? null,
    );
    /** A 1 for each tip that has a match; null if nothing matches. */
    this.matchedTips = derived(
      () => [this.matches()],
      () => {
        const matches = this.matches();
        return matches?.includes(1) ? tree.tipsUnder(matches) : null;
      },
    );
    this.matched = derived(
      () => [this.weights(), this.matchedTips()],
      () => {
        const tips = this.matchedTips();
        return { weight: this.weights().ofTips(tips), other: this.other()?.ofTips(tips) ?? 0 };
      },
    );
    const subject = () => [this.weights(), this.chosen()];
    this.calls = derived(
      subject,
      () => new CallChains(this.weights(), this.other(), this.chosen()),
    );
    this.code = derived(subject, () => codeChoices(this.weights(), this.view.event, this.chosen()));
  }

  /** The function that the tabs are about; 0 if there is none. */
  chosen() {
    return this.view.routine || this.leader();
  }

  /**
   * As far down the view's zoom as the selected samples reach.
   * @returns {{branch: Branch, isReached: boolean}}
   */
  followZoom() {
    const { explorer, root } = this.flame();
    const { zoom, skip } = this.view;
    let branch = root;
    for (const routine of zoom) {
      const child = explorer.children(branch).find((each) => each.routine === routine);
      if (!child) return { branch, isReached: false };
      branch = child;
    }
    const hasRest = skip > 0 && skip < explorer.children(branch).length;
    return { branch: hasRest ? new Rest(branch, skip) : branch, isReached: true };
  }

  /** @param {number} weight */
  percent(weight) {
    return percentOf(weight, this.weights().total);
  }

  /**
   * A box's percentages of the rest of the run, and of the selected range.
   * @param {{weight: number, other: number}} weights
   */
  againstRest({ weight, other }) {
    return { before: percentOf(other, this.rest()?.total ?? 0), after: this.percent(weight) };
  }

  /**
   * In a comparison: a weight of the side that is shown, and one of the other.
   * @param {{weight: number, other: number}} weights
   */
  sides({ weight, other }) {
    return this.view.event === 0
      ? { after: weight, before: other }
      : { after: other, before: weight };
  }
}

/**
 * The change of view that zooms to a box, and chooses its function.
 * @param {Branch} branch
 * @returns {Partial<import("./view.js").View>}
 */
export function zoomTo(branch) {
  const zoom = branch
    .lineage()
    .map(({ routine }) => routine)
    .slice(1);
  if (branch instanceof Rest) return { zoom: zoom.slice(0, -1), skip: branch.skip };
  return { zoom, skip: 0, routine: branch.routine, host: 0 };
}
