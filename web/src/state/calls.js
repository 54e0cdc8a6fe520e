// A function's callers and callees, as `proflens tree` weighs them: a call counts once in each
// stack that has it, at any depth of recursion, and a function's calls to itself are passed over.
// A chain of calls counts in the same way, so no level weighs more than the one before it.
//
//   main > f > g > f > h     callers of f: main and g     callers of g, from f: f

/** @import { Toward } from "./branches.js" */
/** @import { Weights } from "./weights.js" */

const TIP_LIMIT = 2 ** 26; // two tips then fit in a double, which sorts fast

/** The far end of a chain of calls that begins at the chosen function. */
export class Call {
  /** @param {number} routine */
  constructor(routine) {
    this.routine = routine;
    this.weight = 0;
    /** Its weight on the other side of a comparison. */
    this.other = 0;
    /** @type {number[]} for each occurrence: a tip, a depth, and the range of tips that it weighs */
    this.places = [];
    /** @type {Call[] | null} */
    this.children = null;
  }
}

export class CallChains {
  /**
   * @param {Weights} weights
   * @param {Weights | null} other
   * @param {number} routine
   */
  constructor(weights, other, routine) {
    this.tree = weights.tree;
    this.weights = weights;
    this.other = other;
    /** Each routine's place among the children being made, from 1; blank between calls. */
    this.slots = new Int32Array(this.tree.data.routines.length);
    this.start = new Call(routine);
    this.tree.callsOf(routine, (tip, depth, end) => {
      if (this.hasWeight(tip, end)) this.start.places.push(tip, depth, tip, end);
    });
  }

  /**
   * The direct callers or callees, heaviest first.
   * @param {Toward} toward
   */
  first(toward) {
    return this.tree.data.listing ? this.listed(toward) : this.expand(this.start, toward);
  }

  /**
   * @param {Call} call
   * @param {Toward} toward
   */
  next(call, toward) {
    return (call.children ??= this.expand(call, toward));
  }

  /**
   * The calls that a listing has in place of stacks.
   * @param {Toward} toward
   */
  listed(toward) {
    const calls = this.weights.series.calls.flatMap(({ caller, callee, weight }) => {
      const [from, to] = toward === "callees" ? [caller, callee] : [callee, caller];
      if (from !== this.start.routine || to === from) return [];
      return Object.assign(new Call(to), { weight, children: [] });
    });
    return calls.sort((a, b) => b.weight - a.weight);
  }

  /**
   * @param {Call} call
   * @param {Toward} toward
   */
  expand(call, toward) {
    /** @type {Call[]} */
    const children = [];
    const slots = this.slots;
    /** @param {number} routine */
    const placesOf = (routine) => {
      slots[routine] ||= children.push(new Call(routine));
      return children[slots[routine] - 1].places;
    };
    if (toward === "callers") this.stepUp(call, placesOf);
    else this.stepDown(call, placesOf);
    for (const child of children) {
      slots[child.routine] = 0;
      this.weigh(child);
    }
    /** @param {Call} each */
    const size = (each) => Math.max(each.weight, each.other);
    return children.sort((a, b) => size(b) - size(a) || a.routine - b.routine);
  }

  /**
   * @param {Call} call
   * @param {(routine: number) => number[]} placesOf
   */
  stepUp({ routine, places }, placesOf) {
    const tree = this.tree;
    for (let at = 0; at < places.length; at += 4) {
      let tip = places[at];
      let depth = places[at + 1];
      let caller = routine;
      while (caller === routine) {
        tip = tree.above(tip, depth);
        caller = tree.routineAt(tip, --depth);
      }
      if (depth > 1) placesOf(caller).push(tip, depth, places[at + 2], places[at + 3]);
    }
  }

  /**
   * @param {Call} call
   * @param {(routine: number) => number[]} placesOf
   */
  stepDown({ routine, places }, placesOf) {
    /** @type {[number, number][]} where it calls itself */
    const pending = [];
    /** @type {import("./tree.js").PathVisitor} */
    const visit = (tip, depth, end) => {
      if (!this.hasWeight(tip, end)) return;
      const callee = this.tree.routineAt(tip, depth);
      if (callee === routine) pending.push([tip, depth]);
      else placesOf(callee).push(tip, depth, tip, end);
    };
    for (let at = 0; at < places.length; at += 4) {
      this.tree.below(places[at], places[at + 1], visit);
      for (let path; (path = pending.pop()); ) this.tree.below(path[0], path[1], visit);
    }
  }

  /**
   * Adds up the union of its ranges, which overlap where there is recursion.
   * @param {Call} call
   */
  weigh(call) {
    const { places } = call;
    const ranges = new Float64Array(places.length / 4);
    let isSorted = true;
    for (let at = 0; at < ranges.length; at++) {
      ranges[at] = places[4 * at + 2] * TIP_LIMIT + places[4 * at + 3];
      isSorted &&= at === 0 || places[4 * at + 2] >= places[4 * at - 2];
    }
    if (!isSorted) ranges.sort();
    let countedUntil = 0;
    for (let at = 0; at < ranges.length; at++) {
      const first = Math.floor(ranges[at] / TIP_LIMIT);
      const end = ranges[at] - first * TIP_LIMIT;
      if (end <= countedUntil) continue;
      const from = Math.max(first, countedUntil);
      call.weight += this.weights.between(from, end);
      call.other += this.other?.between(from, end) ?? 0;
      countedUntil = end;
    }
  }

  /**
   * @param {number} tip
   * @param {number} end
   */
  hasWeight(tip, end) {
    return this.weights.between(tip, end) > 0 || (this.other?.between(tip, end) ?? 0) > 0;
  }
}
