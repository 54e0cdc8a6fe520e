// A function's name in a narrow space. Its place and then its outer scopes are clipped; its own
// name, and what tells it from its namesakes, go on to another line instead.

import { partsOf } from "../state/names.js";
import { el } from "./dom.js";

/** @import { Namesakes } from "../state/names.js" */
/** @import { Named } from "../state/types.js" */

/** @param {Named} named */
export function homeOf({ module, file, line }) {
  return [module, line ? `${file}:${line}` : file].filter(Boolean).join(", ");
}

/**
 * @param {Named} named
 * @param {Namesakes} [namesakes]
 */
export function nameElement(named, namesakes) {
  const { scopes, own, place } = partsOf(named);
  const hint = namesakes?.hint(named);
  return el(
    "span",
    { class: "name", title: [named.name, homeOf(named)].filter(Boolean).join("\n") },
    scopes.length > 0 ? el("span", { class: "scope" }, el("bdi", {}, scopes.join(""))) : "",
    el("span", { class: "own" }, own, hint ? el("span", { class: "hint" }, hint) : ""),
    place ? el("span", { class: "place" }, place) : "",
  );
}
