// The rows of a comparison. Their figures are `diff`'s own.

import { percentOf } from "./format.js";

/** @import { ChangeRow, Comparison, Routine, Sides } from "./types.js" */

/**
 * Sums of scaled weights differ in their last digits, which is no change.
 * @param {Sides} sides
 */
export function deltaOf({ before, after }) {
  return Math.abs(after - before) <= 1e-9 * Math.max(after, before) ? 0 : after - before;
}

export class Changes {
  /**
   * @param {Comparison} comparison
   * @param {Routine[]} routines
   */
  constructor(comparison, routines) {
    this.comparison = comparison;
    this.rows = comparison.rows;
    this.routines = routines;
    /** @type {Map<string, number[]>} */
    this.byName = new Map();
    routines.forEach(({ name }, id) => {
      if (id > 0 && !this.byName.get(name)?.push(id)) this.byName.set(name, [id]);
    });
    /** @type {Map<string, (row: ChangeRow) => boolean>} */
    this.filters = new Map([
      ["significant", (row) => row.marks.includes("significant")],
      ["grew", (row) => this.delta(row) > 0],
      ["shrank", (row) => this.delta(row) < 0],
      ["new", (row) => row.marks.includes("new")],
      ["gone", (row) => row.marks.includes("gone")],
    ]);
    const grown = this.rows.filter((row) => this.delta(row) > 0);
    /** @param {import("./types.js").Mark} mark */
    const first = (mark, rows = grown) => rows.find((row) => row.marks.includes(mark));
    /** The regression; failing that, the largest change that is significant, or any. */
    this.leader =
      first("fails") ?? first("significant") ?? first("significant", this.rows) ?? this.rows.at(0);
    this.defaultSort = this.leader && this.delta(this.leader) < 0 ? "-change" : "change";
  }

  /**
   * Of the weight that rows are judged by.
   * @param {ChangeRow} row
   */
  delta(row) {
    const change = row[this.comparison.weight];
    return change ? deltaOf(change) : 0;
  }

  /** @param {Sides} sides */
  percentOfTotal(sides) {
    return percentOf(deltaOf(sides), this.comparison.total.before);
  }

  /**
   * Its function in the graph, or 0.
   * @param {ChangeRow} row
   */
  routineOf({ name, file }) {
    if (this.comparison.by === "module" || this.comparison.by === "group") return 0;
    const ids = this.byName.get(name) ?? [];
    return ids.length === 1 ? ids[0] : (ids.find((id) => this.routines[id].file === file) ?? 0);
  }
}
