// The tree of call paths, in preorder as in src/analyze/path_tree.h, and its weights for the
// samples that the reader selects.

/** @import { Numbers } from "./payload.js" */
/** @import { ProfileData } from "./types.js" */

/**
 * @typedef {object} Selection
 * @property {number} thread or -1 for all
 * @property {[number, number] | null} range of ticks, without the second
 */

export class Tree {
  /**
   * @param {ProfileData} data
   * @param {Numbers} numbers
   */
  constructor(data, numbers) {
    const size = data.paths;
    this.data = data;
    this.size = size;
    this.routine = numbers.fill(new Int32Array(size));
    // A path comes as the number of steps up from the one before it to its parent.
    const parent = numbers.fill(new Int32Array(size));
    const end = new Int32Array(size).fill(size);
    for (let path = 1; path < size; path++) {
      let above = path - 1;
      for (let steps = parent[path]; steps > 0; steps--) {
        end[above] = path;
        above = parent[above];
      }
      parent[path] = above;
    }
    this.parent = parent;
    this.end = end;
    this.samples = data.series.map(({ samples: count }) => {
      const path = numbers.fill(new Int32Array(count));
      for (let index = 1; index < count; index++) path[index] += path[index - 1];
      const thread = numbers.fill(new Int32Array(count));
      const tick = numbers.fill(new Int32Array(count));
      return { path, thread, tick, weight: numbers.fill(new Float64Array(count)) };
    });
  }

  /**
   * The weight in each tick.
   * @param {number} series
   * @param {number} only a thread, or -1
   */
  activity(series, only) {
    const { thread, tick, weight } = this.samples[series];
    const sums = new Float64Array(this.data.time?.ticks ?? 1);
    for (let index = 0; index < weight.length; index++) {
      if (only < 0 || thread[index] === only) sums[tick[index]] += weight[index];
    }
    return sums;
  }
}

export class Weights {
  /**
   * @param {Tree} tree
   * @param {number} series
   * @param {Selection} selection
   */
  constructor(tree, series, selection) {
    const { path, thread, tick, weight } = tree.samples[series];
    const [from, to] = selection.range ?? [0, 2 ** 30];
    const only = selection.thread;
    const before = new Float64Array(tree.size + 1);
    for (let index = 0; index < path.length; index++) {
      if ((only < 0 || thread[index] === only) && tick[index] >= from && tick[index] < to) {
        before[path[index] + 1] += weight[index];
      }
    }
    for (let index = 1; index < before.length; index++) before[index] += before[index - 1];
    this.tree = tree;
    this.series = tree.data.series[series];
    /** The self weight of all paths with a lower number. */
    this.before = before;
    this.isWhole = only < 0 && selection.range === null;
    this.total = this.isWhole ? this.series.total : before[tree.size];
  }

  /** @param {number} path */
  self(path) {
    return this.before[path + 1] - this.before[path];
  }

  /** @param {number} path */
  inclusive(path) {
    return this.before[this.tree.end[path]] - this.before[path];
  }

  /**
   * Self and inclusive weight for each class of routines. Recursion counts once.
   * @param {Int32Array} classOf for each routine
   * @param {number} classes
   */
  byClass(classOf, classes) {
    const { routine, end, size } = this.tree;
    const before = this.before;
    const self = new Float64Array(classes);
    const inclusive = new Float64Array(classes);
    const countedUntil = new Int32Array(classes);
    for (let path = 1; path < size; path++) {
      const key = classOf[routine[path]];
      self[key] += before[path + 1] - before[path];
      if (path >= countedUntil[key]) {
        countedUntil[key] = end[path];
        inclusive[key] += before[end[path]] - before[path];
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
    const { routine, end, size } = this.tree;
    let sum = 0;
    for (let path = 1; path < size; path = marked[routine[path]] ? end[path] : path + 1) {
      if (marked[routine[path]]) sum += this.inclusive(path);
    }
    return sum;
  }
}
