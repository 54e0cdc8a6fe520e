// Numbers as the commands write them. See src/render/weight_text.cpp.

/** @import { Unit } from "./types.js" */

/** @type {Record<string, [number, string][]>} largest first */
const SIZES = {
  time: [
    [3600e9, "hrs"],
    [1e9, "s"],
    [1e6, "ms"],
    [1e3, "us"],
    [1, "ns"],
  ],
  memory: [
    [2 ** 50, "PB"],
    [2 ** 40, "TB"],
    [2 ** 30, "GB"],
    [2 ** 20, "MB"],
    [2 ** 10, "kB"],
    [1, "B"],
  ],
  count: [[1, ""]],
};

/**
 * A tie, which is an odd number of eighths, goes to the even digit as it does in the program.
 * @param {number} number
 */
function twoDecimals(number) {
  const isTie = Number.isInteger(number * 8) && !Number.isInteger(number * 4);
  const text = (isTie ? Math.round(number * 50) / 50 : number).toFixed(2);
  return text === "-0.00" ? "0.00" : text;
}

/**
 * @param {number} weight
 * @param {Unit} unit
 */
export function formatWeight(weight, { dimension, factor }) {
  if (dimension === "share") return formatPercent(100 * weight);
  const amount = weight * factor;
  if (dimension === "cores")
    return `${amount >= 100 ? Math.round(amount) : Number(amount.toPrecision(3))} cores`;
  const sizes = SIZES[dimension];
  const [size, symbol] =
    sizes.find(([size]) => Math.abs(amount) >= size) ?? sizes[sizes.length - 1];
  // Only a weight for a unit of work can be so small.
  if (Math.abs(amount) < 1 && !Number.isInteger(weight)) return formatNumber(amount) + symbol;
  const text = twoDecimals(amount / size).replace(/\.00$/, "");
  return text === "0" ? text : text + symbol;
}

/**
 * One that is no weight: a count, a score or a distance.
 * @param {number} number
 */
export function formatNumber(number) {
  return `${Number(Math.abs(number) < 1 ? number.toPrecision(3) : twoDecimals(number))}`;
}

/**
 * @param {number} part
 * @param {number} total
 */
export function percentOf(part, total) {
  return total === 0 ? 0 : (100 * part) / total;
}

/** @param {number} percent */
export function formatPercent(percent) {
  return `${twoDecimals(percent)}%`;
}

/** @param {string} text of a change */
export function signed(text) {
  return /^[^-]*[1-9]/.test(text.split("e")[0]) ? `+${text}` : text;
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/**
 * The next of 1, 2, 5, 10 and so on.
 * @param {number} least
 */
export function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * ([1, 2, 5].find((digit) => digit * power >= least) ?? 10);
}
