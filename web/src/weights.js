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
function weightsBefore(tree, series, { thread: only, range }) {
  const { tip, thread, tick, weight } = tree.samples[series];
  const [from, to] = range ?? [0, 2 ** 30];
  const before = new Float64Array(tree.tips + 1);
  // Samples are in the order of their tips.
  for (let next = 1, index = 0, sum = 0; next < before.length; next++) {
    for (; index < tip.length && tip[index] < next; index++) {
      if ((only < 0 || thread[index] === only) && tick[index] >= from && tick[index] < to) {
        sum += weight[index];
      }
    }
    before[next] = sum;
  }
  return before;
}

export class Weights {
  /**
   * @param {Tree} tree
   * @param {number} series
   * @param {Selection} selection
   */
  constructor(tree, series, selection) {
    this.tree = tree;
    this.series = tree.data.series[series];
    /** The weight of all tips with a lower number. */
    this.before = weightsBefore(tree, series, selection);
    this.isWhole = selection.thread < 0 && selection.range === null;
    this.total = this.isWhole ? this.series.total : this.before[tree.tips];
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
    const weights = this.byClass(identity, count);
    if (this.isWhole) weights.inclusive.set(this.series.inclusive);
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
