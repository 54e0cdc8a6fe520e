// What qualifies a page's figures. It stands above them, and does not scroll away.

import { flagsText } from "../state/flags.js";
import { counted } from "../state/format.js";
import { sortMessages } from "../state/warnings.js";
import { el } from "./dom.js";

/**
 * @param {string} summary
 * @param {string[]} texts that a click shows
 */
function expandable(summary, texts) {
  if (texts.length === 0) return el("p", {}, summary);
  return el(
    "details",
    {},
    el("summary", {}, summary),
    el("pre", { tabindex: "0" }, texts.join("\n")),
  );
}

/** @param {string[]} alike */
function warning([first, ...others]) {
  const [line, ...rest] = first.split("\n");
  const more = others.length > 0 ? ` (and ${others.length} more like it)` : "";
  const element = expandable(line.replace(/:$/, "") + more, [...rest, ...others]);
  element.className = "warning";
  return element;
}

/** @param {import("../state/types.js").Notes} notes */
export function notesPanel({ headline, caveats, flags, messages }) {
  const { warnings, notes } = sortMessages(messages);
  const caveat = caveats.filter(Boolean).join(" ");
  const parts = [
    headline && el("p", { id: "headline" }, headline),
    ...warnings.map(warning),
    caveat && el("p", {}, caveat),
    flags.length > 0 &&
      el("p", { id: "made-with" }, "Made with ", el("code", {}, flagsText(flags))),
    notes.length === 1 && el("p", {}, `Note: ${notes[0]}`),
    notes.length > 1 && expandable(counted(notes.length, "note"), notes),
  ].filter((part) => part instanceof HTMLElement);
  return el("aside", { id: "notes", "aria-label": "Notes" }, ...parts);
}
