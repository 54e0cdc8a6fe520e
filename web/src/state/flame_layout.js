// Where the boxes of a flame graph lie. Rows are laid out from the root, as far as they are asked for.

import { Rest } from "./branches.js";

/** @import { Branch, Explorer } from "./branches.js" */
/** @typedef {{branch: Branch, x: number, width: number, label?: string}} Box */

const NARROWEST = 1;
const ROWS_BELOW_FIRST = 20;

export class FlameLayout {
  /**
   * @param {Explorer} explorer
   * @param {Branch} zoomed which gets the whole width, as do those above it
   * @param {number} width in pixels
   */
  constructor(explorer, zoomed, width) {
    this.explorer = explorer;
    this.zoomed = zoomed;
    this.width = width;
    this.scale = width / zoomed.weight;
    const line = zoomed.lineage();
    if (zoomed instanceof Rest) line.pop();
    /** @type {Box[][]} */
    this.rows = line.map((branch) => [{ branch, x: 0, width }]);
    /** The rows that are wider than their weight, above what was zoomed to. */
    this.above = zoomed.lineage().length - 1;
  }

  /**
   * Empty below the last.
   * @param {number} depth
   */
  row(depth) {
    while (this.rows.length <= depth) {
      const row = this.rows[this.rows.length - 1].flatMap((box) => this.boxesBelow(box));
      if (row.length === 0) return row;
      this.rows.push(row);
    }
    return this.rows[depth] ?? [];
  }

  /**
   * The children that are too narrow share one box, or they would pass for self weight.
   * @param {Box} box
   */
  boxesBelow({ branch: parent, x }) {
    const { zoomed, scale } = this;
    const children = this.explorer.children(parent);
    /** @type {Box[]} */
    const boxes = [];
    let index = zoomed instanceof Rest && zoomed.parent === parent ? zoomed.skip : 0;
    for (; index < children.length; index++) {
      const isNarrow = children[index].weight * scale < NARROWEST;
      const branch = isNarrow ? new Rest(parent, index) : children[index];
      const width = branch.weight * scale;
      if (width >= NARROWEST) boxes.push({ branch, x, width });
      if (isNarrow) break;
      x += width;
    }
    return boxes;
  }

  /**
   * The widest box of a routine, in the first row that has one or not far below it.
   * @param {number} routine
   * @param {number} rows to look through
   */
  find(routine, rows) {
    /** @type {Box | undefined} */
    let widest;
    for (let depth = 0, end = rows; depth < end && this.row(depth).length > 0; depth++) {
      for (const box of this.rows[depth]) {
        if (box.branch.routine !== routine || box.width <= (widest?.width ?? 0)) continue;
        if (!widest) end = Math.min(end, depth + ROWS_BELOW_FIRST);
        widest = box;
      }
    }
    return widest?.branch;
  }
}
