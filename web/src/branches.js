// Trees of callers and callees, made a level at a time as in src/query/call_tree/path_explorer.h.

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

  /** Expanding uses up a branch, so each direction needs its own. */
  twin() {
    return Object.assign(new Branch(this.routine, this.parent), this);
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
    const branch = new Branch(routine, null);
    const marked = new Uint8Array(this.places.length).fill(1, routine, routine + 1);
    this.tree.outermost(marked, this.weighing(branch.join.bind(branch)));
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
    const { shared, after, fork } = tree;
    const offer = this.weighing(visit);
    if (this.toward === "callers" && routine === 0) {
      for (let tip = 1; tip < tree.tips; tip++) offer(tip, tree.depthOf(tip), tip + 1);
      return;
    }
    for (let at = 0; at < members.length; at += 4) {
      const tip = members[at] | 0;
      const depth = members[at + 1] | 0;
      if (this.toward === "callers") {
        const above = depth - 1 > shared[tip] ? tip : fork[tip];
        visit(above, depth - 1, members[at + 2], members[at + 3]);
        continue;
      }
      let next = tree.end(tip, depth + 1);
      if (depth < tree.depthOf(tip)) offer(tip, depth + 1, next);
      for (; shared[next] === depth; next = after[next]) offer(next, depth + 1, after[next]);
    }
  }
}
