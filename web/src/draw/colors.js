// The palettes come from the program: see src/views/flame/flame_colors.h.

import { el, swatch } from "./dom.js";

/** @import { Branch } from "../state/branches.js" */
/** @import { Model } from "../state/model.js" */

/**
 * @param {Model} model
 * @returns {(branch: Branch) => string}
 */
export function flameColors(model) {
  const { routines, kinds, groups, changeColors } = model.data;
  if (model.changes) {
    const middle = (changeColors.length - 1) / 2;
    return (branch) => {
      const { after, before } = model.sides(branch);
      const change = (2 * (after - before)) / Math.max(after, before) || 0;
      return changeColors[middle + Math.round(Math.max(-1, Math.min(1, change)) * middle)];
    };
  }
  return ({ routine }) => {
    const { kind, group, shade } = routines[routine];
    const { shades } = model.view.groupColors
      ? groups[Math.min(group, groups.length - 1)]
      : kinds[kind];
    return shades[shade];
  };
}

/** @param {Model} model */
export function legendOf({ changes, data, view }) {
  if (changes) return ["halved", el("span", {}, ...data.changeColors.map(swatch)), "doubled"];
  const tints = (view.groupColors ? data.groups : data.kinds).filter((tint) => tint.listed);
  return tints.map(({ name, shades }) => el("span", {}, swatch(shades[0]), name));
}
