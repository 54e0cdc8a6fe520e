// All that follows from the data and the view, each part computed when it is first asked for.

import { Explorer } from "./branches.js";
import { formatChange, formatPercent, formatWeight, percentOf } from "./format.js";
import { matcher } from "./search.js";
import { derived, parseView } from "./view.js";
import { Weights } from "./weights.js";

/** @import { Branch } from "./branches.js" */
/** @import { Tree } from "./tree.js" */

export class Model {
  /** @param {Tree} tree */
  constructor(tree) {
    const data = tree.data;
    this.tree = tree;
    this.data = data;
    this.view = parseView(location.hash, data);
    this.compared = data.comparison !== "none";

    const selection = () => [this.view.event, this.view.thread, `${this.view.range}`];
    this.weights = derived(selection, () => new Weights(tree, this.view.event, this.view));
    this.other = derived(selection, () =>
      this.compared ? new Weights(tree, 1 - this.view.event, this.view) : null,
    );
    this.byRoutine = derived(selection, () => this.weights().byRoutine());
    this.otherByRoutine = derived(selection, () => this.other()?.byRoutine());
    this.heaviest = derived(selection, () => {
      const { self, inclusive } = this.byRoutine();
      const weights = self.some((weight) => weight > 0) ? self : inclusive;
      return weights.reduce((best, weight, index) => (weight > weights[best] ? index : best), 0);
    });
    this.activity = derived(
      () => [this.view.event, this.view.thread],
      () => tree.activity(this.view.event, this.view.thread),
    );
    this.flame = derived(
      () => [this.weights(), this.view.reverse],
      () => {
        const toward = this.view.reverse ? "callers" : "callees";
        const explorer = new Explorer(this.weights(), this.other(), toward);
        return { explorer, root: explorer.stacksWith(0) };
      },
    );
    this.matches = derived(
      () => [this.view.search],
      () => {
        if (this.view.search === "") return null;
        const test = matcher(this.view.search);
        return Uint8Array.from(data.routines, ({ name }, id) => Number(id > 0 && test(name)));
      },
    );
    this.matchedWeight = derived(
      () => [this.weights(), this.matches()],
      () => this.weights().under(this.matches() ?? new Uint8Array(data.routines.length)),
    );
  }

  chosen() {
    return this.view.routine || this.heaviest();
  }

  /** As far down the view's zoom as the selected samples reach. */
  zoomed() {
    const { explorer, root } = this.flame();
    let branch = root;
    for (const routine of this.view.zoom) {
      const child = explorer.children(branch).find((each) => each.routine === routine);
      if (!child) break;
      branch = child;
    }
    return branch;
  }

  /** @param {number} routine */
  label(routine) {
    return this.data.routines[routine].short || this.data.routines[routine].name;
  }

  /** @param {number} weight */
  percent(weight) {
    return percentOf(weight, this.weights().total);
  }

  /**
   * @param {number} weight
   * @param {Weights} weights
   */
  amount(weight, weights = this.weights()) {
    const share = formatPercent(percentOf(weight, weights.total));
    return `${formatWeight(weight, weights.series)} (${share})`;
  }

  /**
   * A weight of the shown side and one of the other, in a common unit.
   * @param {number} weight
   * @param {number} other
   */
  sides(weight, other) {
    const raw = this.view.event === 0 ? [weight, other] : [other, weight];
    const [after, before] = this.data.series.map(({ total, scale, factor }, side) =>
      this.data.comparison === "share" ? percentOf(raw[side], total) : raw[side] * scale * factor,
    );
    return { after, before };
  }

  /**
   * The change in percent of the total before.
   * @param {number} weight
   * @param {number} other
   */
  changeOfTotal(weight, other) {
    const { after, before } = this.sides(weight, other);
    const whole = this.sides(this.weights().total, this.other()?.total ?? 0);
    return percentOf(after - before, whole.before);
  }

  /** @param {Branch} branch */
  describe({ routine, weight, other }) {
    const { name, module, file } = this.data.routines[routine];
    const lines = [name, [module, file].filter(Boolean).join(", ")];
    const otherWeights = this.other();
    if (!otherWeights) return [...lines, this.amount(weight)].filter(Boolean);
    const { after, before } = this.sides(weight, other);
    lines.push(
      `${this.weights().series.name}: ${this.amount(weight)}`,
      `${otherWeights.series.name}: ${this.amount(other, otherWeights)}`,
      before === 0 ? "new" : `change: ${formatChange(percentOf(after - before, before))}`,
    );
    return lines.filter(Boolean);
  }
}
