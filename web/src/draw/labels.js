import { fittedLabel } from "../state/names.js";

/** @import { Named } from "../state/types.js" */

/**
 * Fits labels to pixels. It adds up letters, since measuring each label is slow, and letting the
 * canvas squeeze them is slower still.
 * @param {CanvasRenderingContext2D} context
 * @returns {(named: Named, pixels: number) => string}
 */
export function labelFitter(context) {
  /** @type {Map<string, number>} */
  const widths = new Map();
  /** @param {string} text */
  const widthOf = (text) => {
    let sum = 0;
    for (const letter of text) {
      if (!widths.has(letter)) widths.set(letter, context.measureText(letter).width);
      sum += widths.get(letter) ?? 0;
    }
    return sum;
  };
  return (named, pixels) => {
    let text = fittedLabel(named, Math.floor(pixels / widthOf("i")));
    for (let width; (width = widthOf(text)) > pixels; ) {
      text = fittedLabel(named, Math.floor(([...text].length * pixels) / width));
    }
    return text;
  };
}
