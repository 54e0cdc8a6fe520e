// A flame graph that the program has laid out. A click zooms to a box, and one above it back out.

import { formatPercent, formatWeight, percentOf } from "../state/format.js";
import { fittedLabel } from "../state/names.js";
import { button, el } from "./dom.js";

/** @import { Fleet } from "../state/fleet.js" */

const ROW_PIXELS = 18;
const LETTER_PIXELS = 6.6;
const LEAST_PIXELS = 1.5;

/**
 * @param {Fleet} fleet
 * @param {number} flame
 * @param {HTMLElement} into
 * @param {number} zoomed the box that fills the width
 */
export function drawFleetFlame(fleet, flame, into, zoomed = 0) {
  const { label, unit } = fleet.data.flames[flame];
  const boxes = fleet.boxes(flame);
  const top = boxes[zoomed];
  const width = into.clientWidth;
  const hadFocus = into.contains(document.activeElement);
  const graph = el("div", {});
  let deepest = 0;
  boxes.forEach((box, at) => {
    const left = Math.max(0, (box.offset - top.offset) / top.weight);
    const right = Math.min(1, (box.offset + box.weight - top.offset) / top.weight);
    const pixels = (right - left) * width;
    if (pixels < LEAST_PIXELS) return;
    const frame = fleet.data.frames[box.frame];
    const named = at === 0 ? { name: label, label: [] } : frame;
    const share = formatPercent(percentOf(box.weight, boxes[0].weight));
    const title = `${named.name}: ${formatWeight(box.weight, unit)}, ${share} of ${label}`;
    // Only the boxes next to the zoomed one are stops of the Tab key, or there would be thousands.
    const tabindex = Math.abs(box.depth - top.depth) <= 1 ? "0" : "-1";
    const text = fittedLabel(named, Math.floor((pixels - 6) / LETTER_PIXELS));
    const zoom = () => drawFleetFlame(fleet, flame, into, at);
    const element = button({ title, tabindex, "aria-pressed": `${at === zoomed}` }, zoom, text);
    Object.assign(element.style, {
      left: `${100 * left}%`,
      width: `${100 * (right - left)}%`,
      top: `${box.depth * ROW_PIXELS}px`,
      background: frame.color,
    });
    graph.append(element);
    deepest = Math.max(deepest, box.depth);
  });
  graph.style.height = `${(deepest + 1) * ROW_PIXELS}px`;
  into.replaceChildren(graph);
  const pressed = /** @type {HTMLElement} */ (graph.querySelector('[aria-pressed="true"]'));
  if (hadFocus) pressed.focus();
}
