// Where the boxes of a stack chart lie: each pixel has the stack of its heaviest sample, and
// neighbours that agree from the root down share a box.

/** @typedef {{routine: number, x: number, width: number}} ChartBox */

/**
 * A row for each depth, from the outermost functions.
 * @param {import("./lanes.js").Lanes} lanes
 * @param {number} width in pixels
 */
export function chartRows(lanes, width) {
  const tracks = lanes.tracks();
  /** @type {ChartBox[][]} */
  const rows = [];
  /** @type {ChartBox[]} those of the pixel before */
  const open = [];
  tracks.leaders(lanes.charted(), lanes.window(), width).forEach((index, x) => {
    const stack = index < 0 ? [] : lanes.model.tree.stackOf(tracks.samples.tip[index]).reverse();
    let depth = 0;
    while (depth < open.length && open[depth].routine === stack[depth]) open[depth++].width++;
    for (open.length = depth; depth < stack.length; depth++) {
      open.push({ routine: stack[depth], x, width: 1 });
      (rows[depth] ??= []).push(open[depth]);
    }
  });
  return rows;
}
