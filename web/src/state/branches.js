// The flame graph's tree, either way up, made a level at a time as in
// src/query/call_tree/path_explorer.h.

/** @import { Weights } from "./weights.js" */

/** @typedef {"callers" | "callees"} Toward */
/** @typedef {(tip: number, depth: number, weight: number, other: number) => void} Step */

export class Branch {
  /**
   * @param {number} routine
   * @param {Branch | null} parent
   */
  constructor(routine, parent) {
    this.routine = routine;
    this.parent = parent;
    this.weight = 0;
    /** Its weight on the other side of a comparison. */
    this.other = 0;
    /** @type {number[]} a tip, a depth and two weights, for each of its paths */
    this.members = [];
    /** @type {Branch[] | null} */
    this.children = null;
  }

  /** @type {Step} */
  join(tip, depth, weight, other) {
    this.weight += weight;
    this.other += other;
    this.members.push(tip, depth, weight, other);
  }

  /** From the root down to itself. */
  lineage() {
    /** @type {Branch[]} */
    const line = [this];
    for (let above = this.parent; above; above = above.parent) line.push(above);
    return line.reverse();
  }
}

/** Stands for the lightest children of a branch together. */
export class Rest extends Branch {
  /**
   * @param {Branch} parent which is expanded
   * @param {number} skip the heavier children
   */
  constructor(parent, skip) {
    super(-1, parent);
    const siblings = parent.children ?? [];
    this.skip = skip;
    this.count = siblings.length - skip;
    /** @type {Branch[]} */
    this.children = [];
    for (let index = skip; index < siblings.length; index++) {
      this.weight += siblings[index].weight;
      this.other += siblings[index].other;
    }
  }
}

export class Explorer {
  /**
   * @param {Weights} weights
   * @param {Weights | null} other
   * @param {Toward} toward
   */
  constructor(weights, other, toward) {
    this.tree = weights.tree;
    this.weights = weights;
    this.other = other;
    this.toward = toward;
    /** Each routine's place among the children being made, from 1; blank between calls. */
    this.places = new Int32Array(this.tree.data.routines.length);
  }

  /** All stacks. Towards callers, its children are the functions that were running. */
  root() {
    const branch = new Branch(0, null);
    this.weighing(branch.join.bind(branch))(0, 1, this.tree.tips);
    return branch;
  }

  /**
   * Heaviest first.
   * @param {Branch} branch
   */
  children(branch) {
    if (branch.children) return branch.children;
    const { places, tree } = this;
    /** @type {Branch[]} */
    const children = [];
    this.step(branch, (tip, depth, weight, other) => {
      if (depth === 1) return;
      const routine = tree.routineAt(tip, depth);
      places[routine] ||= children.push(new Branch(routine, branch));
      children[places[routine] - 1].join(tip, depth, weight, other);
    });
    for (const child of children) places[child.routine] = 0;
    branch.members = [];
    if (children.length > 1) children.sort((a, b) => b.weight - a.weight || a.routine - b.routine);
    while (children.at(-1)?.weight === 0) children.pop();
    branch.children = children;
    return children;
  }

  /**
   * Passes on those ranges of tips that have weight.
   * @param {Step} visit
   * @returns {(tip: number, depth: number, end: number) => void}
   */
  weighing(visit) {
    return (tip, depth, end) => {
      const weight = this.weights.between(tip, end);
      const other = this.other ? this.other.between(tip, end) : 0;
      if (weight > 0 || other > 0) visit(tip, depth, weight, other);
    };
  }

  /**
   * @param {Branch} branch
   * @param {Step} visit
   */
  step({ routine, members }, visit) {
    const tree = this.tree;
    const offer = this.weighing(visit);
    if (this.toward === "callers" && routine === 0) {
      for (let tip = 1; tip < tree.tips; tip++) offer(tip, tree.depthOf(tip), tip + 1);
      return;
    }
    for (let at = 0; at < members.length; at += 4) {
      const tip = members[at] | 0;
      const depth = members[at + 1] | 0;
      if (this.toward === "callees") tree.below(tip, depth, offer);
      else visit(tree.above(tip, depth), depth - 1, members[at + 2], members[at + 3]);
    }
  }
}
