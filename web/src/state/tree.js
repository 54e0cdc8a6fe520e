// The tree of call paths. Its distinct stacks, the tips, are in the order of a walk, and each stores
// only its run: the routines below those that it shares with the tip before it. A path is a tip and
// a depth in its run, and a subtree is a range of tips. Tip 0 is the root, at depth 1.

import { Samples } from "./samples.js";

/** @import { Column, Numbers } from "./payload.js" */
/** @import { ProfileData } from "./types.js" */
/** @typedef {(tip: number, depth: number, end: number) => void} PathVisitor */

/**
 * From zero.
 * @param {Column} steps
 */
function runningSums(steps) {
  const sums = new Int32Array(1 + steps.length);
  for (let index = 0; index < steps.length; index++) sums[index + 1] = sums[index] + steps[index];
  return sums;
}

/** @param {Column} shared */
function linkTips(shared) {
  const size = shared.length - 1;
  const after = new Int32Array(size);
  const fork = new Int32Array(size);
  for (let tip = size - 1; tip >= 0; tip--) {
    let next = tip + 1;
    while (shared[next] > shared[tip]) {
      fork[next] = tip;
      next = after[next];
    }
    after[tip] = next;
  }
  return { after, fork };
}

export class Tree {
  /**
   * @param {ProfileData} data
   * @param {Numbers} numbers
   */
  constructor(data, numbers) {
    this.data = data;
    /** All runs, end to end. */
    this.routine = numbers.next();
    /** Where each tip's run starts, and where the last ends. */
    this.start = runningSums(numbers.next());
    /** The depth above each tip's run, and then 0. */
    this.shared = numbers.next();
    this.tips = this.shared.length - 1;
    const { after, fork } = linkTips(this.shared);
    /** The first tip that is not below the top of each run. */
    this.after = after;
    /** The tip whose run each one forks from. */
    this.fork = fork;
    const next = () => new Samples(numbers, data.time?.grain ?? 1);
    const tables = data.series.map(() => [next(), next()]);
    this.samples = tables.map(([kept]) => kept);
    /** What filters removed from each series, as one thread without stacks. */
    this.filteredOut = tables.map(([, removed]) => removed);
    /** Those of the recording, if no series has them; without stacks. */
    this.waits = next();
  }

  /** Filters leave others in the data that no stack has. */
  routinesOnStacks() {
    const isUsed = new Uint8Array(this.data.routines.length);
    for (let at = 0; at < this.routine.length; at++) isUsed[this.routine[at]] = 1;
    return this.data.routines.filter((_, id) => isUsed[id]);
  }

  /** @param {number} tip */
  depthOf(tip) {
    return this.shared[tip] + this.start[tip + 1] - this.start[tip];
  }

  /**
   * @param {number} tip
   * @param {number} depth
   */
  routineAt(tip, depth) {
    return this.routine[this.start[tip] + depth - this.shared[tip] - 1];
  }

  /**
   * The tip that has a path's parent, one level up.
   * @param {number} tip
   * @param {number} depth
   */
  above(tip, depth) {
    return depth - 1 > this.shared[tip] ? tip : this.fork[tip];
  }

  /**
   * Visits the paths one level below a path.
   * @param {number} tip
   * @param {number} depth
   * @param {PathVisitor} visit
   */
  below(tip, depth, visit) {
    const { shared, after } = this;
    let next = this.end(tip, depth + 1);
    if (depth < this.depthOf(tip)) visit(tip, depth + 1, next);
    for (; shared[next] === depth; next = after[next]) visit(next, depth + 1, after[next]);
  }

  /**
   * The first tip that is not below a path.
   * @param {number} tip
   * @param {number} depth
   */
  end(tip, depth) {
    let end = tip + 1;
    while (this.shared[end] >= depth) end = this.after[end];
    return end;
  }

  /**
   * Visits the paths that end in a marked routine and have none above it.
   * @param {Uint8Array} marked
   * @param {PathVisitor} visit
   */
  outermost(marked, visit) {
    const { routine, start, shared } = this;
    for (let at = 0, tip = 0; at < routine.length; at++) {
      if (marked[routine[at]] === 0) continue;
      while (start[tip + 1] <= at) tip++;
      const depth = shared[tip] + at - start[tip] + 1;
      const end = this.end(tip, depth);
      visit(tip, depth, end);
      tip = end;
      at = start[end] - 1;
    }
  }

  /**
   * Visits the paths that end in a routine, but for those where it calls itself.
   * @param {number} sought
   * @param {PathVisitor} visit
   */
  callsOf(sought, visit) {
    const { routine, start, shared } = this;
    let tip = 0;
    for (let at = routine.indexOf(sought, 1); at > 0; at = routine.indexOf(sought, at + 1)) {
      while (start[tip + 1] <= at) tip++;
      const depth = shared[tip] + at - start[tip] + 1;
      if (this.routineAt(this.above(tip, depth), depth - 1) === sought) continue;
      visit(tip, depth, this.end(tip, depth));
    }
  }

  /**
   * A 1 for each tip that has a marked routine.
   * @param {Uint8Array} marked
   */
  tipsUnder(marked) {
    const tips = new Uint8Array(this.tips);
    this.outermost(marked, (tip, _, end) => {
      for (let below = tip; below < end; below++) tips[below] = 1;
    });
    return tips;
  }

  /**
   * The same for one routine, which is faster to find.
   * @param {number} sought
   */
  tipsOf(sought) {
    const { routine, start, shared } = this;
    const tips = new Uint8Array(this.tips);
    for (
      let tip = 0, at = routine.indexOf(sought);
      at > 0;
      at = routine.indexOf(sought, start[tip])
    ) {
      while (start[tip + 1] <= at) tip++;
      const end = this.end(tip, shared[tip] + at - start[tip] + 1);
      while (tip < end) tips[tip++] = 1;
    }
    return tips;
  }

  /**
   * Its routines, innermost first.
   * @param {number} tip
   */
  stackOf(tip) {
    const stack = [];
    for (let depth = this.depthOf(tip), at = tip; depth > 1; at = this.above(at, depth--))
      stack.push(this.routineAt(at, depth));
    return stack;
  }
}
