// The palettes come from the program: see src/views/flame/flame_colors.h.

import { el, swatch } from "./dom.js";

/** @import { Branch } from "../state/branches.js" */
/** @import { Model } from "../state/model.js" */

/**
 * By its kind of code, or its group.
 * @param {Model} model
 * @param {number} routine
 */
export function routineColor({ data: { routines, kinds, groups }, view }, routine) {
  const { kind, group, shade } = routines[routine];
  const { shades } = view.groupColors ? groups[Math.min(group, groups.length - 1)] : kinds[kind];
  return shades[shade];
}

/**
 * @param {Model} model
 * @returns {(branch: Branch) => string}
 */
export function flameColors(model) {
  if (!model.changes && !model.rest()) return ({ routine }) => routineColor(model, routine);
  const { changeColors } = model.data;
  const middle = (changeColors.length - 1) / 2;
  return (branch) => {
    const { after, before } = model.changes ? model.sides(branch) : model.againstRest(branch);
    const change = (2 * (after - before)) / Math.max(after, before) || 0;
    return changeColors[middle + Math.round(Math.max(-1, Math.min(1, change)) * middle)];
  };
}

/** @param {Model} model */
export function legendOf({ changes, rest, data, view }) {
  const scale = () => el("span", {}, ...data.changeColors.map(swatch));
  if (changes) return ["halved", scale(), "doubled"];
  if (rest() && !view.chart) return ["half its share of the rest", scale(), "twice"];
  const tints = (view.groupColors ? data.groups : data.kinds).filter((tint) => tint.listed);
  return tints.map(({ name, shades }) => el("span", {}, swatch(shades[0]), name));
}
