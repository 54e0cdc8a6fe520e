// The weights of the tree, for the samples that the reader selects.

/** @import { Tree } from "./tree.js" */

/**
 * @typedef {object} Selection
 * @property {number} thread or -1 for all
 * @property {[number, number] | null} range of time, without the second
 * @property {boolean} [isOutside] for all but that range
 */

/**
 * @param {Tree} tree
 * @param {number} series
 * @param {Selection} selection
 */
function weigh(tree, series, { thread: only, range, isOutside }) {
  const samples = tree.samples[series];
  const scales = tree.data.comparison?.runScales[series];
  const before = new Float64Array(tree.tips + 1);
  const byThread = new Float64Array(samples.threads).map((_, thread) => {
    if (only >= 0 && thread !== only) return samples.weigh(thread, range);
    if (isOutside) samples.weigh(thread, null, before);
    return samples.weigh(thread, range, before, isOutside ? -1 : scales?.[thread]);
  });
  for (let tip = 1; tip < before.length; tip++) before[tip] += before[tip - 1];
  const filteredOut = tree.filteredOut[series].weigh(0, range);
  return { before, byThread, inRange: byThread.reduce((sum, each) => sum + each, filteredOut) };
}

export class Weights {
  /**
   * @param {Tree} tree
   * @param {number} series
   * @param {Selection} selection
   */
  constructor(tree, series, selection) {
    const { comparison } = tree.data;
    const { before, byThread, inRange } = weigh(tree, series, selection);
    this.tree = tree;
    this.series = tree.data.series[series];
    this.unit = (comparison ?? this.series).unit;
    /** The weight of all tips with a lower number. */
    this.before = before;
    /** The weight of each thread in the range, whichever is picked. */
    this.byThread = byThread;
    this.isWhole = selection.thread < 0 && selection.range === null;
    this.selected = before[tree.tips];
    /** What percentages are of. As in the commands, only a range of time makes it less. */
    this.total = selection.range ? inRange : this.series.total;
    if (selection.isOutside) this.total = this.series.total - inRange;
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

  /** @param {Uint8Array | null} isMarked for each tip */
  ofTips(isMarked) {
    if (!isMarked) return 0;
    let sum = 0;
    for (let tip = isMarked.indexOf(1); tip >= 0; ) {
      const end = isMarked.indexOf(0, tip);
      sum += this.between(tip, end < 0 ? isMarked.length : end);
      tip = end < 0 ? end : isMarked.indexOf(1, end);
    }
    return sum;
  }
}
