// The pixels of one lane, and the selection over them.

import { shareOf } from "../state/time_axis.js";
import { LAYERS } from "../state/tracks.js";

/** @import { Span } from "../state/time_axis.js" */
/** @import { Surface } from "./surface.js" */

const UNDERLINE = 3;

/**
 * Neighbours of one height are filled at once.
 * @param {CanvasRenderingContext2D} context
 * @param {string} color
 * @param {number} bottom
 * @param {Float32Array} heights
 */
function paintBars(context, color, bottom, heights) {
  context.fillStyle = color;
  for (let x = 0, left = 0; x < heights.length; x++) {
    if (heights[x + 1] === heights[left]) continue;
    if (heights[left] > 0) context.fillRect(left, bottom, x + 1 - left, -heights[left]);
    left = x + 1;
  }
}

/**
 * The layers are stacked, matches of the search lie over them, and the chosen function is a line
 * below.
 * @param {Surface} surface
 * @param {import("../state/tracks.js").Pixels} pixels
 * @param {number} top
 * @param {number} height
 */
export function paintLane(surface, pixels, top, height) {
  const { context } = surface;
  const theme = surface.theme();
  const room = height - UNDERLINE - 2;
  const bottom = top + 1 + room;
  const { parted, found, chosen } = pixels;
  const width = parted.length;
  let sums = new Float32Array(width);
  const stacked = LAYERS.filter((name) => pixels[name].some(Boolean)).map((name) => {
    const layer = pixels[name];
    sums = sums.slice();
    for (let x = 0; x < width; x++) sums[x] += layer[x];
    return { color: theme[name], shares: sums };
  });
  /** @type {(shares: Float32Array, least: number) => Float32Array} */
  const heights = (shares, least) => {
    const bars = new Float32Array(width);
    for (let x = 0; x < width; x++) {
      if (shares[x] === 0 || parted[x]) continue;
      bars[x] = Math.max(least, Math.round((room * shares[x]) / Math.max(1, sums[x])));
    }
    return bars;
  };
  for (const { color, shares } of stacked.reverse())
    paintBars(context, color, bottom, heights(shares, 1));
  if (found) paintBars(context, theme.found, bottom, heights(found, 3));
  const underline = chosen?.map((share) => (share > 0 ? UNDERLINE - 1 : 0));
  if (underline) paintBars(context, theme.ink, bottom + UNDERLINE, underline);
}

/**
 * Fades what lies outside a range.
 * @param {Surface} surface
 * @param {Span} window
 * @param {Span | null} range
 */
export function paintRange(surface, window, range) {
  if (!range) return;
  const { context, width, height } = surface;
  const [left, right] = range.map((time) =>
    Math.round(Math.max(-1, Math.min(width, width * shareOf(window, time)))),
  );
  Object.assign(context, { globalAlpha: 0.55, fillStyle: surface.theme().paper });
  context.fillRect(0, 0, left, height);
  context.fillRect(right, 0, width - right, height);
  Object.assign(context, { globalAlpha: 1, fillStyle: surface.theme().accent });
  for (const x of [left, right]) context.fillRect(x, 0, 1, height);
}
