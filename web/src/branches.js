// Trees of callers and callees, made a level at a time as in src/analyze/path_explorer.h.

/** @import { Weights } from "./tree.js" */

/** @typedef {"callers" | "callees"} Toward */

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
    /** @type {number[]} a path and its two weights, for each member */
    this.members = [];
    /** @type {Branch[] | null} */
    this.children = null;
  }

  /**
   * @param {number} path
   * @param {number} weight
   * @param {number} other
   */
  join(path, weight, other) {
    this.weight += weight;
    this.other += other;
    this.members.push(path, weight, other);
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

  /**
   * The stacks that a routine is on, from its outermost call. Routine 0 gives all of them.
   * @param {number} routine
   */
  stacksWith(routine) {
    const { tree, weights, other } = this;
    const branch = new Branch(routine, null);
    for (let path = 0; (path = tree.routine.indexOf(routine, path)) >= 0; path = tree.end[path]) {
      branch.join(path, weights.inclusive(path), other?.inclusive(path) ?? 0);
    }
    return branch;
  }

  /**
   * The calls that a listing has in place of stacks.
   * @param {number} routine
   */
  listed(routine) {
    const branch = new Branch(routine, null);
    branch.children = [];
    for (const { caller, callee, weight } of this.weights.series.calls) {
      const [from, to] = this.toward === "callees" ? [caller, callee] : [callee, caller];
      if (from !== routine) continue;
      branch.children.push(Object.assign(new Branch(to, branch), { weight, children: [] }));
    }
    branch.children.sort((a, b) => b.weight - a.weight);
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
    this.step(branch, (path, weight, other) => {
      if (path === 0 || (weight === 0 && other === 0)) return;
      const routine = tree.routine[path];
      places[routine] ||= children.push(new Branch(routine, branch));
      children[places[routine] - 1].join(path, weight, other);
    });
    for (const child of children) places[child.routine] = 0;
    branch.members = [];
    branch.children = children
      .filter((child) => child.weight > 0)
      .sort((a, b) => b.weight - a.weight || a.routine - b.routine);
    return branch.children;
  }

  /**
   * @param {Branch} branch
   * @param {(path: number, weight: number, other: number) => void} visit
   */
  step({ routine, members }, visit) {
    const { tree, weights, other } = this;
    if (this.toward === "callers" && routine === 0) {
      for (let path = 1; path < tree.size; path++) {
        visit(path, weights.self(path), other?.self(path) ?? 0);
      }
      return;
    }
    for (let at = 0; at < members.length; at += 3) {
      const path = members[at];
      if (this.toward === "callers") {
        visit(tree.parent[path], members[at + 1], members[at + 2]);
        continue;
      }
      for (let child = path + 1; child < tree.end[path]; child = tree.end[child]) {
        visit(child, weights.inclusive(child), other?.inclusive(child) ?? 0);
      }
    }
  }
}
