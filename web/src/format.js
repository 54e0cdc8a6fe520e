/** @import { Series } from "./types.js" */

/** @type {Record<Series["dimension"], [number, string][]>} */
const UNITS = {
  time: [
    [1e9, " s"],
    [1e6, " ms"],
    [1e3, " µs"],
    [1, " ns"],
  ],
  memory: [
    [2 ** 30, " GB"],
    [2 ** 20, " MB"],
    [2 ** 10, " kB"],
    [1, " B"],
  ],
  count: [
    [1e12, " T"],
    [1e9, " G"],
    [1e6, " M"],
  ],
};
const THREE_DIGITS = new Intl.NumberFormat("en", {
  minimumSignificantDigits: 3,
  maximumSignificantDigits: 3,
});
const AMOUNT = new Intl.NumberFormat("en", { maximumFractionDigits: 2 });

/** @param {number} amount */
export function formatAmount(amount) {
  return Math.abs(amount) < 1 ? `${Number(amount.toPrecision(3))}` : AMOUNT.format(amount);
}

/**
 * @param {number} weight
 * @param {Series} series
 */
export function formatWeight(weight, series) {
  const amount = weight * series.factor * series.scale;
  const [size, symbol] = UNITS[series.dimension].find(([size]) => amount >= size) ?? [1, ""];
  return (symbol ? THREE_DIGITS.format(amount / size) : formatAmount(amount)) + symbol;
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
  return `${percent.toFixed(2)}%`;
}

/** @param {number} percent */
export function formatChange(percent) {
  return (percent > 0 ? "+" : "") + formatPercent(percent);
}

/**
 * The next of 1, 2, 5, 10 and so on.
 * @param {number} least
 */
export function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * ([1, 2, 5].find((digit) => digit * power >= least) ?? 10);
}
