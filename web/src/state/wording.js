// Figures in words. Every percentage says what it is a share of.

import { Rest } from "./branches.js";
import { deltaOf } from "./changes.js";
import { counted, formatPercent, formatWeight, percentOf, signed } from "./format.js";
import { timeText } from "./time_axis.js";

/** @import { Branch } from "./branches.js" */
/** @import { Model } from "./model.js" */
/** @import { Named, Sides } from "./types.js" */

/** Goes before a figure that lacks what pruning cut. */
export const AT_LEAST = "≥ ";

/**
 * @param {Model} model
 * @param {number} weight
 */
export function amountText(model, weight) {
  const { unit } = model.weights();
  return `${formatWeight(weight, unit)} (${formatPercent(model.percent(weight))} of the total)`;
}

/**
 * @param {Model} model
 * @param {Sides} sides
 */
function sidesText(model, { before, after }) {
  const { unit } = model.weights();
  const text = `${formatWeight(before, unit)} before, ${formatWeight(after, unit)} after`;
  return unit.dimension === "share" ? `${text}, of each side's total` : text;
}

/**
 * @param {Model} model
 * @param {Branch} branch
 */
function changeText(model, branch) {
  const sides = model.sides(branch);
  const { unit } = model.weights();
  const delta = deltaOf(sides);
  const byShare = unit.dimension === "share";
  const ofTotal = signed(formatPercent(model.changes?.percentOfTotal(sides) ?? 0));
  const change = byShare
    ? `${ofTotal.slice(0, -1)} points`
    : `${signed(formatWeight(delta, unit))}: ${ofTotal} of the total before`;
  if (branch.other > 0) {
    const ofItself = signed(formatPercent(percentOf(delta, sides.before)));
    return `${change}, ${ofItself} of its own ${byShare ? "share" : "weight"} before`;
  }
  const elsewhere = branch instanceof Rest || model.otherByRoutine()?.inclusive[branch.routine];
  if (sides.before === 0) return `${change}, ${elsewhere ? "new on this path" : "new"}`;
  return `${change}, ${elsewhere ? "gone from this path" : "gone"}`;
}

/**
 * @param {Model} model
 * @param {Branch} branch
 * @returns {Named}
 */
export function nameOfBox(model, branch) {
  if (!(branch instanceof Rest)) return model.data.routines[branch.routine];
  return { name: `[${counted(branch.count, "narrow function")}]`, label: [] };
}

/**
 * @param {Model} model
 * @param {Branch} branch
 */
export function figuresOfBox(model, branch) {
  // Pruning keeps the paths from the root whole, and the last function of the others.
  const isCut = model.data.pruned && model.view.reverse && branch.parent?.parent;
  const bound = isCut ? AT_LEAST : "";
  if (model.rest()) {
    const { before, after } = model.againstRest(branch);
    const [inside, outside] = [after, before].map((share) => bound + formatPercent(share));
    return [
      `${inside} of the selection, ${outside} of the rest`,
      `${signed(formatPercent(after - before)).slice(0, -1)} points`,
    ];
  }
  if (!model.changes) return [bound + amountText(model, branch.weight)];
  return [
    `${model.data.callers ? "Inclusive" : "Self"}: ${bound}${sidesText(model, model.sides(branch))}`,
    changeText(model, branch),
  ];
}

/**
 * The change of a comparison's total; empty if only shares compare.
 * @param {import("./types.js").Comparison} comparison
 */
export function totalChangeText({ total, unit, measure, isSignificant }) {
  if (unit.dimension === "share") return "";
  const [before, after, delta] = [total.before, total.after, deltaOf(total)].map((weight) =>
    formatWeight(weight, unit),
  );
  const share = `${signed(formatPercent(percentOf(deltaOf(total), total.before)))} of the total before`;
  const text = `Total ${measure}: ${before} before, ${after} after, ${signed(delta)}`;
  if (total.margin === null) return `${text} (${share}).`;
  return `${text} ± ${formatWeight(total.margin, unit)} (${share}), ${isSignificant ? "significant" : "within noise"}.`;
}

/**
 * What percentages are of, and how much of it is shown.
 * @param {Model} model
 */
export function totalText(model) {
  if (model.changes) return `Widths: the weights ${model.weights().series.name}`;
  const { series, unit, total, selected } = model.weights();
  const { range, thread } = model.view;
  const whole = formatWeight(total, unit);
  const text = `Total ${series.name}${range ? " in this range" : ""}: ${whole}`;
  if (selected === total || model.data.listing) return text;
  const part = thread < 0 ? "After filters" : "This thread";
  return `${text}. ${part}: ${amountText(model, selected)}`;
}

/**
 * @param {Model} model
 * @param {boolean} hasRows whether the table has a match, which need not be a function
 */
export function matchText(model, hasRows) {
  const search = model.search();
  if (!search) return "";
  if (!model.matches()?.includes(1)) return hasRows ? "" : search.failure();
  const matched = model.matched();
  if (!hasRows && matched.weight === 0 && matched.other === 0) return "No match in this selection";
  const amount = model.changes
    ? sidesText(model, model.sides(matched))
    : amountText(model, matched.weight);
  const how = search.problem ? ` as plain text, since ${search.problem}` : "";
  return `Matched ${model.data.pruned ? AT_LEAST : ""}${amount}${how}`;
}

/**
 * Why the selection has no samples; empty if it has.
 * @param {Model} model
 */
export function emptinessText(model) {
  const { data, view } = model;
  const { selected, series } = model.weights();
  if (selected > 0) return "";
  if (!data.self) return "This listing has no self weights to draw.";
  const who = view.thread < 0 ? "There are" : `The thread ${data.threads[view.thread].label} has`;
  const activity = model.activity();
  const first = activity.findIndex((weight) => weight > 0);
  if (first < 0 || !data.time || !view.range) {
    const isFiltered = data.notes.flags.length > 0;
    return `${who} no samples of ${series.name}${isFiltered ? " that pass the page's filters" : ""}.`;
  }
  const past = activity.reduce((end, weight, tick) => (weight > 0 ? tick + 1 : end), 0);
  const step = data.time.stepMs * 1e6;
  /** @param {number[]} times */
  const span = (times) => times.map(timeText).join(" and ");
  return `${who} no samples of ${series.name} between ${span(view.range)}. All lie between ${span([first * step, past * step])}.`;
}
