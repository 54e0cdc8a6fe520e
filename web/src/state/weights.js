// The weights of the tree, for the samples that the reader selects.

/** @import { Tree } from "./tree.js" */

/**
 * @typedef {object} Selection
 * @property {number} thread or -1 for all
 * @property {[number, number] | null} range of ticks, without the second
 */

/**
 * @param {Tree} tree
 * @param {number} series
 * @param {Selection} selection
 */
function weigh(tree, series, { thread: only, range }) {
  const { tip, thread, tick, weight, filteredOut } = tree.samples[series];
  const scales = tree.data.comparison?.runScales[series];
  const [from, to] = range ?? [0, filteredOut.length];
  const before = new Float64Array(tree.tips + 1);
  let inRange = 0;
  for (let at = from; at < to; at++) inRange += filteredOut[at];
  // Samples are in the order of their tips.
  for (let next = 1, index = 0, sum = 0; next < before.length; next++) {
    for (; index < tip.length && tip[index] < next; index++) {
      if (tick[index] < from || tick[index] >= to) continue;
      inRange += weight[index];
      if (scales) sum += weight[index] * scales[thread[index]];
      else if (only < 0 || thread[index] === only) sum += weight[index];
    }
    before[next] = sum;
  }
  return { before, inRange };
}

export class Weights {
  /**
   * @param {Tree} tree
   * @param {number} series
   * @param {Selection} selection
   */
  constructor(tree, series, selection) {
    const { comparison } = tree.data;
    const { before, inRange } = weigh(tree, series, selection);
    this.tree = tree;
    this.series = tree.data.series[series];
    this.unit = (comparison ?? this.series).unit;
    /** The weight of all tips with a lower number. */
    this.before = before;
    this.isWhole = selection.thread < 0 && selection.range === null;
    this.selected = before[tree.tips];
    /** What percentages are of. As in the commands, only a range of time makes it less. */
    this.total = selection.range ? inRange : this.series.total;
    if (comparison) this.total = series === 0 ? comparison.total.after : comparison.total.before;
  }

  /**
   * @param {number} tip
   * @param {number} end
   */
  between(tip, end) {
    return this.before[end] - this.before[tip];
  }

  /**
   * Self and inclusive weight for each class of routines. Recursion counts once.
   * @param {Int32Array} classOf for each routine
   * @param {number} classes
   */
  byClass(classOf, classes) {
    const { routine, start, shared, after, tips } = this.tree;
    const before = this.before;
    const self = new Float64Array(classes);
    const inclusive = new Float64Array(classes);
    const countedUntil = new Int32Array(classes);
    for (let tip = 1; tip < tips; tip++) {
      const top = start[tip];
      const above = shared[tip];
      let end = tip + 1;
      self[classOf[routine[start[end] - 1]]] += before[end] - before[tip];
      // Upwards, so that the subtree only grows.
      for (let at = start[end] - 1; at >= top; at--) {
        while (shared[end] > above + at - top) end = after[end];
        const key = classOf[routine[at]];
        if (countedUntil[key] >= end) continue;
        inclusive[key] += before[end] - before[Math.max(tip, countedUntil[key])];
        countedUntil[key] = end;
      }
    }
    return { self, inclusive };
  }

  byRoutine() {
    const count = this.tree.data.routines.length;
    const identity = new Int32Array(count).map((_, index) => index);
    return this.withListed(this.byClass(identity, count), this.series.inclusive);
  }

  byGroup() {
    const { routines, groups } = this.tree.data;
    const groupOf = Int32Array.from(routines, ({ group }) => group);
    const weights = this.byClass(groupOf, groups.length + 1);
    // Samples with no frames at all match no rule.
    weights.self[groups.length - 1] += this.between(0, 1);
    weights.inclusive[groups.length - 1] += this.between(0, 1);
    return this.withListed(weights, this.series.groupInclusive);
  }

  /**
   * A listing or a pruned tree comes with the inclusive weights of the whole.
   * @param {{self: Float64Array, inclusive: Float64Array}} weights
   * @param {number[]} listed
   */
  withListed(weights, listed) {
    if (this.isWhole) listed.forEach((weight, id) => weight && (weights.inclusive[id] = weight));
    return weights;
  }

  /**
   * The weight of the stacks that have a marked routine.
   * @param {Uint8Array} marked
   */
  under(marked) {
    if (!marked.includes(1)) return 0;
    let sum = 0;
    this.tree.outermost(marked, (tip, _, end) => (sum += this.between(tip, end)));
    return sum;
  }
}
